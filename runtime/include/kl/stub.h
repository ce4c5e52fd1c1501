/* What generated code gives libkl, and calls. It changes between releases. */
#ifndef KL_STUB_H
#define KL_STUB_H

#include "kl/kl.h"

#ifdef __cplusplus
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

/* A stub holds the number that its klgen had, and libkl runs no other. */
#define KL_STUB_VERSION 2
#if defined(KL_STUB_DEFINITIONS) && KL_STUB_DEFINITIONS + 0 != KL_STUB_VERSION
#error "another release of klgen made this stub; generate it again"
#endif

/* A line of wisdom, as libkl holds it. A stub has those that were read when it was generated. */
typedef struct kl_stub_record {
    size_t row; /* of the stub's `configs` */
    int64_t problem[3];
    double time;
    const char *device_name;
    int capability;                        /* 0 if unknown */
    int nvrtc_version;                     /* that tuned it, as 12080 for 12.8; 0 if unknown */
    const char *location;                  /* "device" or "host" */
    const char *source_hash, *fingerprint; /* may be NULL, as may the next */
    const char *condition, *automatic;     /* its "requires"; and "kl_items=4, kl_bake=1" */
    uint64_t baked, policy; /* hashes of what its launch added to the code; 0 if nothing */
    bool is_unverified;
    const char *file;
    int line;
    bool is_embedded;
    /* Set by whoever has a spec: */
    const struct kli_value *config; /* NULL if a value is not in the spec's space */
    const char *flaw;               /* why, in that case */
} kl_stub_record;

typedef struct kl_stub_binary {
    int major;            /* of the compute capabilities that run it, */
    unsigned minors;      /* and a bit for each of their minor versions */
    bool is_ptx;          /* so that all later major versions run it too */
    int meant_for;        /* unless 0, other capabilities get it only if they cannot compile */
    int cuda_major;       /* that compiled it */
    uint64_t code, baked; /* hashes of what its macros and template arguments were given */
    const char
        *names; /* lowered, with spaces between: the kernel's, its symbols' and its pointers' */
    const char *image;
    size_t image_size;
} kl_stub_binary;

/* What was settled ahead of time. */
typedef struct kl_stub_embedded {
    const uint16_t *configs; /* a row has the index of each tunable's value */
    size_t config_count;
    const kl_stub_record *records;
    size_t record_count;
    const kl_stub_binary *binaries;
    size_t binary_count;
} kl_stub_embedded;

typedef struct kl_stub {
    unsigned version;
    const kl_spec *spec;     /* its sources are complete, and name each other <embedded:NAME> */
    const char *source_hash; /* of the code alone, without comments and layout */
    const char *fingerprint; /* of that, and of what else decides a configuration's results */
    const char *siblings; /* the fingerprints of the file's other entries with its key; or NULL */
    uint64_t variable_group;          /* stubs with the same one share their device variables */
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
KL_API kl_status kl_stub_get_symbol(kl_stub *stub, const kl_policy *policy, kl_stream stream,
                                    size_t symbol, void *values, size_t count, size_t element_size);

#endif
