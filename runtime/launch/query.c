#include "launch/query.h"

#include "launch/addons.h"
#include "launch/binary.h"
#include "launch/launch.h"
#include "launch/select.h"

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
    KLI_TRY(point_at(kernel, typed, false, args));
    return kli_launch(kernel, policy, NULL, args, kernel->has_parameters ? NULL : &typed);
}

kl_status kli_query_begin(kli_query *query, kl_kernel *kernel, const kl_policy *policy,
                          const void *const *args) {
    kli_call *call = &query->call;
    call->kernel = kernel;
    call->policy = policy ? policy : &kli_default_policy;
    if (!call->ref.backend)
        KLI_TRY(kli_kernel_error(kernel, kli_find_context(policy, NULL, &call->ref)));
    return kli_kernel_error(kernel, kli_call_begin(call, args));
}

kl_status kli_query_select(kli_query *query, kl_kernel *kernel, const kl_policy *policy,
                           kli_typed_args typed, bool with_shape) {
    KLI_TRY(point_at(kernel, typed, true, query->args));
    bool has_args = typed.count || (kernel->has_parameters && !kernel->model.parameter_count);
    KLI_TRY(kli_query_begin(query, kernel, policy, has_args ? query->args : NULL));
    kl_status status = kli_select(&query->call, with_shape && has_args);
    if (status == KL_OK && query->call.binary && typed.count && !kernel->has_parameters)
        status = kli_check_arg_sizes(&typed, query->call.binary);
    return kli_kernel_error(kernel, status);
}
