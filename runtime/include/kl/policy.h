/* Where and how one call runs. */
#ifndef KL_POLICY_H
#define KL_POLICY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kl/status.h"

/* The same type as cudaStream_t and CUstream. */
typedef struct CUstream_st *kl_stream;

/* Trailing zeros in y and z are axes left out, and count as 1: {n} is n x 1 x 1. */
typedef struct kl_dim3 {
    int64_t x, y, z;
} kl_dim3;

typedef struct kl_shape {
    kl_dim3 grid; /* in blocks; an empty grid launches nothing */
    kl_dim3 block;
    size_t shared_memory; /* dynamic bytes; 0 takes the spec's value */
    kl_dim3 cluster;      /* in blocks; all 0 takes the spec's cluster, if it has one */
    bool cooperative;
} kl_shape;

typedef enum kl_location {
    KL_LOCATION_DEFAULT = 0, /* KERNEL_LAUNCHER_LOCATION, else the device */
    KL_LOCATION_DEVICE = 1,
    KL_LOCATION_HOST = 2,
    KL_LOCATION_AUTO = 3 /* the device if there is one */
} kl_location;

/* Returns the text of the file that an #include names, or NULL if the callback has no such file.
 * libkl copies the text. It remembers binaries by the callback and `user`, so the same pair must
 * always give the same text. The callback must not call libkl. */
typedef const char *(*kl_source_callback)(const char *name, void *user);

/* Zero is the default of every field, and a NULL policy is all defaults. libkl keeps no pointer
 * into a policy. */
typedef struct kl_policy {
    size_t size; /* not read */
    kl_stream stream;
    int device;      /* the device to use if `stream` is a default stream */
    bool has_device; /* set this to choose device 0, since 0 alone means no choice */
    kl_location location;
    kl_dim3 block_size;         /* replaces the spec's block; the grid is computed to fit */
    const kl_shape *shape;      /* replaces the spec's block and grid */
    const char *config;         /* pins a configuration: "threads=128, ITEMS=2" */
    const char *const *headers; /* included after the spec's; ends with NULL */
    const char *const *options; /* compiler options after the spec's; ends with NULL */
    kl_source_callback source_callback;
    void *source_user;
    int priority;             /* like a stream's priority: a lower number runs first */
    bool programmatic_launch; /* may overlap the stream's previous kernel (compute capability 9) */
    /* How many binaries stay loaded, per kernel and context. 0 means all, or 72 for a kernel that
     * bakes values in (64 if kl_kernel_create made it). */
    size_t max_binaries;
} kl_policy;

/* Where a call with this policy runs: KL_LOCATION_DEVICE or KL_LOCATION_HOST. */
KL_API kl_location kl_policy_location(const kl_policy *policy);

/* Returns `stream`, or the calling thread's default stream if `stream` is NULL. */
KL_API kl_stream kl_per_thread_stream(kl_stream stream);

/* Returns a copy of the policy whose stream is translated in the same way. libkl owns the copy,
 * which is valid until this thread calls the function again. */
KL_API const kl_policy *kl_per_thread_policy(const kl_policy *policy);

#endif
