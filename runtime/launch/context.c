#include "launch/context.h"

#include <stdlib.h>

#include "base/lock.h"

struct kli_discarded {
    kli_module module;
    struct kli_discarded *next;
};

static kli_context *contexts;

static void empty_discarded(kli_context *context) {
    struct kli_discarded *entry = atomic_exchange(&context->discarded, NULL);
    for (struct kli_discarded *next; entry; entry = next) {
        next = entry->next;
        if (!context->is_dead)
            context->ref.backend->unload(entry->module);
        free(entry);
    }
}

static void free_the_dead(void) {
    for (kli_context **link = &contexts, *known; (known = *link);) {
        if (!known->ref.backend->is_alive(known->ref.home, known->ref.home_id))
            known->is_dead = true;
        if (!known->is_dead || known->users) {
            link = &known->next;
            continue;
        }
        *link = known->next;
        empty_discarded(known);
        free(known);
    }
}

/* Both are green. */
static bool can_take_over(const kli_context *fresh, const kli_context *known) {
    return known->ref.home_id == fresh->ref.home_id && known->id != known->ref.home_id &&
           fresh->id != fresh->ref.home_id &&
           known->device.attributes[KLI_MULTIPROCESSOR_COUNT] ==
               fresh->device.attributes[KLI_MULTIPROCESSOR_COUNT] &&
           !known->ref.backend->is_alive(known->ref.handle, known->id);
}

kl_status kli_context_get(const kli_context_ref *ref, kli_context **context) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    KLI_HOLD(&lock);
    for (*context = contexts; *context; *context = (*context)->next)
        if ((*context)->id == ref->id)
            return KL_OK;
    free_the_dead();
    kli_context fresh = {.id = ref->id, .ref = *ref, .next = contexts};
    ref->backend->settle(&fresh.ref);
    KLI_ENTER(&fresh.ref);
    KLI_TRY(ref->backend->describe(ref, &fresh.device));
    for (*context = contexts; *context; *context = (*context)->next) {
        if (can_take_over(&fresh, *context)) {
            (*context)->ref.handle = ref->handle;
            (*context)->id = (*context)->ref.id = ref->id;
            return KL_OK;
        }
    }
    KLI_NEED(*context = malloc(sizeof fresh));
    contexts = memcpy(*context, &fresh, sizeof fresh);
    return KL_OK;
}

void kli_context_discard(kli_context *context, kli_module module) {
    struct kli_discarded *entry = malloc(sizeof *entry);
    if (!entry)
        return;
    *entry = (struct kli_discarded){module, context->discarded};
    while (!atomic_compare_exchange_weak(&context->discarded, &entry->next, entry))
        continue;
}

KLI_COLD kl_status kli_context_sweep(kli_context *context) {
    if (!context->discarded)
        return KL_OK;
    KLI_ENTER(&context->ref);
    empty_discarded(context);
    return KL_OK;
}
