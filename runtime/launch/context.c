#include "launch/context.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/lock.h"

struct kli_discarded {
    kli_module module;
    struct kli_discarded *next;
};

static _Atomic(kli_context *) contexts;

static kli_context *find(uint64_t id) {
    kli_context *context = contexts;
    while (context && context->site.id != id)
        context = context->next;
    return context;
}

static kl_status add(const kli_site *site, kli_context **context) {
    kli_device device;
    kli_visit visit;
    KLI_TRY(kli_enter(site, &visit));
    kl_status status = site->backend->describe(site, &device);
    kli_leave(visit);
    KLI_TRY(status);
    KLI_NEED(*context = malloc(sizeof **context));
    **context = (kli_context){.site = *site, .device = device, .next = contexts};
    site->backend->settle(&(*context)->site);
    contexts = *context;
    return KL_OK;
}

kl_status kli_context_get(const kli_site *site, kli_context **context) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if ((*context = find(site->id)))
        return KL_OK;
    kli_lock(&lock);
    kl_status status = (*context = find(site->id)) ? KL_OK : add(site, context);
    kli_unlock(&lock);
    return status;
}

void kli_context_discard(kli_context *context, kli_module module) {
    struct kli_discarded *entry = malloc(sizeof *entry);
    if (!entry)
        return;
    *entry = (struct kli_discarded){module, context->discarded};
    while (!atomic_compare_exchange_weak(&context->discarded, &entry->next, entry))
        continue;
}

KLI_COLD void kli_context_sweep(kli_context *context) {
    kli_visit visit;
    if (!context->discarded || kli_enter(&context->site, &visit) != KL_OK)
        return;
    struct kli_discarded *entry = atomic_exchange(&context->discarded, NULL);
    for (struct kli_discarded *next; entry; entry = next) {
        next = entry->next;
        context->site.backend->unload(entry->module);
        free(entry);
    }
    kli_leave(visit);
}
