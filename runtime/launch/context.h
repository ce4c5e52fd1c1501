/* What libkl knows of each context that it has met. */
#ifndef KLI_CONTEXT_H
#define KLI_CONTEXT_H

#include "cuda/backend.h"
#include "launch/thread.h"

/* The driver tells no one when a context ends, so that is looked into whenever a new one is met.
 * A green context's code outlives it, and goes with this to the next one of its size. */
typedef struct kli_context {
    _Atomic uint64_t id; /* as in `ref`, for other threads to compare */
    kli_context_ref ref; /* settled */
    kli_device device;
    struct kli_context *next;
    _Atomic(kli_retired *) discarded;
    atomic_bool is_dead;
    atomic_size_t users; /* a dead one is freed once it has none */
} kli_context;

kl_status kli_context_get(const kli_context_ref *ref, kli_context **context);

/* A module can be unloaded only in a context that is known to be alive. Discarding its owner is
 * always safe; a sweep, by a call that is running in the context, unloads it. */
void kli_context_discard(kli_context *context, kli_retired *owner, void (*unload)(kli_retired *));
kl_status kli_context_sweep(kli_context *context);

#endif
