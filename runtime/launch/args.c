/* The calls that take typed arguments. */
#include "launch/kernel.h"
#include "launch/policy.h"

/* Integers of one size differ only in how the kernel reads them, and bytes may be anything. */
static bool is_compatible(kl_type given, kl_type wanted) {
    return given == wanted || given == KL_TYPE_BYTES || wanted == KL_TYPE_BYTES ||
           wanted == KL_TYPE_HANDLE || (kli_type_is_integer(given) && kli_type_is_integer(wanted));
}

static inline kl_status check_types(const kli_model *model, kli_typed_args typed) {
    if (typed.count != model->parameter_count)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "it takes %zu arguments, not %zu",
                        model->parameter_count, typed.count);
    for (size_t i = 0; i < typed.count; i++) {
        const kl_arg *arg = &typed.items[i];
        const kl_parameter *parameter = &model->spec.parameters[i];
        if (arg->size != parameter->size || !is_compatible(arg->type, parameter->type))
            return KLI_FAIL(KL_ERROR_ARGUMENT,
                            "argument %zu, '%s', is %s of %zu bytes, not %s of %zu", i + 1,
                            parameter->name, kli_type_name(parameter->type), parameter->size,
                            kli_type_name(arg->type), arg->size);
    }
    return KL_OK;
}

KLI_APART kl_status kli_args_check_sizes(const kli_typed_args *typed, const kli_binary *binary) {
    if (binary->parameter_count == SIZE_MAX)
        return KL_OK;
    if (typed->count != binary->parameter_count)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "the compiled function takes %zu arguments, not %zu",
                        binary->parameter_count, typed->count);
    for (size_t i = 0; i < typed->count; i++)
        if (typed->items[i].size != binary->parameter_sizes[i])
            return KLI_FAIL(KL_ERROR_ARGUMENT,
                            "argument %zu has %u bytes in the compiled function, not %zu", i + 1,
                            binary->parameter_sizes[i], typed->items[i].size);
    return KL_OK;
}

static inline kl_status point_at(const kl_kernel *kernel, kli_typed_args typed, bool may_lack,
                                 const void *args[KLI_MAX_PARAMETERS]) {
    if (!kernel)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "the kernel is NULL");
    if (typed.count > KLI_MAX_PARAMETERS || (typed.count && !typed.items))
        return KLI_FAIL(KL_ERROR_ARGUMENT,
                        "%s: the arguments are NULL, or more than the limit of %d",
                        kernel->model.spec.name, KLI_MAX_PARAMETERS);
    if (kernel->has_parameters && (typed.count || !may_lack) &&
        check_types(&kernel->model, typed) != KL_OK)
        return kli_kernel_error(kernel, KL_ERROR_ARGUMENT);
    for (size_t i = 0; i < typed.count; i++)
        args[i] = typed.items[i].bytes ? typed.items[i].bytes : &typed.items[i].value;
    return KL_OK;
}

kl_status kl_kernel_launch(kl_kernel *kernel, const kl_policy *policy, const kl_arg *items,
                           size_t count) {
    const void *args[KLI_MAX_PARAMETERS];
    kli_typed_args typed = {items, count};
    kl_policy copy;
    KLI_TRY(point_at(kernel, typed, false, args));
    KLI_TRY(kli_policy_read(&policy, &copy));
    return kli_launch(kernel, policy, args, kernel->has_parameters ? NULL : &typed);
}

kl_status kli_with_call_at(const kli_site *site, kl_kernel *kernel, const kl_policy *policy,
                           kli_typed_args typed, bool with_shape, kli_call_user use, void *user) {
    const void *args[KLI_MAX_PARAMETERS];
    kl_policy copy;
    kli_call call;
    KLI_TRY(point_at(kernel, typed, true, args));
    KLI_TRY(kli_policy_read(&policy, &copy));
    bool has_args = typed.count || (kernel->has_parameters && !kernel->model.parameter_count);
    KLI_TRY(kli_call_begin(&call, kernel, policy, site, has_args ? args : NULL));
    kl_status status = kli_select(&call, with_shape && has_args);
    if (status == KL_OK && call.binary && typed.count && !kernel->has_parameters)
        status = kli_args_check_sizes(&typed, call.binary);
    return kli_call_end(&call, status == KL_OK && use ? use(&call, user) : status);
}

kl_status kli_with_call(kl_kernel *kernel, const kl_policy *policy, kli_typed_args typed,
                        bool with_shape, kli_call_user use, void *user) {
    return kli_with_call_at(NULL, kernel, policy, typed, with_shape, use, user);
}

kl_status kl_kernel_prepare(kl_kernel *kernel, const kl_policy *policy, const kl_arg *items,
                            size_t count) {
    return kli_with_call(kernel, policy, (kli_typed_args){items, count}, true, NULL, NULL);
}
