/* Kernel arguments that carry their types, for functions such as kl_kernel_launch. */
#ifndef KL_ARG_H
#define KL_ARG_H

#include <stdint.h>
#include <string.h>

#include "kl/each.h"
#include "kl/spec.h"

typedef struct kl_arg {
    kl_type type;
    size_t size;
    uint64_t value;    /* the bytes of a number or a pointer */
    const void *bytes; /* for any other type: its address, in memory that the caller owns */
} kl_arg;

/* Stands for `args, count` in a call: kl_kernel_launch(kernel, NULL, KL_ARGS(n, 2.0f, x, y)).
 * Takes up to 32 numbers, pointers and KL_BYTES. */
#define KL_ARGS(...) KL_ARG_ARRAY_(KL_EACH_(KL_ARG_ITEM_, __VA_ARGS__)), KL_COUNT_(__VA_ARGS__)
#define KL_ARG_ITEM_(value) KL_ARG(value),
#define KL_NO_ARGS NULL, 0

/* Passes a struct, a union or an array by value. The variable must live until the call returns. */
#define KL_BYTES(variable) kl_arg_bytes(&(variable), sizeof(variable))

static inline kl_arg kl_arg_bytes(const void *bytes, size_t size) {
    kl_arg arg = {KL_TYPE_BYTES, size, 0, bytes};
    return arg;
}

#ifdef __cplusplus
#include <initializer_list>
#define KL_ARG_ARRAY_(...) std::initializer_list<kl_arg>{__VA_ARGS__}.begin()
#define KL_ARG(value) kl_arg_of_(value)
#define KL_ARG_NAME_(suffix) kl_arg_of_
#else
#define KL_ARG_ARRAY_(...) ((const kl_arg[]){__VA_ARGS__})
#define KL_ARG_NAME_(suffix) kl_arg_of_##suffix
/* clang-format off */
#define KL_ARG(value) _Generic((value),                                                            \
    bool: kl_arg_of_boolean, char: kl_arg_of_char,                                                 \
    signed char: kl_arg_of_schar, unsigned char: kl_arg_of_uchar,                                  \
    short: kl_arg_of_short, unsigned short: kl_arg_of_ushort,                                      \
    int: kl_arg_of_int, unsigned: kl_arg_of_uint,                                                  \
    long: kl_arg_of_long, unsigned long: kl_arg_of_ulong,                                          \
    long long: kl_arg_of_llong, unsigned long long: kl_arg_of_ullong,                              \
    float: kl_arg_of_float, double: kl_arg_of_double,                                              \
    kl_arg: kl_arg_of_arg, default: kl_arg_of_pointer)(value)
/* clang-format on */
#endif

#define KL_ARG_MAKER_(suffix, c_type, type)                                                        \
    static inline kl_arg KL_ARG_NAME_(suffix)(c_type value) {                                      \
        kl_arg arg = {type, sizeof value, 0, NULL};                                                \
        memcpy(&arg.value, &value, sizeof value);                                                  \
        return arg;                                                                                \
    }

KL_ARG_MAKER_(boolean, bool, KL_TYPE_BOOL)
KL_ARG_MAKER_(char, char, KL_TYPE_INT8)
KL_ARG_MAKER_(schar, signed char, KL_TYPE_INT8)
KL_ARG_MAKER_(uchar, unsigned char, KL_TYPE_UINT8)
KL_ARG_MAKER_(short, short, KL_TYPE_INT16)
KL_ARG_MAKER_(ushort, unsigned short, KL_TYPE_UINT16)
KL_ARG_MAKER_(int, int, KL_TYPE_INT32)
KL_ARG_MAKER_(uint, unsigned, KL_TYPE_UINT32)
KL_ARG_MAKER_(long, long, KL_TYPE_INT64)
KL_ARG_MAKER_(ulong, unsigned long, KL_TYPE_UINT64)
KL_ARG_MAKER_(llong, long long, KL_TYPE_INT64)
KL_ARG_MAKER_(ullong, unsigned long long, KL_TYPE_UINT64)
KL_ARG_MAKER_(float, float, KL_TYPE_FLOAT)
KL_ARG_MAKER_(double, double, KL_TYPE_DOUBLE)
KL_ARG_MAKER_(pointer, const volatile void *, KL_TYPE_POINTER)

static inline kl_arg KL_ARG_NAME_(arg)(kl_arg arg) {
    return arg;
}

#endif
