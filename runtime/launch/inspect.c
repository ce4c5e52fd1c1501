/* Reading a kernel's binaries, and changing their settings. */
#include "base/settings.h"
#include "launch/kernel.h"
#include "launch/policy.h"

#define NEED_OUTPUT(pointer)                                                                       \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return KLI_FAIL(KL_ERROR_ARGUMENT, "%s has nowhere to store its result", __func__);    \
    } while (0)

static kl_status read_attributes(kli_call *call, void *attributes) {
    kli_visit visit;
    KLI_TRY(kli_enter(&call->site, &visit));
    kl_status status = call->site.backend->attributes(call->binary->function->handle, attributes);
    kli_leave(visit);
    return status;
}

kl_status kl_kernel_attributes(kl_kernel *kernel, const kl_policy *policy, const kl_arg *args,
                               size_t count, kl_attributes *attributes) {
    NEED_OUTPUT(attributes);
    return kli_with_call(kernel, policy, (kli_typed_args){args, count}, false, read_attributes,
                         attributes);
}

typedef struct occupancy {
    int threads;
    size_t shared_memory;
    unsigned flags;
    int blocks;
} occupancy;

static kl_status read_occupancy(kli_call *call, void *user) {
    occupancy *asked = user;
    kli_function *function = call->binary->function;
    kli_visit visit;
    if (asked->threads < 1 || (asked->flags & ~(unsigned)KL_OCCUPANCY_DISABLE_CACHING_OVERRIDE))
        return KLI_FAIL(KL_ERROR_ARGUMENT, "occupancy needs at least one thread, and known flags");
    KLI_TRY(kli_function_allow_shared(call->resident->context, function,
                                      (int64_t)asked->shared_memory));
    KLI_TRY(kli_enter(&call->site, &visit));
    kl_status status = call->site.backend->active_blocks(
        function->handle, asked->threads, asked->shared_memory, asked->flags, &asked->blocks);
    kli_leave(visit);
    return status;
}

kl_status kl_kernel_max_active_blocks(kl_kernel *kernel, const kl_policy *policy,
                                      const kl_arg *args, size_t count, int threads,
                                      size_t shared_memory, unsigned flags, int *blocks) {
    NEED_OUTPUT(blocks);
    occupancy asked = {threads, shared_memory, flags, 0};
    KLI_TRY(kli_with_call(kernel, policy, (kli_typed_args){args, count}, false, read_occupancy,
                          &asked));
    *blocks = asked.blocks;
    return KL_OK;
}

static kl_status read_function(kli_call *call, void *function) {
    kli_binary_keep(call->binary);
    *(kl_function *)function = call->binary->function->handle;
    return KL_OK;
}

kl_status kl_kernel_function(kl_kernel *kernel, const kl_policy *policy, const kl_arg *args,
                             size_t count, kl_function *function) {
    NEED_OUTPUT(function);
    return kli_with_call(kernel, policy, (kli_typed_args){args, count}, false, read_function,
                         function);
}

static kl_status read_selection(kli_call *call, void *user) {
    kl_selection *selection = user;
    *selection = (kl_selection){
        .config = (call->variant ? call->variant : call->resident->default_variant)->text,
        .match = call->match,
        .problem_size = kli_dim3_of(call->problem),
        .shape = call->shape,
    };
    if (!call->record)
        return KL_OK;
    kli_lock(&call->kernel->lock);
    selection->file = kli_intern(&call->kernel->arena, &call->kernel->strings, call->record->file);
    kli_unlock(&call->kernel->lock);
    selection->line = call->record->line;
    return selection->file ? KL_OK : KLI_NO_MEMORY();
}

kl_status kl_kernel_selection(kl_kernel *kernel, const kl_policy *policy, const kl_arg *args,
                              size_t count, kl_selection *selection) {
    NEED_OUTPUT(selection);
    return kli_with_call(kernel, policy, (kli_typed_args){args, count}, true, read_selection,
                         selection);
}

/* Only the caller's context is known to be alive. Others catch up at their next call. */
static kl_status apply_here(kl_kernel *kernel) {
    kli_site site;
    if (!kernel->residents || !kli_gpu_current_site(&site))
        return KL_OK;
    kli_visit visit;
    KLI_TRY(kli_enter(&site, &visit));
    kl_status status = KL_OK;
    for (kli_resident *resident = kernel->residents; resident; resident = resident->next) {
        size_t position = 0;
        for (kli_binary *binary; resident->context->site.id == site.id && status == KL_OK &&
                                 (binary = kli_map_next(&resident->binaries, &position));)
            status = binary->failure ? KL_OK : kli_binary_apply_settings(kernel, binary);
    }
    kli_leave(visit);
    return status;
}

kl_status kl_kernel_set_attribute(kl_kernel *kernel, kl_attribute attribute, int value) {
    if (!kernel)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "the kernel is NULL");
    KLI_TRY(kli_kernel_error(kernel, kli_attribute_check(attribute, value)));
    /* A wrapped function is present already, and its owner may launch it next. */
    if (kernel->wrapped && !kernel->residents)
        KLI_TRY(kl_kernel_prepare(kernel, NULL, KL_NO_ARGS));
    kli_lock(&kernel->lock);
    kli_attribute_value previous = kernel->attributes[attribute];
    if (previous.is_set && previous.value == value) {
        kli_unlock(&kernel->lock);
        return KL_OK;
    }
    kernel->attributes[attribute] = (kli_attribute_value){true, value};
    kernel->settings_version++;
    kl_status status = apply_here(kernel);
    if (status != KL_OK) {
        kernel->attributes[attribute] = previous;
        kernel->settings_version++;
    }
    kli_generation++;
    kli_unlock(&kernel->lock);
    return kli_kernel_error(kernel, status);
}

kl_status kl_kernel_set_cache_config(kl_kernel *kernel, kl_cache_config config) {
    return kl_kernel_set_attribute(kernel, KL_ATTRIBUTE_CACHE_CONFIG, (int)config);
}

kl_status kl_kernel_set_shared_mem_config(kl_kernel *kernel, kl_shared_mem_config config) {
    return kl_kernel_set_attribute(kernel, KL_ATTRIBUTE_SHARED_MEM_CONFIG, (int)config);
}
