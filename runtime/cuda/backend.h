/* All that libkl and kltune ask of a location. This room fills in the table for GPUs, and an add-on
 * may fill in another. */
#ifndef KLI_BACKEND_H
#define KLI_BACKEND_H

#include "compile/program.h"
#include "compile/toolkit.h"
#include "kl/kernel.h"

/* Names the context that a call runs in. */
typedef struct kli_context_ref {
    const struct kli_backend *backend;
    void *handle;
    uint64_t id;      /* never reused, unlike the handle */
    bool must_enter;  /* a launch on the stream needs it made current first */
    kl_stream stream; /* that it was found by, unless that is a default stream */
    /* The context that holds its code and memory: itself, or the primary one behind a green one.
     * Unset until `settle`. */
    void *home;
    uint64_t home_id;
} kli_context_ref;

enum {
    KLI_ANY_DEVICE = INT32_MIN,
    KLI_FIRST_WITH_CLUSTERS = 90
};

/* What leaving a context must restore. */
typedef struct kli_entered {
    const struct kli_backend *backend;
    int capture_mode;
} kli_entered;

typedef struct kli_launch_extras {
    int priority;
    bool programmatic;
} kli_launch_extras;

typedef struct kli_clustering {
    int64_t fixed[3]; /* by __cluster_dims__, or zeros */
    bool may_be_large;
} kli_clustering;

typedef void *kli_module;

typedef struct kli_backend {
    bool loads_cubins;        /* such as a stub embeds */
    bool queues_launches;     /* they return before they have run */
    bool precompiles_headers; /* its compiler takes NVRTC's options for that */

    /* These two need no context, and do not start the driver. The image and the log live in
     * `arena`; on KL_ERROR_COMPILE the error's message holds the log too. */
    kl_status (*identify_compiler)(const kli_device *device, kli_hash *identity);
    kl_status (*compile)(kli_arena *arena, const kli_program *program, const kli_device *device,
                         kli_image *image, const char **log);

    /* Starts the driver, as finding a context does. Fails if there are none. */
    kl_status (*count_devices)(int *count);

    /* The stream's; on a default stream the device's, else the current one, else device 0's. */
    kl_status (*find_context)(kl_stream stream, int device, kli_context_ref *ref);

    /* Sets the home of one that was just found and drops its stream, so that it can be kept. */
    void (*settle)(kli_context_ref *ref);

    /* False once the context is destroyed or reset. */
    bool (*is_alive)(void *handle, uint64_t id);

    /* Of this thread's context; 0 if it has none. */
    uint64_t (*current_id)(void);

    /* The shape is complete and checked. `extras` is NULL for a plain launch, which also has no
     * cluster and is not cooperative. */
    kl_status (*launch)(const kli_context_ref *ref, kl_function function, const kl_shape *shape,
                        const kli_launch_extras *extras, kl_stream stream, const void *const *args);

    /* Tells one graph capture from another; 0 outside any, but not where the driver cannot tell. */
    uint64_t (*graph_capture)(kl_stream stream);

    /* Makes the context current, and allows calls that would otherwise break a graph capture in
     * progress. All calls below need that: see KLI_ENTER. */
    kl_status (*enter)(const kli_context_ref *ref, kli_entered *entered);
    void (*leave)(kli_entered entered);

    /* With the multiprocessors that the context may use, which in a green context are not all. */
    kl_status (*describe)(const kli_context_ref *ref, kli_device *device);

    kl_status (*load)(const kli_image *image, kli_module *module, kl_function *function);

    /* Waits for the launches that are queued or running. */
    void (*unload)(kli_module module);
    kl_status (*find_symbol)(kli_module module, const char *name, void **address, size_t *size);

    kl_status (*attributes)(kl_function function, kl_attributes *attributes,
                            kli_clustering *clusters);
    kl_status (*set_attribute)(kl_function function, kl_attribute attribute, int value);

    /* Of a function that someone else loaded. `count` is SIZE_MAX where there is no telling. */
    void (*parameter_sizes)(kl_function function, uint32_t *sizes, size_t capacity, size_t *count);

    kl_status (*active_blocks)(kl_function function, int threads, size_t shared_memory,
                               unsigned flags, int *blocks);
    kl_status (*active_clusters)(kl_function function, const kl_shape *shape, kl_stream stream,
                                 int *clusters);

    kl_status (*allocate)(void **pointer, size_t size);
    kl_status (*release)(void *pointer);

    /* Pageable host memory is read before the call returns, unless the stream is capturing. */
    kl_status (*copy)(void *destination, const void *source, size_t size, kl_stream stream);

    /* Copies and waits, without waiting for any of the program's streams. */
    kl_status (*copy_aside)(void *destination, const void *source, size_t size);
    kl_status (*wait)(kl_stream stream);

    /* What only capturing and tuning ask. NULL for GPUs: addons/instruments has that table. */
    const struct kli_instruments *instruments;
} kli_backend;

extern const kli_backend kli_gpu_backend;

/* The one that compiles for that GPU. */
kl_status kli_gpu_toolkit(const kli_device *device, const kli_toolkit **toolkit);

static inline void kli_leave(const kli_entered *entered) {
    if (entered->backend)
        entered->backend->leave(*entered);
}

/* Enters the context until the block ends, or returns the failure. */
#define KLI_ENTER(ref)                                                                             \
    KLI_AT_BLOCK_END(kli_leave) kli_entered entered_ = {0};                                        \
    KLI_TRY((ref)->backend->enter(ref, &entered_))

#endif
