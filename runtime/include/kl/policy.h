/* Where and how one call runs. */
#ifndef KL_POLICY_H
#define KL_POLICY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kl/status.h"

/* cudaStream_t and CUstream pass as they are. */
typedef struct CUstream_st *kl_stream;

/* Trailing zeros in y and z are axes left out, and count as 1: {n} is n x 1 x 1. */
typedef struct kl_dim3 {
    int64_t x, y, z;
} kl_dim3;

typedef struct kl_shape {
    kl_dim3 grid; /* in blocks; an empty grid launches nothing */
    kl_dim3 block;
    size_t shared_memory; /* dynamic bytes; 0: the spec's */
    kl_dim3 cluster;      /* in blocks; all 0: the spec's, if any */
    bool cooperative;
} kl_shape;

typedef enum kl_location {
    KL_LOCATION_DEFAULT = 0, /* KERNEL_LAUNCHER_LOCATION, else the device */
    KL_LOCATION_DEVICE = 1,
    KL_LOCATION_HOST = 2,
    KL_LOCATION_AUTO = 3 /* the device if there is one */
} kl_location;

/* The text of the file that an #include names, or NULL if the callback has none. libkl copies it.
 * Binaries are remembered by callback and `user`, so the same pair must always give the same text.
 * It must not call libkl. */
typedef const char *(*kl_source_callback)(const char *name, void *user);

/* Zero is the default of every field, and a NULL policy is all defaults. libkl keeps no pointer
 * into a policy. */
typedef struct kl_policy {
    size_t size; /* not read */
    kl_stream stream;
    int device;      /* the device of a default stream */
    bool has_device; /* tells device 0 from no choice */
    kl_location location;
    kl_dim3 block_size;         /* replaces the spec's; the grid follows */
    const kl_shape *shape;      /* replaces the spec's block and grid */
    const char *config;         /* pins a configuration: "threads=128, ITEMS=2" */
    const char *const *headers; /* included after the spec's; ends with NULL */
    const char *const *options; /* NVRTC options after the spec's; ends with NULL */
    kl_source_callback source_callback;
    void *source_user;
    int priority;             /* as a stream's: lower runs first */
    bool programmatic_launch; /* may overlap the stream's previous kernel (compute capability 9) */
    /* How many stay loaded, per kernel and context. 0: all configurations, and 72 baked values. */
    size_t max_binaries;
} kl_policy;

/* Where a call with this policy runs: KL_LOCATION_DEVICE or KL_LOCATION_HOST. */
KL_API kl_location kl_policy_location(const kl_policy *policy);

/* `stream`, or the calling thread's default stream in place of NULL. */
KL_API kl_stream kl_per_thread_stream(kl_stream stream);

/* The same for a policy. The copy is valid until this thread calls the function again. */
KL_API const kl_policy *kl_per_thread_policy(const kl_policy *policy);

#endif
