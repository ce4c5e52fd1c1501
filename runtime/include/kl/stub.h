/* The contract between generated code and libkl. Every later libkl runs a stub of this contract. */
#ifndef KL_STUB_H
#define KL_STUB_H

#include "kl/kl.h"

#ifdef __cplusplus
extern "C" {
#define KL_STATIC_ASSERT static_assert
#define KL_ALIGNOF alignof
#else
#define KL_STATIC_ASSERT _Static_assert
#define KL_ALIGNOF _Alignof
#endif

#define KL_ASSERT_LAYOUT(type, size, alignment)                                                    \
    KL_STATIC_ASSERT(sizeof(type) == (size) && KL_ALIGNOF(type) == (alignment),                    \
                     "the host's " #type " is not the kernel's: do both see the same macros?")
#define KL_ASSERT_OFFSET(type, member, offset)                                                     \
    KL_STATIC_ASSERT(offsetof(type, member) == (offset),                                           \
                     "the kernel has " #type "." #member " elsewhere")

/* A library calls its own launchers, even if another in the process has some of the same name. */
#ifndef KL_STUB_API
#define KL_STUB_API __attribute__((visibility("protected")))
#endif

/* A stub names the contract that it was written for, whichever header it is compiled with. */
#define KL_STUB_CONTRACT_1 1

/* A line of wisdom, read when the stub was generated. */
typedef struct kl_stub_record {
    size_t config; /* a row of `configs` */
    kl_dim3 problem_size;
    double time;
    const char *device_name;
    int capability; /* 0 if unknown */
    bool on_host;
    const char *source_hash; /* may be NULL */
    const char *file;
    int line;
} kl_stub_record;

typedef struct kl_stub_binary {
    const char *architecture; /* "80", "90a" */
    /* What its macros and template arguments were given, a line each. */
    const char *values, *baked_values;
    const char *names; /* lowered, with spaces between: the kernel, then each symbol that it uses */
    const char *image;
    size_t image_size;
} kl_stub_binary;

/* What was settled ahead of time. This grows at its end; the structs in its lists never do. */
typedef struct kl_stub_embedded {
    size_t size;
    int cuda_version;        /* that compiled the binaries: 13000 for CUDA 13.0 */
    const uint16_t *configs; /* a row has the index of each tunable's value */
    size_t config_count;
    const kl_stub_record *records;
    size_t record_count;
    const kl_stub_binary *binaries;
    size_t binary_count;
} kl_stub_embedded;

typedef struct kl_stub {
    unsigned contract;
    const kl_spec *spec;     /* its sources are complete, and name each other <embedded:NAME> */
    const char *source_hash; /* of the code alone, without comments and layout */
    const kl_stub_embedded *embedded; /* may be NULL */
    kl_kernel *kernel;                /* libkl's, as is `next` */
    struct kl_stub *next;
} kl_stub;

/* Called as the stub's program or library is loaded and unloaded. */
KL_API void kl_stub_register(kl_stub *stubs, size_t count);
KL_API void kl_stub_unregister(kl_stub *stubs, size_t count);

/* NULL, with the reason in kl_last_error, if the object cannot be made. */
KL_API kl_kernel *kl_stub_kernel(kl_stub *stub);

/* `args` points to the value of each parameter. `stream` counts where there is no policy. */
KL_API kl_status kl_stub_launch(kl_stub *stub, const kl_policy *policy, kl_stream stream,
                                const void *const *args);
KL_API kl_status kl_stub_prepare(kl_stub *stub, const kl_policy *policy, const void *const *args);
KL_API kl_status kl_stub_set_symbol(kl_stub *stub, const kl_policy *policy, kl_stream stream,
                                    size_t symbol, const void *values, size_t count,
                                    size_t element_size);

#ifdef __cplusplus
}
#endif

#endif
