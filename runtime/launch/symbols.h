/* __constant__ and __device__ variables. The kernels of one source see one value in a context,
 * although each binary has storage of its own:
 *
 * - A mutable variable is used through a pointer, which is aimed at the storage of the first
 *   binary that had it. That binary, its owner, stays loaded.
 * - A constant is written to every binary, and kept for those that come later. So is an array whose
 *   length depends on the configuration: each binary takes as much as it holds. */
#ifndef KLI_SYMBOLS_H
#define KLI_SYMBOLS_H

#include "launch/call.h"

/* A variable's storage in one binary. */
typedef struct kli_place {
    struct kli_place *next;
    struct kli_device_variable *variable;
    kli_binary *binary;
    void *address;
    size_t size;
    bool is_shared, is_copied; /* the second: from an owner outside libkl */
    uint64_t graph_write;      /* the last write that a graph was given for it */
} kli_place;

typedef struct kli_device_variable {
    struct kli_device_variable *next;
    uint64_t key;      /* the hash of its name */
    kli_place *places; /* the newest first */
    char *bytes;       /* the latest value that the host gave it */
    size_t size;
    /* If it was set inside a graph capture: which, a lasting copy, and a number for that write. */
    uint64_t graph_capture;
    const char *graph_bytes;
    uint64_t graph_write;
} kli_device_variable;

/* Those of one source in one context. A green context has the same as its primary one. */
typedef struct kli_variables {
    struct kli_variables *next;
    uint64_t group, home_id;
    size_t users;
    pthread_mutex_t lock; /* of the variables and their places */
    kli_device_variable *first;
    atomic_bool were_set_in_graph;
    kl_status (*copy_constants)(kli_call *call, kl_stream stream); /* from such owners; or NULL */
} kli_variables;

kl_status kli_variables_join(const kl_kernel *kernel, kli_context *context,
                             kli_variables **variables);
void kli_variables_leave(kli_variables *variables);

/* Under their lock. NULL if out of memory. */
kli_device_variable *kli_variable_for(kli_variables *variables, uint64_t key);

/* For a binary that was just loaded, in the context; and for one that is about to go. */
kl_status kli_symbols_connect(const kli_call *call, const kli_image *image, kli_binary *binary);
void kli_symbols_forget(const kli_binary *binary);

kl_status kli_symbol_set(const kli_call *call, const kl_symbol *symbol, const void *values,
                         size_t size);

/* Reads nothing, and clears `is_known`, if no binary has it yet and the host has not set it. */
kl_status kli_symbol_get(const kli_call *call, const kl_symbol *symbol, void *values, size_t size,
                         bool *is_known);

kl_status kli_symbols_before_launch(kli_call *call, kl_stream stream);

#endif
