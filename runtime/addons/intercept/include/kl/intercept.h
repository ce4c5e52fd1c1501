/* What `klgen intercept` generates, and what libkl_intercept.a tells libkl. It changes between
 * releases. */
#ifndef KL_INTERCEPT_H
#define KL_INTERCEPT_H

#include "kl/stub.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kl_intercepted {
    const char *name; /* as the compiler lowers it; without a stub, as the source has it */
    kl_stub *stub;    /* its parameters begin with the threads, the block and the shared memory */
    const char *variables; /* the names of those that it uses, with spaces between */
    const char *refusal;   /* why it has no stub */
} kl_intercepted;

typedef struct kl_intercepted_file {
    const char *path;
    const kl_intercepted *kernels; /* ends with a zeroed one */
    const char *refusal;           /* for any other kernel */
    const char *variables;         /* all that can change */
    uint64_t variable_group;
    struct kl_intercepted_file *next; /* libkl's */
} kl_intercepted_file;

/* Called as the file's program or library is loaded and unloaded. */
KL_API void kl_intercept_register(kl_intercepted_file *file);
KL_API void kl_intercept_unregister(kl_intercepted_file *file);

/* See kl/intercept_mark.h. */
KL_API void kl_intercept_mark(const void *variable, const char *path);

/* The start of cudaFuncAttributes, with room for the rest. */
typedef struct kl_cudart_attributes {
    size_t shared_memory, constant_memory, local_memory;
    int max_threads, registers, ptx_version, binary_version, cache_mode;
    int max_dynamic_shared_memory, carveout, needs_cluster, cluster[3];
    int rest[65]; /* leaves no padding */
} kl_cudart_attributes;

/* One copy of the CUDA runtime. Each library may have its own. */
typedef struct kl_cudart {
    int (*attributes)(kl_cudart_attributes *attributes, const void *function);
    int (*symbol_address)(void **address, const void *symbol);
    int (*peek_at_error)(void), (*take_error)(void);
    const bool *edits_graphs; /* NULL unless a call is linked that reads or edits kernel nodes */
} kl_cudart;

typedef struct kl_cudart_dim3 {
    unsigned x, y, z;
} kl_cudart_dim3;

typedef int (*kl_cudart_launcher)(const void *function, kl_cudart_dim3 grid, kl_cudart_dim3 block,
                                  void **args, size_t shared_memory, kl_stream stream);

typedef struct kl_cudart_launch {
    kl_cudart_launcher original;
    const void *function;
    kl_cudart_dim3 grid, block;
    void **args;
    size_t shared_memory;
    kl_stream stream;
    bool is_per_thread; /* that is the default stream */
} kl_cudart_launch;

/* Each follows the runtime's own call. A module is the handle of a fat binary. */
KL_API void kl_intercept_function(const kl_cudart *cudart, void **module, const void *function,
                                  const char *name);
KL_API void kl_intercept_variable(const kl_cudart *cudart, void **module, const void *symbol,
                                  const char *name, size_t size, bool is_constant);
KL_API void kl_intercept_unload(void **module);
KL_API void kl_intercept_handle(const void *handle, const void *function);
KL_API void kl_intercept_attribute(const void *function, int cache_config); /* that, or -1 */
KL_API void kl_intercept_write(const void *symbol, kl_stream stream, bool is_async);
KL_API void kl_intercept_escape(const void *symbol);

/* In place of the runtime's call. Returns a cudaError_t. */
KL_API int kl_intercept_launch(const kl_cudart_launch *launch);

#ifdef __cplusplus
}
#endif

#endif
