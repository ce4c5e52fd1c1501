/* Reading a kernel's binaries, and changing their settings and symbols. */
#include "base/settings.h"
#include "launch/binary.h"
#include "launch/query.h"
#include "launch/select.h"
#include "launch/symbols.h"

static kl_status need_output(const void *pointer, const char *function) {
    return pointer ? KL_OK
                   : KLI_FAIL(KL_ERROR_ARGUMENT, "%s has nowhere to store its result", function);
}

kl_status kl_kernel_attributes(kl_kernel *kernel, const kl_policy *policy, const kl_arg *args,
                               size_t count, kl_attributes *attributes) {
    KLI_TRY(need_output(attributes, __func__));
    KLI_QUERY(q);
    KLI_TRY(kli_query_select(&q, kernel, policy, (kli_typed_args){args, count}, false));
    KLI_ENTER(&q.call.ref);
    return kli_kernel_error(kernel, q.call.ref.backend->attributes(
                                        q.call.binary->handle, attributes, &(kli_clustering){0}));
}

kl_status kl_kernel_max_active_blocks(kl_kernel *kernel, const kl_policy *policy,
                                      const kl_arg *args, size_t count, int threads,
                                      size_t shared_memory, unsigned flags, int *blocks) {
    KLI_TRY(need_output(blocks, __func__));
    if (threads < 1 || (flags & ~(unsigned)KL_OCCUPANCY_DISABLE_CACHING_OVERRIDE))
        return KLI_FAIL(KL_ERROR_ARGUMENT, "occupancy needs at least one thread, and known flags");
    KLI_QUERY(q);
    KLI_TRY(kli_query_select(&q, kernel, policy, (kli_typed_args){args, count}, false));
    const kli_binary *binary = q.call.binary;
    KLI_ENTER(&q.call.ref);
    kl_status status =
        kli_function_allow_shared(binary->context, binary->function, (int64_t)shared_memory);
    if (status == KL_OK)
        status = q.call.ref.backend->active_blocks(binary->handle, threads, shared_memory, flags,
                                                   blocks);
    return kli_kernel_error(kernel, status);
}

kl_status kl_kernel_function(kl_kernel *kernel, const kl_policy *policy, const kl_arg *args,
                             size_t count, kl_function *function) {
    KLI_TRY(need_output(function, __func__));
    KLI_QUERY(q);
    KLI_TRY(kli_query_select(&q, kernel, policy, (kli_typed_args){args, count}, false));
    kli_binary_keep(q.call.binary);
    *function = q.call.binary->handle;
    return KL_OK;
}

kl_status kl_kernel_selection(kl_kernel *kernel, const kl_policy *policy, const kl_arg *args,
                              size_t count, kl_selection *selection) {
    KLI_TRY(need_output(selection, __func__));
    KLI_QUERY(q);
    KLI_TRY(kli_query_select(&q, kernel, policy, (kli_typed_args){args, count}, true));
    const kli_record *record = q.call.record;
    const kli_variant *variant = q.call.variant ? q.call.variant : q.call.state->default_variant;
    KLI_HOLD(&kernel->lock);
    *selection = (kl_selection){
        .config = kli_intern(&kernel->arena, &kernel->strings, variant->text),
        .match = q.call.match,
        .file = record ? kli_intern(&kernel->arena, &kernel->strings, record->file) : NULL,
        .line = record ? record->line : 0,
        .problem_size = kli_dim3_of(q.call.problem),
        .shape = q.call.shape,
    };
    KLI_NEED(selection->config && (!record || selection->file));
    return KL_OK;
}

