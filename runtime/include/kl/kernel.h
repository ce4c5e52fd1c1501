/* The kernel object: one per kernel, for all its configurations, binaries and contexts. */
#ifndef KL_KERNEL_H
#define KL_KERNEL_H

#include "kl/arg.h"
#include "kl/policy.h"
#include "kl/spec.h"

typedef struct kl_kernel kl_kernel;

/* The same type as CUfunction and cudaFunction_t. */
typedef struct CUfunc_st *kl_function;

/* Makes a kernel from a spec, which is copied. Its files are read now, and compiled when needed.
 * Free the kernel with kl_kernel_destroy. */
KL_API kl_status kl_kernel_create(const kl_spec *spec, kl_kernel **kernel);

/* Makes a kernel object for a function that the caller has loaded, and still owns. Free the object
 * with kl_kernel_destroy. */
KL_API kl_status kl_kernel_wrap(kl_function function, kl_kernel **kernel);

/* Frees a created or wrapped kernel, which no other thread may be calling. Running launches
 * finish, and captured graphs keep their code. Does nothing to NULL or to a generated kernel. */
KL_API void kl_kernel_destroy(kl_kernel *kernel);

/* Stores up to `capacity` of the generated and created kernels, and returns how many there are. */
KL_API size_t kl_kernel_list(kl_kernel **kernels, size_t capacity);

/* Returns the generated or created kernel of that name, or NULL. */
KL_API kl_kernel *kl_kernel_find(const char *name);

/* The kernel owns both results, and they live as long as it does. The spec has its defaults filled
 * in, and none of its lists is NULL. */
KL_API const kl_spec *kl_kernel_spec(const kl_kernel *kernel);
KL_API const kl_parameter *kl_kernel_parameters(const kl_kernel *kernel, size_t *count);

/* Launches the kernel. `args` are in the launcher's order: inputs, then the kernel's arguments.
 * Their count and types are checked against the spec's parameters, and their sizes against the
 * compiled function. */
KL_API kl_status kl_kernel_launch(kl_kernel *kernel, const kl_policy *policy, const kl_arg *args,
                                  size_t count);

/* Selects, compiles and loads what a launch with these arguments needs, but does not launch. */
KL_API kl_status kl_kernel_prepare(kl_kernel *kernel, const kl_policy *policy, const kl_arg *args,
                                   size_t count);

/* {kernel, KL_ARGS(...)} stands for that launch; {kernel, KL_NO_ARGS} for a launch of any size. */
typedef struct kl_preparation {
    kl_kernel *kernel;
    const kl_arg *args;
    size_t count;
} kl_preparation;

/* Prepares all items, on a thread for each core, and waits. An item without arguments prepares the
 * pinned configuration, or else the default and every configuration that the wisdom can select.
 * If an item fails, the others go on, and the error of the first failed item is returned. */
KL_API kl_status kl_kernel_prepare_many(const kl_policy *policy, const kl_preparation *items,
                                        size_t count);

/* Writes the first `size` bytes of one of the spec's symbols, in the order of the policy's stream.
 * The value holds for every kernel of the same source in that context. `values` is host memory,
 * which the caller may reuse when the call returns. */
KL_API kl_status kl_kernel_set_symbol(kl_kernel *kernel, const kl_policy *policy, const char *name,
                                      const void *values, size_t size);

/* Waits for the policy's stream, and reads the first `size` bytes of a symbol into host memory. */
KL_API kl_status kl_kernel_get_symbol(kl_kernel *kernel, const kl_policy *policy, const char *name,
                                      void *values, size_t size);

/* Captures the kernel's next launch for kltune, even if it has wisdom or matches no pattern. */
KL_API kl_status kl_kernel_capture_next(kl_kernel *kernel);

