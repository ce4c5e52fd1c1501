#include "spec/config.h"

#include "spec/limits.h"

void kli_config_default(const kli_model *model, kli_value *config) {
    KLI_EACH (tunable, model->tunables)
        *config++ = tunable->values.items[tunable->default_index];
}

static bool is_same_choice(kli_value own, kli_value given) {
    /* A decimal such as 0.1 stands for the float that it rounds to. */
    if (own.kind == KLI_FLOAT && given.kind == KLI_DOUBLE)
        return own.single == (float)given.real;
    return kli_value_equal(own, given);
}

kl_status kli_config_choose(const kli_model *model, size_t tunable, kli_value value,
                            kli_value *config) {
    KLI_EACH (own, model->tunables.items[tunable].values) {
        if (is_same_choice(*own, value)) {
            config[tunable] = *own;
            return KL_OK;
        }
    }
    KLI_SCRATCH(arena);
    kli_text text = {.arena = &arena};
    kli_value_print(value, &text);
    return KLI_FAIL(KL_ERROR_CONFIG, "%s is not among the values of '%s' (%.200s)",
                    text.failed ? "it" : text.bytes, model->spec.tune[tunable].name,
                    model->spec.tune[tunable].values);
}

void kli_note_automatic(kli_text *automatic, const char *name, kli_value value) {
    char number[KLI_NUMBER_SIZE];
    if (!kli_value_equal(value, kli_int(0)))
        kli_text_format(automatic, "%s%s=%s", automatic->length ? ", " : "", name,
                        kli_value_text(value, number));
}

/* Up to `separator`, outside quotes and brackets. */
static size_t piece_length(const char *text, char separator) {
    const char *at = text;
    char quote = 0;
    for (int depth = 0; *at && (quote || depth > 0 || *at != separator); at++) {
        if (quote && *at == '\\' && at[1])
            at++;
        else if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote = (char)(quote ? 0 : *at);
        else if (!quote)
            depth += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
    }
    return (size_t)(at - text);
}

static kl_status parse_choice(kli_arena *arena, const kli_model *model, const char *start,
                              const char *end, kli_value *config, kli_text *automatic) {
    const char *equals = memchr(start, '=', (size_t)(end - start));
    if (!equals)
        return KLI_FAIL(KL_ERROR_CONFIG, "expected name=value, found '%.*s'", (int)(end - start),
                        start);
    const char *name = kli_trimmed(arena, start, (size_t)(equals - start));
    const char *text = kli_trimmed(arena, equals + 1, (size_t)(end - equals - 1));
    KLI_NEED(name && text);
    size_t tunable = kli_model_tunable(model, name);
    if (tunable == SIZE_MAX && !kli_starts_with(name, KLI_AUTOMATIC)) {
        kli_suggestion suggestion = {.word = name};
        KLI_EACH (known, model->tunables)
            kli_suggest(&suggestion, known->name);
        return KLI_FAIL(KL_ERROR_CONFIG, "there is no tunable '%s'%s", name,
                        kli_suggestion_text(&suggestion));
    }
    kli_values values = {0};
    kli_blame blame;
    kl_status status = kli_parse_constants(arena, text, &values, &blame);
    KLI_NEED(status != KL_ERROR_MEMORY);
    kli_value value = status == KL_OK && values.count == 1 ? values.items[0] : kli_string(text);
    if (tunable == SIZE_MAX)
        kli_note_automatic(automatic, name, value);
    return tunable == SIZE_MAX ? KL_OK : kli_config_choose(model, tunable, value, config);
}

kl_status kli_config_parse(const kli_model *model, const char *text, kli_value *config,
                           kli_text *automatic) {
    kli_config_default(model, config);
    KLI_SCRATCH(arena);
    /* As messages print a configuration. */
    if (*text == '{' && kli_ends_with(text, "}"))
        KLI_NEED(text = kli_strndup(&arena, text + 1, strlen(text) - 2));
    while (*(text = kli_skip_space(text))) {
        const char *end = text + piece_length(text, ',');
        KLI_TRY(parse_choice(&arena, model, text, end, config, automatic));
        text = *end ? end + 1 : end;
    }
    KLI_NEED(!automatic->failed);
    return KL_OK;
}

const char *kli_config_text(kli_arena *arena, const kli_model *model, const kli_value *config) {
    kli_text text = {.arena = arena};
    for (size_t i = 0; i < model->tunables.count; i++) {
        kli_text_format(&text, "%s%s=", i ? ", " : "", model->tunables.items[i].name);
        kli_value_print(config[i], &text);
    }
    return kli_text_string(&text);
}

kli_hash kli_config_hash(const kli_model *model, const kli_value *config) {
    kli_hash hash = {0};
    for (size_t i = 0; i < model->tunables.count; i++)
        kli_value_hash(config[i], &hash);
    return hash;
}

const kli_expr *kli_config_broken(const kli_model *model, const kli_env *env, bool at_launch) {
    KLI_EACH (restriction, model->restrictions) {
        bool holds;
        if (at_launch == (((*restriction)->reads & KLI_READS_LAUNCH) != 0) &&
            (kli_eval_condition(*restriction, env, &holds) != KL_OK || !holds))
            return *restriction;
    }
    return NULL;
}

KLI_COLD kl_status kli_config_check(const kli_model *model, const kli_value *config,
                                    const kli_device *device) {
    kli_env env = {.config = config, .device = device};
    const kli_expr *broken = kli_config_broken(model, &env, false);
    if (broken)
        return KLI_FAIL(KL_ERROR_CONFIG, "it breaks the restriction '%s'", broken->source);
    unsigned unknown = KLI_READS_LAUNCH | KLI_READS_BLOCK;
    int64_t block[3];
    if (model->block.axes[0] && !(model->block.reads & unknown)) {
        KLI_TRY(kli_eval_size(&model->block, &env, block));
        KLI_TRY(kli_check_block(device, block));
        env.block = block;
        unknown = KLI_READS_LAUNCH;
    }
    if (!model->shared_memory || (model->shared_memory->reads & unknown))
        return KL_OK;
    int64_t bytes;
    KLI_TRY(kli_eval_integer(model->shared_memory, &env, &bytes));
    return kli_check_shared_memory(device, bytes, 0);
}

kl_status kli_config_split_pins(kli_arena *arena, const char *text, kli_pins *pins) {
    while (text && *(text += strspn(text, "; \t\r\n"))) {
        const char *end = text + piece_length(text, ';');
        const char *colon = text + strcspn(text, "=;");
        while (colon > text && *colon != ':')
            colon--;
        if (colon == text)
            return KLI_FAIL(
                KL_ERROR_CONFIG,
                "KERNEL_LAUNCHER_CONFIG must read 'kernel: name=value, ...', not '%.*s'",
                (int)(end - text), text);
        kli_pin pin = {kli_trimmed(arena, text, (size_t)(colon - text)),
                       kli_trimmed(arena, colon + 1, (size_t)(end - colon - 1))};
        KLI_NEED(pin.pattern && pin.config && KLI_PUSH(arena, *pins, pin));
        text = end;
    }
    return KL_OK;
}
