/* __constant__ and __device__ variables. Each binary has its own, so a value is written to all
 * that are loaded, and kept to replay into those that come later. */
#include <stdlib.h>

#include "base/log.h"
#include "launch/kernel.h"
#include "launch/policy.h"

static kl_status check_size(const kl_symbol *symbol, size_t size, size_t room) {
    if (size > room)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "%zu bytes do not fit in the %zu of symbol '%s'", size,
                        room, symbol->name);
    return KL_OK;
}

kl_status kli_symbols_replay(const kli_call *call, const kli_image *image, kli_binary *binary) {
    const kli_model *model = &call->kernel->model;
    KLI_NEED(binary->symbols = KLI_NEW(&binary->arena, kli_symbol_place, model->symbol_count));
    const char *const *lowered = image->lowered_names.items + 1;
    for (size_t i = 0; i < model->symbol_count; i++) {
        const kli_shadow *shadow = &call->resident->shadows[i];
        kli_symbol_place *place = &binary->symbols[i];
        if (model->spec.symbols[i].use == KL_SYMBOL_UNUSED)
            continue;
        KLI_TRY(kli_gpu_find_symbol(binary->module, *lowered++, &place->address, &place->size));
        if (!shadow->size)
            continue;
        KLI_TRY(check_size(&model->spec.symbols[i], shadow->size, place->size));
        KLI_TRY(kli_gpu_copy_aside(place->address, shadow->bytes, shadow->size));
        /* The graph that sets the symbol in the other binaries must set it in this one too. */
        if (shadow->captured && kli_gpu_is_capturing(call->policy->stream)) {
            binary->kept = true;
            KLI_TRY(
                kli_gpu_copy(place->address, shadow->captured, shadow->size, call->policy->stream));
        }
    }
    return KL_OK;
}

void kli_symbols_warn_unset(const kl_kernel *kernel, kli_resident *resident) {
    if (atomic_exchange(&resident->shadows_checked, true))
        return;
    for (size_t i = 0; i < kernel->model.symbol_count; i++) {
        const kl_symbol *symbol = &kernel->model.spec.symbols[i];
        if (symbol->use == KL_SYMBOL_REQUIRED && !resident->shadows[i].size)
            kli_log(KL_LOG_WARNING,
                    "%s: symbol '%s' was never set in this context, so it is all zeros",
                    kernel->model.spec.name, symbol->name);
    }
}

/* A graph reads its copies each time it runs, so these outlive even the kernel. */
static const char *lasting_copy(const char *bytes, size_t size) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static kli_arena arena;
    pthread_mutex_lock(&lock);
    const char *copy = kli_strndup(&arena, bytes, size);
    pthread_mutex_unlock(&lock);
    return copy;
}

static kl_status update_shadow(kli_shadow *shadow, const void *values, size_t size,
                               bool capturing) {
    if (size > shadow->size) {
        char *larger = realloc(shadow->bytes, size);
        KLI_NEED(larger);
        shadow->bytes = larger;
        shadow->size = size;
    }
    memcpy(shadow->bytes, values, size);
    shadow->captured = capturing ? lasting_copy(shadow->bytes, shadow->size) : NULL;
    return capturing && !shadow->captured ? KLI_NO_MEMORY() : KL_OK;
}

static kl_status set_everywhere(const kli_call *call, size_t index, const void *values,
                                size_t size) {
    const kl_symbol *symbol = &call->kernel->model.spec.symbols[index];
    kli_shadow *shadow = &call->resident->shadows[index];
    const kli_map *binaries = &call->resident->binaries;
    size_t position = 0;
    for (const kli_binary *binary; (binary = kli_map_next(binaries, &position));)
        if (binary->module)
            KLI_TRY(check_size(symbol, size, binary->symbols[index].size));
    bool capturing = kli_gpu_is_capturing(call->policy->stream);
    KLI_TRY(update_shadow(shadow, values, size, capturing));
    position = 0;
    for (kli_binary *binary; (binary = kli_map_next(binaries, &position));) {
        if (!binary->module)
            continue;
        if (capturing)
            binary->kept = true;
        KLI_TRY(kli_gpu_copy(binary->symbols[index].address,
                             capturing ? shadow->captured : shadow->bytes, size,
                             call->policy->stream));
    }
    return KL_OK;
}

static kl_status set_in_context(const kli_call *call, size_t index, const void *values,
                                size_t size) {
    const kl_symbol *symbol = &call->kernel->model.spec.symbols[index];
    KLI_TRY(check_size(symbol, size, symbol->size ? symbol->size : PTRDIFF_MAX));
    if (!size || symbol->use == KL_SYMBOL_UNUSED)
        return KL_OK;
    if (!values)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "the values for symbol '%s' are NULL", symbol->name);
    kli_gpu_visit visit;
    KLI_TRY(kli_gpu_enter(&call->gpu, &visit));
    pthread_mutex_lock(&call->kernel->lock);
    kl_status status = set_everywhere(call, index, values, size);
    pthread_mutex_unlock(&call->kernel->lock);
    kli_gpu_leave(visit);
    return status;
}

kl_status kli_symbol_set(kl_kernel *kernel, const kl_policy *policy, size_t symbol,
                         const void *values, size_t size) {
    kl_policy copy;
    kli_call call;
    KLI_TRY(kli_policy_read(&policy, &copy));
    KLI_TRY(kli_call_begin(&call, kernel, policy, NULL));
    return kli_call_end(&call, set_in_context(&call, symbol, values, size));
}

kl_status kl_kernel_set_symbol(kl_kernel *kernel, const kl_policy *policy, const char *name,
                               const void *values, size_t size) {
    if (!kernel || !name)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "kl_kernel_set_symbol is given NULL");
    kli_suggestion suggestion = {.word = name};
    for (size_t i = 0; i < kernel->model.symbol_count; i++) {
        if (kli_equal(kernel->model.spec.symbols[i].name, name))
            return kli_symbol_set(kernel, policy, i, values, size);
        kli_suggest(&suggestion, kernel->model.spec.symbols[i].name);
    }
    return KLI_FAIL(KL_ERROR_ARGUMENT, "%s: the spec has no symbol '%s'%s", kernel->model.spec.name,
                    name, kli_suggestion_text(&suggestion));
}