typedef enum kl_attribute {
    KL_ATTRIBUTE_MAX_DYNAMIC_SHARED_MEMORY = 0, /* bytes; if unset, libkl raises it as needed */
    KL_ATTRIBUTE_SHARED_MEMORY_CARVEOUT = 1,    /* percent, or -1 for the driver's choice */
    KL_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE = 2, /* 1 allows clusters of over 8 blocks */
    KL_ATTRIBUTE_CLUSTER_SCHEDULING = 3,        /* 0 default, 1 spread, 2 load balancing */
    KL_ATTRIBUTE_CACHE_CONFIG = 4,              /* a kl_cache_config */
    KL_ATTRIBUTE_SHARED_MEM_CONFIG = 5          /* a kl_shared_mem_config */
} kl_attribute;

typedef enum kl_cache_config {
    KL_CACHE_PREFER_NONE = 0,
    KL_CACHE_PREFER_SHARED = 1,
    KL_CACHE_PREFER_L1 = 2,
    KL_CACHE_PREFER_EQUAL = 3
} kl_cache_config;

typedef enum kl_shared_mem_config {
    KL_SHARED_MEM_DEFAULT_BANKS = 0,
    KL_SHARED_MEM_FOUR_BYTE_BANKS = 1,
    KL_SHARED_MEM_EIGHT_BYTE_BANKS = 2
} kl_shared_mem_config;

/* These apply to every binary of the kernel in every context, even those loaded later. They
 * override the spec's attributes. */
KL_API kl_status kl_kernel_set_attribute(kl_kernel *kernel, kl_attribute attribute, int value);
KL_API kl_status kl_kernel_set_cache_config(kl_kernel *kernel, kl_cache_config config);
KL_API kl_status kl_kernel_set_shared_mem_config(kl_kernel *kernel, kl_shared_mem_config config);

/* Each call below loads the binary that a launch with this policy and these arguments would run,
 * and answers for that binary. With KL_NO_ARGS it uses the pinned configuration, or else the
 * default. KL_NO_ARGS is an error for a kernel that bakes values in. */

typedef struct kl_attributes {
    int registers;   /* per thread */
    int max_threads; /* per block */
    size_t static_shared_memory;
    size_t max_dynamic_shared_memory;
    size_t constant_memory;
    size_t local_memory; /* per thread */
    int shared_memory_carveout;
    int binary_version; /* 90 for sm_90 */
    int ptx_version;
} kl_attributes;

KL_API kl_status kl_kernel_attributes(kl_kernel *kernel, const kl_policy *policy,
                                      const kl_arg *args, size_t count, kl_attributes *attributes);

enum {
    KL_OCCUPANCY_DISABLE_CACHING_OVERRIDE = 1
};

/* How many blocks of `threads` threads one multiprocessor runs at once. */
KL_API kl_status kl_kernel_max_active_blocks(kl_kernel *kernel, const kl_policy *policy,
                                             const kl_arg *args, size_t count, int threads,
                                             size_t shared_memory, unsigned flags, int *blocks);

/* Gives the CUfunction, which libkl owns. It stays loaded as long as its context lives, whatever
 * `max_binaries` says. */
KL_API kl_status kl_kernel_function(kl_kernel *kernel, const kl_policy *policy, const kl_arg *args,
                                    size_t count, kl_function *function);

typedef enum kl_match {
    KL_MATCH_DEFAULT = 0,    /* no usable record */
    KL_MATCH_EXACT = 1,      /* this device, this size */
    KL_MATCH_SIZE = 2,       /* this device, another size */
    KL_MATCH_CAPABILITY = 3, /* another device of this compute capability */
    KL_MATCH_OTHER = 4,      /* another kind of device */
    KL_MATCH_PINNED = 5
} kl_match;

/* What a launch would select. The kernel owns the strings, which live as long as it does. */
typedef struct kl_selection {
    const char *config; /* in the form that kl_policy.config takes */
    kl_match match;
    const char *file; /* with `line`, where the wisdom record is; NULL and 0 if there is none */
    int line;
    kl_dim3 problem_size; /* this and the shape are zero with KL_NO_ARGS */
    kl_shape shape;
} kl_selection;

KL_API kl_status kl_kernel_selection(kl_kernel *kernel, const kl_policy *policy, const kl_arg *args,
                                     size_t count, kl_selection *selection);

#endif
