#include "launch/embedded.h"

#include "base/log.h"
#include "spec/config.h"

kl_status kli_embedded_wisdom(const kl_kernel *kernel, kli_wisdom *wisdom) {
    const kl_stub_embedded *embedded = &kernel->embedded;
    size_t width = kernel->model.tunables.count;
    kli_value *configs = KLI_NEW(wisdom->arena, kli_value, embedded->config_count * width);
    KLI_NEED(configs);
    for (size_t i = 0; i < embedded->config_count * width; i++)
        configs[i] = kernel->model.tunables.items[i % width].values.items[embedded->configs[i]];
    for (size_t i = 0; i < embedded->record_count; i++) {
        kli_record record = embedded->records[i];
        record.config = configs + record.row * width;
        KLI_NEED(KLI_PUSH(wisdom->arena, wisdom->records, record));
    }
    if (embedded->record_count)
        kli_log(KL_LOG_DEBUG, "reading %s", embedded->records->file);
    return KL_OK;
}

/* klgen has put the best first. Without arguments, it may bake in any values. */
static const kl_stub_binary *find(const kl_kernel *kernel, const kli_env *env, uint64_t wrapping,
                                  bool can_compile) {
    kli_hash code = {0};
    kli_hash baked = {0};
    if (kli_hash_values(&kernel->model.unbaked, env, &code) != KL_OK ||
        (env->args && kli_hash_values(&kernel->model.baked, env, &baked) != KL_OK))
        return NULL;
    for (size_t i = 0; i < kernel->embedded.binary_count; i++) {
        const kl_stub_binary *binary = &kernel->embedded.binaries[i];
        int64_t major = env->device->attributes[KLI_COMPUTE_CAPABILITY_MAJOR];
        bool has_minor =
            binary->minors >> env->device->attributes[KLI_COMPUTE_CAPABILITY_MINOR] & 1;
        if (can_compile && binary->meant_for &&
            binary->meant_for != env->device->attributes[KLI_COMPUTE_CAPABILITY])
            continue;
        if ((binary->major == major ? has_minor : binary->is_ptx && binary->major < major) &&
            binary->cuda_major <= env->device->driver_version / 1000 && binary->code == code.low &&
            (!env->args || binary->baked == baked.low + wrapping))
            return binary;
    }
    return NULL;
}

bool kli_is_embedded(const kl_kernel *kernel, const kli_device *device, const kli_value *config) {
    return kli_config_check(&kernel->model, config, device) == KL_OK &&
           find(kernel, &(kli_env){.config = config, .device = device}, 0, false);
}

bool kli_embedded_applies(const kli_call *call) {
    return call->kernel->embedded.binary_count && call->ref.backend->loads_cubins &&
           !kli_policy_changes_code(call->policy);
}

kl_status kli_embedded_image(kli_arena *arena, const kli_call *call, bool can_compile,
                             kli_image *image) {
    const kli_model *model = &call->kernel->model;
    const kl_stub_binary *binary =
        kli_embedded_applies(call) && !call->was_refused
            ? find(call->kernel, &call->env, call->wrapping.code, can_compile)
            : NULL;
    *image = (kli_image){0};
    if (!binary)
        return KL_OK;
    KLI_TRY(kli_split(arena, binary->names, " ", &image->lowered_names));
    /* klgen has compared these with the compiled function. */
    for (size_t i = model->first_argument; i < model->parameter_count; i++)
        KLI_NEED(KLI_PUSH(arena, image->parameter_sizes, (uint32_t)model->spec.parameters[i].size));
    image->is_embedded = true;
    image->bytes = binary->image;
    image->size = binary->image_size;
    return KL_OK;
}
