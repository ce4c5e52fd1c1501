#include "launch/context.h"

#include <stdlib.h>

#include "base/lock.h"

static kli_context *contexts;

static void empty_discarded(kli_context *context) {
    kli_reclaim(&(kli_retired *){atomic_exchange(&context->discarded, NULL)}, UINT64_MAX);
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

void kli_context_discard(kli_context *context, kli_retired *owner, void (*unload)(kli_retired *)) {
    *owner = (kli_retired){owner->arena, context->discarded, 0, unload};
    while (!atomic_compare_exchange_weak(&context->discarded, &owner->next, owner))
        continue;
}

KLI_COLD kl_status kli_context_sweep(kli_context *context) {
    if (!context->discarded)
        return KL_OK;
    KLI_ENTER(&context->ref);
    empty_discarded(context);
    return KL_OK;
}
