#include "launch/choices.h"

#include <fnmatch.h>

#include "base/log.h"
#include "base/settings.h"
#include "base/unmatched.h"
#include "launch/embedded.h"
#include "spec/config.h"

static kl_status rank(const kl_kernel *kernel, const kli_device *device, kli_wisdom *wisdom,
                      kli_ranked *ranked) {
    KLI_TRY(kli_ranking_build(wisdom, device, kernel->source_hash, &ranked->ranking));
    KLI_NEED(ranked->variants =
                 kli_alloc(wisdom->arena, ranked->ranking.count, sizeof *ranked->variants));
    return KL_OK;
}

/* `config` is that of the first pin that matches, or NULL. A kernel without tunables takes none. */
static kl_status find_pin(kli_arena *arena, const kli_model *model, const char **config) {
    kli_pins pins = {0};
    kl_status status = kli_config_split_pins(arena, kli_setting(KLI_PINS).text, &pins);
    *config = NULL;
    KLI_EACH (pin, pins) {
        bool matches =
            model->tunables.count && (fnmatch(pin->pattern, model->spec.name, 0) == 0 ||
                                      fnmatch(pin->pattern, model->spec.tuning_key, 0) == 0);
        kli_note_pattern(KLI_PINS, pin->pattern, model->spec.name, matches);
        *config = matches && !*config ? pin->config : *config;
    }
    return model->tunables.count ? status : KL_OK;
}

static kl_status read_choices(const kl_kernel *kernel, kli_state *state, kli_choices *choices) {
    const kli_model *model = &kernel->model;
    kli_arena *arena = &choices->retired.arena;
    const char *pin;
    KLI_TRY(find_pin(arena, model, &pin));
    if (!model->tunables.count)
        return KL_OK;
    if (pin)
        return kli_variant_pin(kernel, state, pin, &choices->pinned);

    kli_strings folders = {0};
    KLI_TRY(kli_wisdom_folders(arena, &folders));
    choices->wisdom =
        (kli_wisdom){.arena = arena, .model = model, .strict = kli_setting(KLI_STRICT).is_on};
    KLI_EACH (folder, folders)
        KLI_TRY(kli_wisdom_read(&choices->wisdom, *folder));
    KLI_TRY(kli_embedded_wisdom(kernel, &choices->wisdom));
    choices->device = state->context->device;
    const char *name = kli_setting(KLI_GPU_NAME).text;
    if (name)
        *stpncpy(choices->device.name, name, sizeof choices->device.name - 1) = '\0';
    KLI_TRY(rank(kernel, &choices->device, &choices->wisdom, &choices->all));

    kl_log_level level = state->choices ? KL_LOG_DEBUG : KL_LOG_INFO;
    if (!choices->all.ranking.count)
        kli_log(level, "%s: no wisdom for '%s'; using the default configuration", model->spec.name,
                model->spec.tuning_key);
    else if (choices->all.ranking.device_match != KL_MATCH_SIZE)
        kli_log(level, "%s: no wisdom for %s; using that of %s", model->spec.name,
                choices->device.name, choices->all.ranking.candidates[0].record->device_name);
    return KL_OK;
}

static bool are_current(const kli_state *state, kli_choices **choices) {
    *choices = (kli_choices *)state->choices;
    return *choices && (*choices)->settings_version == kli_settings_version;
}

KLI_COLD static kl_status replace_choices(kl_kernel *kernel, kli_state *state,
                                          kli_choices **choices) {
    KLI_HOLD(&kernel->lock);
    if (are_current(state, choices))
        return KL_OK;
    KLI_NEED(*choices = kli_retirable_new(sizeof **choices));
    (*choices)->settings_version = kli_settings_version;
    kl_status status = read_choices(kernel, state, *choices);
    kli_retired *unused = &(*choices)->retired;
    if (status == KL_OK)
        unused = atomic_exchange(&state->choices, unused);
    if (unused)
        kli_retire(&kernel->retired, unused, kli_retired_free);
    return status;
}

kl_status kli_choices_get(kl_kernel *kernel, kli_state *state, kli_choices **choices) {
    return KLI_LIKELY(are_current(state, choices)) ? KL_OK
                                                   : replace_choices(kernel, state, choices);
}

KLI_COLD kl_status kli_choices_rank_embedded(kl_kernel *kernel, kli_choices *choices) {
    KLI_HOLD(&kernel->lock);
    if (choices->embedded.variants)
        return KL_OK;
    kli_wisdom kept = {.arena = &choices->retired.arena, .model = &kernel->model};
    KLI_EACH (record, choices->wisdom.records)
        if (record->config && kli_is_embedded(kernel, &choices->device, record->config))
            KLI_NEED(KLI_PUSH(kept.arena, kept.records, *record));
    return rank(kernel, &choices->device, &kept, &choices->embedded);
}
