/* The wisdom and the binaries that a stub carries. */
#include "compile/embedded.h"

#include "launch/kernel.h"
#include "spec/config.h"

static kl_status read_configs(kli_arena *arena, const kl_kernel *kernel, kli_value **configs) {
    const kl_stub_embedded *embedded = &kernel->embedded;
    size_t width = kernel->model.tunables.count;
    KLI_NEED(*configs = KLI_NEW(arena, kli_value, embedded->config_count * width));
    for (size_t i = 0; i < embedded->config_count * width; i++)
        (*configs)[i] = kernel->model.tunables.items[i % width].values.items[embedded->configs[i]];
    return KL_OK;
}

kl_status kli_embedded_wisdom(const kl_kernel *kernel, kli_wisdom *wisdom) {
    const kl_stub_embedded *embedded = &kernel->embedded;
    if (!embedded->record_count)
        return KL_OK;
    kli_value *configs;
    KLI_TRY(read_configs(wisdom->arena, kernel, &configs));
    size_t count = wisdom->records.count;
    size_t capacity = count + embedded->record_count + 1;
    kli_record *records = KLI_NEW(wisdom->arena, kli_record, capacity);
    KLI_NEED(records);
    if (count)
        memcpy(records, wisdom->records.items, count * sizeof *records);
    for (size_t i = 0; i < embedded->record_count; i++) {
        const kl_stub_record *given = &embedded->records[i];
        records[count++] = (kli_record){
            .config = configs + given->config * kernel->model.tunables.count,
            .problem = {given->problem_size.x, given->problem_size.y, given->problem_size.z},
            .time = given->time,
            .device_name = given->device_name,
            .capability = given->capability,
            .on_host = given->on_host,
            .is_embedded = true,
            .source_hash = given->source_hash,
            .file = given->file,
            .line = given->line,
        };
    }
    wisdom->records = (__typeof__(wisdom->records)){records, count, capacity};
    return KL_OK;
}

/* With `baked` NULL, whatever values it bakes in. */
static const kl_stub_binary *find(const kl_stub_embedded *embedded, const kli_device *device,
                                  const char *values, const char *baked) {
    const kl_stub_binary *best = NULL;
    int best_fit = 0;
    for (size_t i = 0; i < embedded->binary_count; i++) {
        const kl_stub_binary *binary = &embedded->binaries[i];
        int fit = kli_architecture_fit(binary->architecture,
                                       (int)device->attributes[KLI_COMPUTE_CAPABILITY]);
        if (fit > best_fit && kli_equal(binary->values, values) &&
            (!baked || kli_equal(binary->baked_values, baked))) {
            best = binary;
            best_fit = fit;
        }
    }
    return best;
}

bool kli_embedded_applies(const kli_call *call) {
    const kl_stub_embedded *embedded = &call->kernel->embedded;
    return embedded->binary_count && !call->env.device->is_host &&
           embedded->cuda_version / 1000 <= call->env.device->driver_version / 1000 &&
           !kli_policy_changes_code(call->policy);
}

static size_t count_sources(const kli_code *code) {
    size_t count = 0;
    while (code->sources[count].name)
        count++;
    return count;
}

kl_status kli_embedded_image(kli_arena *arena, const kli_call *call, kli_image *image) {
    const kli_model *model = &call->kernel->model;
    const char *values;
    const char *baked;
    *image = (kli_image){0};
    if (!kli_embedded_applies(call))
        return KL_OK;
    KLI_TRY(kli_code_values(arena, model, &call->env, false, &values));
    KLI_TRY(kli_code_values(arena, model, &call->env, true, &baked));
    const kl_stub_binary *binary = find(&call->kernel->embedded, call->env.device, values, baked);
    if (!binary)
        return KL_OK;
    /* KERNEL_LAUNCHER_INCLUDE may supply a header that the binary was compiled without. */
    kli_code code;
    KLI_TRY(kli_call_code(arena, call, &code));
    if (count_sources(&code) != count_sources(&call->kernel->code))
        return KL_OK;
    KLI_TRY(kli_split(arena, binary->names, " ", &image->lowered_names));
    /* klgen has compared these with the compiled function. */
    for (size_t i = model->first_argument; i < model->parameter_count; i++)
        KLI_NEED(KLI_PUSH(arena, image->parameter_sizes, (uint32_t)model->spec.parameters[i].size));
    image->bytes = binary->image;
    image->size = binary->image_size;
    return KL_OK;
}

static kl_status add_if_embedded(const kl_kernel *kernel, const kli_device *device,
                                 const kli_record *record, kli_wisdom *kept) {
    if (!record->config || kli_config_check(&kernel->model, record->config, device) != KL_OK)
        return KL_OK;
    kli_arena scratch = {0};
    const char *values;
    kli_env env = {.config = record->config, .device = device};
    kl_status status = kli_code_values(&scratch, &kernel->model, &env, false, &values);
    bool is_embedded = status == KL_OK && find(&kernel->embedded, device, values, NULL);
    kli_arena_free(&scratch);
    KLI_NEED(status != KL_ERROR_MEMORY &&
             (!is_embedded || KLI_PUSH(kept->arena, kept->records, *record)));
    return KL_OK;
}

kl_status kli_embedded_filter(const kl_kernel *kernel, const kli_device *device,
                              const kli_wisdom *all, kli_wisdom *kept) {
    KLI_EACH (record, all->records)
        KLI_TRY(add_if_embedded(kernel, device, record, kept));
    return KL_OK;
}
