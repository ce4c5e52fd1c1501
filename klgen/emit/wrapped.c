#include "klgen/emit/wrapped.h"

#include <inttypes.h>

#include "klgen/toolkit.h"

kl_status settle_variant(const kernel *k, const kli_record *record, const kli_device *device,
                         const void *const *examples, kli_auto_variant *variant) {
    const kli_model *model = &k->model;
    const char *architecture = k->compiler == WITH_NVCC
                                   ? ""
                                   : FORMAT("%" PRId64, device->attributes[KLI_COMPUTE_CAPABILITY]);
    KLI_TRY(kli_auto_check_nvrtc(record->nvrtc_version, toolkit_for(architecture)));
    kli_launch_fields *fields = NEW(kli_launch_fields, 1);
    void **args = NEW(void *, model->parameter_count + 1);
    for (size_t i = 0; i < model->parameter_count; i++) {
        args[i] = NEW(char, model->spec.parameters[i].size);
        if (examples && examples[i])
            memcpy(args[i], examples[i], model->spec.parameters[i].size);
    }
    *variant = (kli_auto_variant){model, fields, .args = (const void *const *)args};
    KLI_TRY(kli_list_fields(&heap, model, fields));
    KLI_TRY(kli_auto_parse(&model->spec, record->automatic, &variant->config));
    kli_constancy constancy = {0};
    int64_t problem[3] = {record->problem[0], record->problem[1], record->problem[2]};
    if (record->condition) {
        KLI_TRY(kli_model_expression(&heap, model, "requires", record->condition, KLI_BEFORE_BLOCK,
                                     &constancy.condition, &(kli_blame){0}));
        kli_auto_meet_condition(constancy.condition, args, problem);
    }
    kli_auto_guess_shape(variant, &(kli_env){record->config, device, variant->args, problem, NULL});
    return kli_auto_settle(variant, constancy);
}

kl_status wrap_program(const kli_auto_variant *variant, const kli_device *device,
                       kli_program *program) {
    static table surveyed;
    kli_program plain = *program;
    const char *key = FORMAT("%" PRIx64 " %" PRId64, kli_program_hash(&plain).low,
                             device->attributes[KLI_COMPUTE_CAPABILITY]);
    kli_auto_rules *rules = table_get(&surveyed, key);
    if (!rules) {
        KLI_TRY(kli_auto_survey(&heap, variant, &plain, device, rules = NEW(kli_auto_rules, 1)));
        *table_at(&surveyed, key, strlen(key)) = rules;
    }
    return kli_auto_program(&heap, variant, rules, &plain, program);
}
