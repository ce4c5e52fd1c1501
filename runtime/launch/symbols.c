/* __constant__ and __device__ variables. Each binary has its own, so a value is written to all
 * that are loaded, and kept to replay into those that come later. Where the length depends on the
 * configuration, each binary takes as much as it holds. */
#include <stdlib.h>

#include "base/log.h"

#include "launch/kernel.h"
#include "launch/policy.h"

static size_t fitting(size_t size, const kli_symbol_place *place) {
    return size < place->size ? size : place->size;
}

kl_status kli_symbols_replay(const kli_call *call, const kli_image *image, kli_binary *binary) {
    const kli_model *model = &call->kernel->model;
    KLI_NEED(binary->symbols = KLI_NEW(&binary->arena, kli_symbol_place, model->symbol_count));
    const char *const *lowered = image->lowered_names.items + 1;
    for (size_t i = 0; i < model->symbol_count; i++) {
        const kli_shadow *shadow = &call->resident->shadows->of[i];
        kli_symbol_place *place = &binary->symbols[i];
        if (model->spec.symbols[i].use == KL_SYMBOL_UNUSED)
            continue;
        KLI_TRY(call->site.backend->find_symbol(binary->module, *lowered++, &place->address,
                                                &place->size));
        if (shadow->size)
            KLI_TRY(call->site.backend->copy_aside(place->address, shadow->bytes,
                                                   fitting(shadow->size, place)));
    }
    return KL_OK;
}

static kl_status write_symbol(kli_binary *binary, size_t index, const kli_shadow *shadow,
                              size_t size, kl_stream stream) {
    kli_symbol_place *place = &binary->symbols[index];
    if (shadow->capture) {
        kli_binary_keep(binary);
        place->graph_write = shadow->graph_write;
    }
    return binary->context->site.backend->copy(place->address,
                                               shadow->capture ? shadow->captured : shadow->bytes,
                                               fitting(size, place), stream);
}

/* A graph that sets a symbol must also set it in a binary that was loaded after that. */
static kl_status catch_up(const kli_call *call, kl_stream stream) {
    for (size_t i = 0; i < call->kernel->model.symbol_count; i++) {
        const kli_shadow *shadow = &call->resident->shadows->of[i];
        if (!shadow->capture || call->binary->symbols[i].graph_write == shadow->graph_write ||
            shadow->capture != call->site.backend->capture_id(stream))
            continue;
        kli_visit visit;
        KLI_TRY(kli_enter(&call->site, &visit));
        kl_status status = write_symbol(call->binary, i, shadow, shadow->size, stream);
        kli_leave(visit);
        KLI_TRY(status);
    }
    return KL_OK;
}

static void warn_unset(const kli_model *model, const kli_shadow *shadows) {
    for (size_t i = 0; i < model->symbol_count; i++)
        if (model->spec.symbols[i].use == KL_SYMBOL_REQUIRED && !shadows[i].size)
            kli_log(KL_LOG_WARNING,
                    "%s: symbol '%s' was never set in this context, so it is all zeros",
                    model->spec.name, model->spec.symbols[i].name);
}

KLI_APART kl_status kli_symbols_before_launch(const kli_call *call, kl_stream stream) {
    kli_resident *resident = call->resident;
    if (resident->shadows->were_checked &&
        !(resident->shadows->has_captured && call->site.backend->is_capturing(stream)))
        return KL_OK;
    kli_lock(&call->kernel->lock);
    if (!atomic_exchange(&resident->shadows->were_checked, true))
        warn_unset(&call->kernel->model, resident->shadows->of);
    kl_status status = catch_up(call, stream);
    kli_unlock(&call->kernel->lock);
    return status;
}

/* A graph reads its copies each time it runs, so these outlive even the kernel. */
static const char *lasting_copy(const char *bytes, size_t size) {
    typedef struct copy {
        const char *bytes;
        size_t size;
    } copy;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static kli_arena arena;
    static KLI_LIST(copy) copies;
    const char *found = NULL;
    kli_lock(&lock);
    KLI_EACH (known, copies)
        if (known->size == size && memcmp(known->bytes, bytes, size) == 0)
            found = known->bytes;
    if (!found && (found = kli_strndup(&arena, bytes, size)) &&
        !KLI_PUSH(&arena, copies, (copy){found, size}))
        found = NULL;
    kli_unlock(&lock);
    return found;
}

static kl_status update_shadow(kli_shadow *shadow, const void *values, size_t size,
                               uint64_t capture) {
    if (size > shadow->size) {
        char *larger = realloc(shadow->bytes, size);
        KLI_NEED(larger);
        shadow->bytes = larger;
        shadow->size = size;
    }
    memcpy(shadow->bytes, values, size);
    shadow->capture = 0;
    if (capture)
        KLI_NEED(shadow->captured = lasting_copy(shadow->bytes, shadow->size));
    shadow->capture = capture;
    shadow->graph_write++;
    return KL_OK;
}

static kl_status set_everywhere(const kli_call *call, size_t index, const void *values,
                                size_t size) {
    kli_shadow *shadow = &call->resident->shadows->of[index];
    KLI_TRY(
        update_shadow(shadow, values, size, call->site.backend->capture_id(call->policy->stream)));
    if (shadow->capture)
        call->resident->shadows->has_captured = true;
    for (kli_resident *resident = call->kernel->residents; resident; resident = resident->next) {
        size_t position = 0;
        for (kli_binary *binary; resident->shadows == call->resident->shadows &&
                                 (binary = kli_map_next(&resident->binaries, &position));)
            if (binary->module)
                KLI_TRY(write_symbol(binary, index, shadow, size, call->policy->stream));
    }
    return KL_OK;
}

static kl_status set_in_context(const kli_call *call, size_t index, const void *values,
                                size_t size) {
    const kl_symbol *symbol = &call->kernel->model.spec.symbols[index];
    size_t room = symbol->size ? symbol->size : PTRDIFF_MAX;
    if (size > room)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "%zu bytes do not fit in the %zu of symbol '%s'", size,
                        room, symbol->name);
    if (!size || symbol->use == KL_SYMBOL_UNUSED)
        return KL_OK;
    if (!values)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "the values for symbol '%s' are NULL", symbol->name);
    kli_visit visit;
    KLI_TRY(kli_enter(&call->site, &visit));
    kli_lock(&call->kernel->lock);
    kl_status status = set_everywhere(call, index, values, size);
    kli_unlock(&call->kernel->lock);
    kli_leave(visit);
    return status;
}

kl_status kli_symbol_set(kl_kernel *kernel, const kl_policy *policy, size_t symbol,
                         const void *values, size_t size) {
    kl_policy copy;
    kli_call call;
    KLI_TRY(kli_policy_read(&policy, &copy));
    KLI_TRY(kli_call_begin(&call, kernel, policy, NULL, NULL));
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
