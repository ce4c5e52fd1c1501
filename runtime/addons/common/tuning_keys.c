#include "addons/common/tuning_keys.h"

#define REFUSE(blame, text, ...)                                                                   \
    (*(blame) = (kli_blame){text, 0}, KLI_FAIL(KL_ERROR_SPEC, __VA_ARGS__))

static kl_status read_priors(kli_arena *arena, const kl_tunable *given, kli_tunable *tunable,
                             kli_blame *blame) {
    /* A model may share its tunables with an earlier one. */
    if (!given->priors || tunable->priors.count)
        return KL_OK;
    KLI_TRY(kli_parse_constants(arena, given->priors, &tunable->priors, blame));
    if (tunable->priors.count != tunable->values.count)
        return REFUSE(blame, given->priors, "'%s' has %zu values but %zu priors", given->name,
                      tunable->values.count, tunable->priors.count);
    KLI_EACH (prior, tunable->priors)
        if (!kli_is_number(*prior) || kli_as_double(*prior) < 0)
            return REFUSE(blame, given->priors, "the priors of '%s' must be numbers, 0 or more",
                          given->name);
    return KL_OK;
}

static kl_status read_tolerance(kli_arena *arena, const kli_model *model, const char *key,
                                const char *text, const kli_expr **expr, kli_blame *blame) {
    if (!text)
        return KL_OK;
    KLI_TRY(kli_model_expression(arena, model, key, text, KLI_READS_LAUNCH | KLI_READS_DEVICE, expr,
                                 blame));
    kli_scratch scratch;
    kli_value value;
    if (!(*expr)->reads && (kli_eval(*expr, &(kli_env){0}, &scratch, &value) != KL_OK ||
                            !kli_is_number(value) || kli_as_double(value) < 0))
        return REFUSE(blame, text, "a tolerance must be a number, 0 or more");
    return KL_OK;
}

static kl_status read_lengths(kli_arena *arena, kli_model *model, kli_blame *blame) {
    KLI_NEED(model->lengths = KLI_NEW(arena, const kli_expr *, model->parameter_count));
    for (size_t i = 0; i < model->parameter_count; i++) {
        const kl_parameter *parameter = &model->spec.parameters[i];
        if (!parameter->length)
            continue;
        if (parameter->type != KL_TYPE_POINTER)
            return REFUSE(blame, parameter->length, "'%s' is not a pointer, so it is no buffer",
                          parameter->name);
        KLI_TRY(kli_model_expression(arena, model, "a buffer's length", parameter->length,
                                     KLI_BEFORE_BLOCK, &model->lengths[i], blame));
    }
    return KL_OK;
}

static bool is_named(kli_suggestion *suggestion, const char *name) {
    kli_suggest(suggestion, name);
    return kli_equal(suggestion->word, name);
}

static kl_status check_buffer_name(const kl_spec *spec, const char *key, const char *name,
                                   kli_blame *blame) {
    kli_suggestion suggestion = {.word = name};
    for (const kl_parameter *p = spec->parameters; p->name; p++)
        if (p->type == KL_TYPE_POINTER && is_named(&suggestion, p->name))
            return KL_OK;
    for (const kl_symbol *symbol = spec->symbols; symbol->name; symbol++)
        if (is_named(&suggestion, symbol->name))
            return KL_OK;
    return REFUSE(blame, name, "%s names '%s', which is no buffer or variable of the kernel%s", key,
                  name, kli_suggestion_text(&suggestion));
}

kl_status kli_read_tuning_keys(kli_arena *arena, kli_model *model, kli_blame *blame) {
    for (size_t i = 0; i < model->tunables.count; i++)
        KLI_TRY(read_priors(arena, &model->spec.tune[i], &model->tunables.items[i], blame));
    KLI_TRY(read_tolerance(arena, model, "atol", model->spec.atol, &model->atol, blame));
    KLI_TRY(read_tolerance(arena, model, "rtol", model->spec.rtol, &model->rtol, blame));
    for (const char *const *name = model->spec.scratch; *name; name++)
        KLI_TRY(check_buffer_name(&model->spec, "scratch", *name, blame));
    for (const char *const *name = model->spec.sorted; *name; name++)
        KLI_TRY(check_buffer_name(&model->spec, "sorted", *name, blame));
    return read_lengths(arena, model, blame);
}
