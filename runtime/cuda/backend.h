/* The seam: all that libkl and kltune ask of a location. cuda/ and host/ each fill in one table. */
#ifndef KLI_BACKEND_H
#define KLI_BACKEND_H

#include "compile/program.h"
#include "kl/kernel.h"

/* Where a call runs: a backend, and one of its contexts. */
typedef struct kli_site {
    const struct kli_backend *backend;
    void *handle;
    uint64_t id;      /* never reused, unlike the handle */
    bool must_enter;  /* a launch on the stream needs it made current first */
    kl_stream stream; /* that it was found by, if that is no default stream and the call lasts */
    /* The context that holds its code and memory: itself, or the primary one behind a green one.
     * Unset until the site is settled. */
    void *home;
    uint64_t home_id;
} kli_site;

/* The driver counts its contexts up from 1. */
#define KLI_HOST_SITE_ID UINT64_MAX

enum {
    KLI_ANY_DEVICE = INT32_MIN
};

typedef struct kli_visit {
    const struct kli_backend *backend;
    int capture_mode;
} kli_visit;

typedef struct kli_launch_extras {
    int priority;
    bool programmatic;
} kli_launch_extras;

typedef void *kli_module;
typedef void *kli_event;

typedef struct kli_backend {
    /* These two need no site, and do not start the driver. The image and the log live in `arena`;
     * on KL_ERROR_COMPILE the error's message holds the log too. */
    kl_status (*identify_compiler)(const kli_device *device, kli_hash *identity);
    kl_status (*compile)(kli_arena *arena, const kli_program *program, const kli_device *device,
                         kli_image *image, const char **log);

    /* The stream's; on a default stream the device's, else the current one, else device 0's. */
    kl_status (*find_site)(kl_stream stream, int device, kli_site *site);

    /* Sets the home of a site that was just found, and drops its stream, so that it can be kept. */
    void (*settle)(kli_site *site);

    /* False once its context is destroyed or reset. */
    bool (*is_alive)(const kli_site *site);

    /* The shape is complete and checked. `extras` is NULL for a plain launch, which also has no
     * cluster and is not cooperative. */
    kl_status (*launch)(const kli_site *site, kl_function function, const kl_shape *shape,
                        const kli_launch_extras *extras, kl_stream stream, const void *const *args);

    /* Whether a graph is being captured; also true where the driver cannot tell. */
    bool (*is_capturing)(kl_stream stream);

    /* Tells one graph capture from another; 0 outside any. */
    uint64_t (*capture_id)(kl_stream stream);

    /* Makes the site current, and allows calls that would otherwise break a graph capture in
     * progress. All calls below run between the two. */
    kl_status (*enter)(const kli_site *site, kli_visit *visit);
    void (*leave)(kli_visit visit);

    /* With the multiprocessors that the site may use, which in a green context are not all. */
    kl_status (*describe)(const kli_site *site, kli_device *device);

    kl_status (*load)(const kli_image *image, kli_module *module, kl_function *function);

    /* Waits for the launches that are queued or running. */
    void (*unload)(kli_module module);
    kl_status (*find_symbol)(kli_module module, const char *name, void **address, size_t *size);

    kl_status (*attributes)(kl_function function, kl_attributes *attributes);
    kl_status (*set_attribute)(kl_function function, kl_attribute attribute, int value);

    /* What __cluster_dims__ fixed (zeros if nothing), and whether large clusters are allowed. */
    kl_status (*cluster_needs)(kl_function function, int64_t cluster[3], bool *non_portable);

    /* Of a function that someone else loaded. `count` is SIZE_MAX where there is no telling. */
    void (*parameter_sizes)(kl_function function, uint32_t *sizes, size_t capacity, size_t *count);

    kl_status (*active_blocks)(kl_function function, int threads, size_t shared_memory,
                               unsigned flags, int *blocks);
    kl_status (*active_clusters)(kl_function function, const kl_shape *shape, kl_stream stream,
                                 int *clusters);

    kl_status (*allocate)(void **pointer, size_t size);
    kl_status (*release)(void *pointer);

    /* Host memory that kernels can reach, and that copies move at full speed without waiting. */
    kl_status (*allocate_pinned)(void **pointer, size_t size);
    void (*release_pinned)(void *pointer);

    /* False if the pointer lies in no allocation that the backend knows. */
    bool (*find_allocation)(const void *pointer, const char **start, size_t *size);

    /* Pageable host memory is read before the call returns, unless the stream is capturing. */
    kl_status (*copy)(void *destination, const void *source, size_t size, kl_stream stream);

    /* Copies and waits, without waiting for any of the program's streams. */
    kl_status (*copy_aside)(void *destination, const void *source, size_t size);
    kl_status (*wait)(kl_stream stream);

    /* Notes when the stream gets here. A NULL event is created first. */
    kl_status (*mark)(kli_event *event, kl_stream stream);
    bool (*has_passed)(kli_event event);

    /* Waits for `end`. */
    kl_status (*elapsed)(kli_event start, kli_event end, double *milliseconds);
    void (*drop_event)(kli_event event);
} kli_backend;

/* A successful enter is paired with a leave. */
static inline kl_status kli_enter(const kli_site *site, kli_visit *visit) {
    visit->backend = site->backend;
    return site->backend->enter(site, visit);
}

static inline void kli_leave(kli_visit visit) {
    visit.backend->leave(visit);
}

#endif
