#include "addons/auto/code/tunables.h"

#include <inttypes.h>
#include <stdlib.h>

const char *const kli_auto_names[KLI_AUTO_COUNT] = {"kl_bake",    "kl_min_blocks", "kl_restrict",
                                                    "kl_block_x", "kl_block_y",    "kl_block_z",
                                                    "kl_axes",    "kl_items"};
static const int64_t largest[KLI_AUTO_COUNT] = {1, 32, 1, 1024, 1024, 64, 5, 64};

const char *const kli_axis_orders[6] = {"xyz", "yxz", "zyx", "xzy", "yzx", "zxy"};

const char *kli_wrapper_entry(const kl_spec *spec, const char *name) {
    for (const kl_definition *entry = spec->wrapper; entry && entry->name; entry++)
        if (kli_equal(entry->name, name))
            return entry->value;
    return NULL;
}

bool kli_auto_is_allowed(const kl_spec *spec, kli_auto_tunable tunable) {
    const char *allowed = kli_wrapper_entry(spec, KLI_WRAPPER_ALLOWS);
    return allowed && kli_wrapper_entry(spec, KLI_WRAPPER_FUNCTION) &&
           kli_is_one_of(kli_auto_names[tunable], allowed);
}

static kl_status refuse(const kl_spec *spec, const char *name) {
    const char *refusal = kli_wrapper_entry(spec, KLI_WRAPPER_REFUSAL);
    if (!refusal && kli_equal(spec->wrapper->name ? spec->wrapper->name : "", KLI_WRAPPER_ALLOWS))
        refusal = "the spec's 'auto' does not list it";
    return KLI_FAIL(KL_ERROR_SPEC, "%s is not allowed: %s", name,
                    refusal ? refusal
                            : "the spec has 'auto: false', or the kernel was made at run time");
}

static kl_status read_value(kli_auto_tunable tunable, const char *text, int64_t *value) {
    for (*value = 0; tunable == KLI_AXES && *value <= largest[KLI_AXES]; ++*value)
        if (kli_equal(text, kli_axis_orders[*value]))
            return KL_OK;
    char *end;
    *value = strtoll(kli_equal(text, "true") ? "1" : text, &end, 10);
    if (*end || !*text || *value < 0 || *value > largest[tunable])
        return KLI_FAIL(KL_ERROR_SPEC, "%s is %s, and must be from 0 to %" PRId64 "%s",
                        kli_auto_names[tunable], text, largest[tunable],
                        tunable == KLI_AXES ? ", or an order such as yxz" : "");
    *value = tunable == KLI_ITEMS && *value == 1 ? 0 : *value;
    return KL_OK;
}

static kl_status read_choice(const kl_spec *spec, char *choice, kli_auto_config *config) {
    const char *name = strsep(&choice, "=");
    kli_suggestion suggestion = {.word = name};
    for (kli_auto_tunable i = 0; i < KLI_AUTO_COUNT; i++) {
        kli_suggest(&suggestion, kli_auto_names[i]);
        if (!choice || !kli_equal(name, kli_auto_names[i]))
            continue;
        KLI_TRY(read_value(i, choice, &config->values[i]));
        return !config->values[i] || kli_auto_is_allowed(spec, i) ? KL_OK : refuse(spec, name);
    }
    return KLI_FAIL(KL_ERROR_SPEC, "there is no tunable '%s'%s", name,
                    kli_suggestion_text(&suggestion));
}

kl_status kli_auto_parse(const kl_spec *spec, const char *text, kli_auto_config *config) {
    KLI_SCRATCH(arena);
    kli_strings choices = {0};
    *config = (kli_auto_config){0};
    KLI_TRY(kli_split(&arena, text, ", ", &choices));
    KLI_EACH (choice, choices)
        KLI_TRY(read_choice(spec, (char *)*choice, config));
    return KL_OK;
}

static bool has_any_from(const kli_auto_config *config, size_t first) {
    while (first < KLI_AUTO_COUNT && !config->values[first])
        first++;
    return first < KLI_AUTO_COUNT;
}

bool kli_auto_remaps(const kli_auto_config *config) {
    return has_any_from(config, KLI_BLOCK_X);
}

bool kli_auto_wraps(const kli_auto_config *config) {
    return has_any_from(config, 0);
}
