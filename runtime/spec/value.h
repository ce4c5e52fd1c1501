/* The values of expressions and tunables. */
#ifndef KLI_VALUE_H
#define KLI_VALUE_H

#include <stdint.h>

#include "base/hash.h"
#include "base/text.h"
#include "kl/spec.h"

typedef enum kli_kind {
    KLI_INT,
    KLI_BOOL,
    KLI_DOUBLE,
    KLI_FLOAT, /* a float argument, kept as it is so that baking it loses no bit */
    KLI_STRING,
    KLI_ARRAY
} kli_kind;

typedef struct kli_value {
    uint8_t kind;
    uint8_t element_type; /* of an array, a kl_type */
    uint32_t count;
    union {
        int64_t integer; /* booleans too */
        double real;
        float single;
        const char *string;
        const void *elements;
    };
} kli_value;

static inline kli_value kli_int(int64_t integer) {
    return (kli_value){.kind = KLI_INT, .integer = integer};
}

static inline kli_value kli_bool(bool truth) {
    return (kli_value){.kind = KLI_BOOL, .integer = truth};
}

static inline kli_value kli_double(double real) {
    return (kli_value){.kind = KLI_DOUBLE, .real = real};
}

static inline kli_value kli_string(const char *string) {
    return (kli_value){.kind = KLI_STRING, .string = string};
}

static inline bool kli_is_integer(kli_value value) {
    return value.kind <= KLI_BOOL;
}

static inline bool kli_is_number(kli_value value) {
    return value.kind <= KLI_FLOAT;
}

/* Of a number. */
double kli_as_double(kli_value value);

/* False unless the value is a whole number that fits. */
bool kli_as_integer(kli_value value, int64_t *integer);

/* Numbers compare by value, so that true is 1 and 4.0 is 4. */
bool kli_value_equal(kli_value a, kli_value b);
void kli_value_hash(kli_value value, kli_hash *hash);

/* 0 where the type has no size of its own. */
size_t kli_type_size(kl_type type);
const char *kli_type_name(kl_type type);

static inline bool kli_type_is_integer(kl_type type) {
    return type >= KL_TYPE_BOOL && type <= KL_TYPE_UINT64;
}

static inline bool kli_type_is_number(kl_type type) {
    return type >= KL_TYPE_BOOL && type <= KL_TYPE_DOUBLE;
}

/* Reads a number of that type, or with a `bit_count` a bit-field. False for a uint64_t past
 * INT64_MAX. */
bool kli_value_load(kl_type type, const void *bytes, unsigned first_bit, unsigned bit_count,
                    kli_value *value);

/* Of any but an array, as `+` joins it to a string. The result may be `number`. */
const char *kli_value_text(kli_value value, char number[KLI_NUMBER_SIZE]);

/* As the kernel sees it: strings bare, floats exact, arrays in braces. */
void kli_value_print_code(kli_value value, kli_text *text);

/* As an expression that has this value. */
void kli_value_print(kli_value value, kli_text *text);

#endif
