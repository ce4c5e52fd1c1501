/* All that the rest of libkl asks of the GPU, free of CUDA's own headers. */
#ifndef KLI_GPU_H
#define KLI_GPU_H

#include "kl/kernel.h"
#include "model/device.h"

/* Loads the driver. Finding a context does so too, and all else needs a context. */
kl_status kli_gpu_start(void);
int kli_gpu_driver_major(void);

typedef struct kli_gpu_context {
    struct CUctx_st *handle;
    uint64_t id;     /* never reused, unlike the handle */
    bool must_enter; /* a launch on the stream needs it made current first */
} kli_gpu_context;

enum {
    KLI_ANY_DEVICE = INT32_MIN
};

/* The stream's context; on a default stream the device's, else the current one, else device 0's. */
kl_status kli_gpu_find_context(kl_stream stream, int device, kli_gpu_context *context);

/* False if the thread has no live context; starts none. */
bool kli_gpu_current_context(kli_gpu_context *context);

/* Makes the context current, and allows calls that would otherwise break a graph capture in
 * progress. A successful enter is paired with a leave. */
typedef struct kli_gpu_visit {
    int capture_mode;
} kli_gpu_visit;

kl_status kli_gpu_enter(const kli_gpu_context *context, kli_gpu_visit *visit);
void kli_gpu_leave(kli_gpu_visit visit);

typedef struct kli_launch_extras {
    int priority;
    bool programmatic;
} kli_launch_extras;

/* The shape is complete and checked. `extras` is NULL for a plain launch, which also has no
 * cluster and is not cooperative. */
kl_status kli_gpu_launch(const kli_gpu_context *context, kl_function function,
                         const kl_shape *shape, const kli_launch_extras *extras, kl_stream stream,
                         const void *const *args);

/* Also true where the driver cannot tell. */
bool kli_gpu_is_capturing(kl_stream stream);

/* Tells one graph capture from another; 0 outside any. */
uint64_t kli_gpu_capture_id(kl_stream stream);

/* The calls below run in a context that was entered. */

kl_status kli_gpu_describe(kli_device *device);

typedef struct CUmod_st *kli_module;

kl_status kli_gpu_load(const void *image, const char *name, kli_module *module,
                       kl_function *function);

/* Waits for the launches that are queued or running. */
void kli_gpu_unload(kli_module module);
kl_status kli_gpu_find_symbol(kli_module module, const char *name, void **address, size_t *size);

kl_status kli_gpu_attributes(kl_function function, kl_attributes *attributes);
kl_status kli_gpu_set_attribute(kl_function function, kl_attribute attribute, int value);

/* What __cluster_dims__ fixed (zeros if nothing), and whether large clusters are allowed. */
kl_status kli_gpu_cluster_needs(kl_function function, int64_t cluster[3], bool *non_portable);

/* `count` is SIZE_MAX where the driver is too old to tell. */
void kli_gpu_parameter_sizes(kl_function function, uint32_t *sizes, size_t capacity, size_t *count);

kl_status kli_gpu_active_blocks(kl_function function, int threads, size_t shared_memory,
                                unsigned flags, int *blocks);
kl_status kli_gpu_active_clusters(kl_function function, const kl_shape *shape, int *clusters);

kl_status kli_gpu_allocate(void **pointer, size_t size);
kl_status kli_gpu_free(void *pointer);

/* Pageable host memory is read before the call returns, unless the stream is capturing. */
kl_status kli_gpu_copy(void *destination, const void *source, size_t size, kl_stream stream);

/* Copies and waits, without waiting for any of the program's streams. */
kl_status kli_gpu_copy_aside(void *destination, const void *source, size_t size);
kl_status kli_gpu_wait(kl_stream stream);

#endif
