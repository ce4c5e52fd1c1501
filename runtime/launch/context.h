/* What libkl knows of each context that it has met. */
#ifndef KLI_CONTEXT_H
#define KLI_CONTEXT_H

#include <stdatomic.h>

#include "cuda/backend.h"

/* Never freed: there is no telling when a context is gone. */
typedef struct kli_context {
    kli_site site;
    kli_device device;
    struct kli_context *next;
    _Atomic(struct kli_discarded *) discarded;
} kli_context;

kl_status kli_context_get(const kli_site *site, kli_context **context);

/* A module can be unloaded only in a context that is known to be alive. Discarding it is always
 * safe; a sweep, by a call that is running in the context, unloads it. */
void kli_context_discard(kli_context *context, kli_module module);
void kli_context_sweep(kli_context *context);

#endif