static kl_status find_symbol(const kl_kernel *kernel, const char *name, const void *values,
                             size_t size, const kl_symbol **symbol) {
    if (!kernel || !name)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "the kernel or the symbol's name is NULL");
    const char *own = kernel->model.spec.name;
    kli_suggestion suggestion = {.word = name};
    for (*symbol = kernel->model.spec.symbols; (*symbol)->name; ++*symbol) {
        kli_suggest(&suggestion, (*symbol)->name);
        size_t room = (*symbol)->size ? (*symbol)->size : PTRDIFF_MAX;
        if (!kli_equal((*symbol)->name, name))
            continue;
        if (size > room)
            return KLI_FAIL(KL_ERROR_ARGUMENT,
                            "%s: %zu bytes do not fit in the %zu of symbol '%s'; a generated "
                            "setter counts elements, not bytes",
                            own, size, room, name);
        return values || !size ? KL_OK
                               : KLI_FAIL(KL_ERROR_ARGUMENT,
                                          "%s: the values for symbol '%s' are NULL", own, name);
    }
    return KLI_FAIL(KL_ERROR_ARGUMENT, "%s: the spec has no symbol '%s'%s", own, name,
                    kli_suggestion_text(&suggestion));
}

kl_status kl_kernel_set_symbol(kl_kernel *kernel, const kl_policy *policy, const char *name,
                               const void *values, size_t size) {
    const kl_symbol *symbol;
    KLI_TRY(find_symbol(kernel, name, values, size, &symbol));
    KLI_QUERY(q);
    KLI_TRY(kli_query_begin(&q, kernel, policy, NULL));
    return size ? kli_kernel_error(kernel, kli_symbol_set(&q.call, symbol, values, size)) : KL_OK;
}

kl_status kl_kernel_get_symbol(kl_kernel *kernel, const kl_policy *policy, const char *name,
                               void *values, size_t size) {
    const kl_symbol *symbol;
    KLI_TRY(find_symbol(kernel, name, values, size, &symbol));
    KLI_QUERY(q);
    KLI_TRY(kli_query_begin(&q, kernel, policy, NULL));
    bool is_known = !size;
    for (int attempt = 0; attempt < 2 && !is_known; attempt++) {
        /* Only a binary has the initial value. */
        KLI_TRY(kli_kernel_error(kernel, attempt ? kli_select(&q.call, false) : KL_OK));
        KLI_TRY(kli_kernel_error(kernel, kli_symbol_get(&q.call, symbol, values, size, &is_known)));
    }
    return is_known ? KL_OK
                    : KLI_FAIL(KL_ERROR_ARGUMENT,
                               "%s: no loaded binary holds %zu bytes of '%s'; call the getter of a "
                               "kernel that uses it",
                               kernel->model.spec.name, size, name);
}

/* Only the caller's context is known to be alive. Others catch up at their next call. */
static kl_status apply_here(kl_kernel *kernel) {
    for (const kli_state *state = kernel->states; state; state = state->next)
        if (state->context->id == state->context->ref.backend->current_id())
            for (kli_binary *binary = state->binaries; binary; binary = binary->next)
                KLI_TRY(binary->failure ? KL_OK : kli_binary_apply_settings(kernel, binary));
    return KL_OK;
}

kl_status kl_kernel_set_attribute(kl_kernel *kernel, kl_attribute attribute, int value) {
    if (!kernel)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "the kernel is NULL");
    KLI_TRY(kli_kernel_error(kernel, kli_attribute_check(attribute, value)));
    /* A wrapped function is present already, and its owner may launch it next. */
    if (kernel->wrapped && !kernel->states)
        KLI_TRY(kl_kernel_prepare(kernel, NULL, KL_NO_ARGS));
    KLI_HOLD(&kernel->lock);
    kli_attribute_value previous = kernel->attributes[attribute];
    if (previous.is_set && previous.value == value)
        return KL_OK;
    kernel->attributes[attribute] = (kli_attribute_value){true, value};
    kernel->settings_version++;
    kl_status status = apply_here(kernel);
    if (status != KL_OK) {
        kernel->attributes[attribute] = previous;
        kernel->settings_version++;
    }
    kli_generation++;
    return kli_kernel_error(kernel, status);
}

kl_status kl_kernel_set_cache_config(kl_kernel *kernel, kl_cache_config config) {
    return kl_kernel_set_attribute(kernel, KL_ATTRIBUTE_CACHE_CONFIG, (int)config);
}

kl_status kl_kernel_set_shared_mem_config(kl_kernel *kernel, kl_shared_mem_config config) {
    return kl_kernel_set_attribute(kernel, KL_ATTRIBUTE_SHARED_MEM_CONFIG, (int)config);
}
