#include "launch/context.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/error.h"

struct kli_discarded {
    kli_module module;
    struct kli_discarded *next;
};

static _Atomic(kli_context *) contexts;

static kli_context *find(uint64_t id) {
    kli_context *context = contexts;
    while (context && context->gpu.id != id)
        context = context->next;
    return context;
}

static kl_status add(const kli_gpu_context *gpu, kli_context **context) {
    kli_device device;
    kli_gpu_visit visit;
    KLI_TRY(kli_gpu_enter(gpu, &visit));
    kl_status status = kli_gpu_describe(&device);
    kli_gpu_leave(visit);
    KLI_TRY(status);
    KLI_NEED(*context = malloc(sizeof **context));
    **context = (kli_context){.gpu = *gpu, .device = device, .next = contexts};
    contexts = *context;
    return KL_OK;
}

kl_status kli_context_get(const kli_gpu_context *gpu, kli_context **context) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if ((*context = find(gpu->id)))
        return KL_OK;
    pthread_mutex_lock(&lock);
    kl_status status = (*context = find(gpu->id)) ? KL_OK : add(gpu, context);
    pthread_mutex_unlock(&lock);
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
    kli_gpu_visit visit;
    if (!context->discarded || kli_gpu_enter(&context->gpu, &visit) != KL_OK)
        return;
    struct kli_discarded *entry = atomic_exchange(&context->discarded, NULL);
    for (struct kli_discarded *next; entry; entry = next) {
        next = entry->next;
        kli_gpu_unload(entry->module);
        free(entry);
    }
    kli_gpu_leave(visit);
}
