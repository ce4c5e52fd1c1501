#include "klgen/spec/build.h"

#include <ctype.h>

#include "addons/common/tuning_keys.h"
#include "spec/config.h"

/* Only klgen reads the source's constants, so libkl's message cannot say this. */
static const char *hint_for_constant(const char *error) {
    const char *name = strstr(error, "unknown name '");
    return name && isupper((unsigned char)strchr(name, '\'')[1])
               ? " (a constant of the source needs '::' before it)"
               : "";
}

void build_model(const kernel *k, stand_in *unknown_names, kli_model *model) {
    kli_model_options options = {.stand_in = unknown_names ? give_stand_in : NULL,
                                 .user = unknown_names,
                                 .earlier = k->draft};
    if (kli_model_build(&heap, &k->spec, &options, model) == KL_OK &&
        (unknown_names || kli_read_tuning_keys(&heap, model, &options.blame) == KL_OK))
        return;
    const char *hint = hint_for_constant(kl_last_error());
    for (const kl_definition *define = k->spec.defines; define->name; define++)
        if (define->value == options.blame.text && !strstr(kl_last_error(), "did you mean"))
            hint = "; C++ text is written {text: ...}";
    FATAL(place_of(options.blame, k->at), "%s%s", kl_last_error(), hint);
}

kli_program build_program(const kernel *k, const kli_model *model, const kli_value *config,
                          const void *const *args) {
    int64_t problem[3] = {1, 1, 1};
    kli_env env = {.config = config, .device = &k->device, .args = args, .problem = problem};
    bool bakes_problem = false;
    EACH (baked, model->baked)
        bakes_problem |= ((*baked)->reads & KLI_READS_PROBLEM) != 0;
    if (args && bakes_problem)
        require(k->at, kli_model_problem(model, &env, problem));
    kli_program program;
    if (kli_program_build(&heap, model, &k->code, &env, &program) != KL_OK)
        FATAL(k->at, "%s%s", kl_last_error(),
              args || !node_get(k->entry, "defines")
                  ? ""
                  : " (a baked value without an 'example' is taken as 1)");
    return program;
}

double count_combinations(const kli_model *model, uint64_t tunables) {
    double count = 1;
    for (size_t t = 0; t < model->tunables.count; t++)
        count *= tunables >> t & 1 ? (double)model->tunables.items[t].values.count : 1;
    return count;
}

void nth_combination(const kli_model *model, uint64_t tunables, size_t n, kli_value *config) {
    kli_config_default(model, config);
    for (size_t t = 0; t < model->tunables.count; t++) {
        const kli_values *values = &model->tunables.items[t].values;
        if (tunables >> t & 1) {
            config[t] = values->items[n % values->count];
            n /= values->count;
        }
    }
}

kli_strings macro_values(const kernel *k, const kli_expr *value) {
    kli_strings texts = {0};
    double count = count_combinations(&k->model, value->tunables);
    for (size_t n = 0; (double)n < count && n < MOST_MACRO_VALUES; n++) {
        kli_value config[KLI_MAX_TUNABLES];
        nth_combination(&k->model, value->tunables, n, config);
        kli_text text = TEXT;
        if (kli_eval_code(value, &(kli_env){.config = config, .device = &k->device}, &text) ==
            KL_OK)
            PUSH(texts, string_of(&text));
    }
    return texts;
}
