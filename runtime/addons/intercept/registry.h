/* What the program has registered with the CUDA runtime, and which file each part is from. Nothing
 * here is freed. */
#ifndef KLI_INTERCEPT_REGISTRY_H
#define KLI_INTERCEPT_REGISTRY_H

#include "kl/intercept.h"
#include "launch/call.h"

typedef struct kli_fat_binary {
    void **handle; /* NULL once it is unloaded */
    const kl_cudart *cudart;
    KLI_LIST(struct kli_symbol *) symbols;
    atomic_bool is_off; /* unloaded, or the program has written what klgen took for a constant */
} kli_fat_binary;

typedef struct kli_symbol {
    kli_fat_binary *module;
    const void *host;
    const char *name; /* as the source has it */
    size_t size;
    bool is_constant;
    atomic_bool has_escaped; /* it may change without a call that libkl sees */
    bool was_written_async;
    kl_stream async_stream;
    KLI_LIST(struct kli_place *) places; /* in each context where libkl knows it */
} kli_symbol;

typedef struct kli_host_function {
    kli_fat_binary *module;
    const void *host;
    const char *name;
    struct kli_host_function *twin; /* the same instance of a template, from another file */
    _Atomic uint64_t settings_version;
    atomic_int cache_config; /* or -1 */

    /* Twice the version of libkl's settings that it was last looked at under, plus 1 if libkl then
     * had nothing to offer. */
    _Atomic uint64_t looked_at;

    /* Set at the first launch that libkl looks into. */
    atomic_bool is_resolved, has_warned;
    kl_kernel *kernel; /* NULL if it is left alone, and there is no profile to tell why */
    bool has_constants;
    _Atomic(struct kli_original *) originals;
} kli_host_function;

/* Both are for what follows, and for all of these that is not atomic. */
extern pthread_mutex_t kli_registry_lock;
extern kli_arena kli_registry_arena;

/* These two need no lock, and give NULL for what is unknown. */
kli_host_function *kli_find_function(const void *host_or_handle);
kli_symbol *kli_find_symbol(const void *host);

/* Each call gives the next of the files that the module was made from, and at last NULL. */
const kl_intercepted_file *kli_next_file(const kli_fat_binary *module, size_t *position);

/* NULL if no file has that group of variables. Fails if several have. */
kl_status kli_module_of_group(uint64_t group, kli_fat_binary **found);

#endif
