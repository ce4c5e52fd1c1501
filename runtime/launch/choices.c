#include "launch/choices.h"

#include <fnmatch.h>

#include "base/log.h"
#include "base/settings.h"
#include "base/unmatched.h"
#include "launch/embedded.h"
#include "spec/config.h"

static kl_status add_variants(kli_arena *arena, kli_ranked *ranked) {
    KLI_NEED(ranked->variants = kli_alloc(arena, ranked->ranking.count, sizeof *ranked->variants));
    return KL_OK;
}

kl_status kli_rank_wisdom(const kl_kernel *kernel, kli_wisdom *wisdom, kli_device *device,
                          kli_ranking *ranking) {
    kli_strings folders = {0};
    KLI_TRY(kli_wisdom_folders(wisdom->arena, &folders));
    KLI_EACH (folder, folders)
        KLI_TRY(kli_wisdom_read(wisdom, *folder));
    if (kli_equal(wisdom->key, kernel->model.spec.tuning_key))
        KLI_TRY(kli_embedded_wisdom(kernel, wisdom));
    const char *name = kli_setting(KLI_GPU_NAME).text;
    if (name)
        *stpncpy(device->name, name, sizeof device->name - 1) = '\0';
    return kli_ranking_build(wisdom, device, ranking);
}

/* `config` is that of the first pin that matches, or NULL. A kernel without tunables of its own
 * takes only one that begins with an automatic tunable. */
static kl_status find_pin(kli_arena *arena, const kl_kernel *kernel, const char *key,
                          const char **config) {
    const kli_model *model = &kernel->model;
    kli_pins pins = {0};
    kl_status status = kli_config_split_pins(arena, kli_setting(KLI_PINS).text, &pins);
    *config = NULL;
    KLI_EACH (pin, pins) {
        bool may = kernel->origin == KLI_GENERATED && kli_starts_with(pin->config, KLI_AUTOMATIC);
        bool matches =
            (model->tunables.count || may) &&
            (fnmatch(pin->pattern, model->spec.name, 0) == 0 || fnmatch(pin->pattern, key, 0) == 0);
        kli_note_pattern(KLI_PINS, pin->pattern, model->spec.name, matches);
        *config = matches && !*config ? pin->config : *config;
    }
    return model->tunables.count ? status : KL_OK;
}

/* A remembered launch is found by all that its selection read, so by what conditions read too. */
static kl_status add_fields(kl_kernel *kernel, const kli_ranking *ranking) {
    kli_fields all = *kernel->fields;
    all.capacity = 0;
    for (size_t i = 0; i < ranking->count; i++)
        if (ranking->candidates[i].condition)
            KLI_TRY(kli_note_fields(&kernel->arena, &all, ranking->candidates[i].condition));
    if (all.count == kernel->fields->count)
        return KL_OK;
    kli_fields *kept = KLI_NEW(&kernel->arena, kli_fields, 1);
    KLI_NEED(kept);
    kernel->fields = memcpy(kept, &all, sizeof all);
    kli_generation++;
    return KL_OK;
}

/* One file may serve several builds, so that is an error only if none of it is for this one. */
static kl_status tell_of_other_code(kl_kernel *kernel, const kli_choices *choices) {
    const kli_record *first = choices->all.ranking.of_other_code;
    kli_wisdom wisdom = {.strict = choices->wisdom.strict && !choices->all.ranking.count};
    if (!first || (choices->all.ranking.count && kli_starts_with(first->file, KLI_EMBEDDED)) ||
        (kernel->has_met_other_code && !wisdom.strict))
        return KL_OK;
    kernel->has_met_other_code = true;
    kli_set_error(
        "stale wisdom is not used: it was tuned for other code or another spec of '%s'; %s",
        kernel->model.spec.name,
        choices->all.ranking.count ? "'kltune wisdom prune --spec SPEC --apply FOLDER' drops it"
                                   : "tune it again");
    return kli_wisdom_complain(&wisdom, first->file, first->line, kl_last_error());
}

static kl_status read_choices(kl_kernel *kernel, kli_state *state, const char *key,
                              kli_choices *choices) {
    const kli_model *model = &kernel->model;
    kli_arena *arena = &choices->retired.arena;
    choices->wisdom = (kli_wisdom){arena,
                                   model,
                                   kli_strdup(arena, key),
                                   kernel->source_hash,
                                   kernel->fingerprint,
                                   .strict = kli_setting(KLI_STRICT).is_on,
                                   .siblings = kernel->siblings};
    KLI_NEED(choices->wisdom.key);
    const char *pin;
    KLI_TRY(find_pin(arena, kernel, key, &pin));
    if (pin || !kli_is_tunable(model))
        return pin ? kli_variant_pin(kernel, state, pin, &choices->pinned) : KL_OK;

    choices->device = state->context->device;
    KLI_TRY(kli_rank_wisdom(kernel, &choices->wisdom, &choices->device, &choices->all.ranking));
    KLI_TRY(add_variants(arena, &choices->all));
    KLI_TRY(add_fields(kernel, &choices->all.ranking));

    bool is_news = !state->choices && model->tunables.count;
    if (!choices->all.ranking.count && !choices->all.ranking.of_other_code)
        kli_log(is_news ? kli_first_notice() : KL_LOG_DEBUG,
                "%s: no wisdom for '%s'; using the default configuration", model->spec.name, key);
    if (choices->all.ranking.count && choices->all.ranking.device_match != KL_MATCH_SIZE)
        kli_log(is_news ? kli_first_notice() : KL_LOG_DEBUG,
                "%s: no wisdom for %s; using that of %s", model->spec.name, choices->device.name,
                choices->all.ranking.candidates[0].record->device_name);
    return tell_of_other_code(kernel, choices);
}

kl_status kli_call_key(const kli_call *call, kli_scratch *scratch, const char **key) {
    const kli_model *model = &call->kernel->model;
    kli_value value = kli_string(model->spec.tuning_key);
    if (model->key && call->env.args)
        KLI_TRY(kli_eval(model->key, &call->env, scratch, &value));
    *key = value.string;
    return value.kind == KLI_STRING && **key
               ? KL_OK
               : KLI_FAIL(KL_ERROR_SPEC, "the tuning key is empty, or not a string");
}

static kli_choices *current_choices(const kli_state *state) {
    kli_choices *first = (kli_choices *)state->choices;
    return first && first->settings_version == kli_settings_version ? first : NULL;
}

static kli_choices *find_key(kli_choices *choices, const char *key) {
    while (choices && !kli_equal(choices->wisdom.key, key))
        choices = choices->next;
    return choices;
}

static void destroy_choices(kli_retired *retired) {
    for (kli_choices *next = (kli_choices *)retired, *own; (own = next);) {
        next = own->next;
        kli_retired_free(&own->retired);
    }
}

KLI_APART static kl_status find_or_read(const kli_call *call, kli_choices **choices) {
    kli_scratch scratch;
    const char *key;
    KLI_TRY(kli_call_key(call, &scratch, &key));
    if ((*choices = find_key(current_choices(call->state), key)))
        return KL_OK;
    KLI_HOLD(&call->kernel->lock);
    uint64_t version = kli_settings_version;
    kli_choices *others = current_choices(call->state);
    if ((*choices = find_key(others, key)))
        return KL_OK;
    KLI_NEED(*choices = kli_retirable_new(sizeof **choices));
    kli_retired *unused = &(*choices)->retired;
    kl_status status = read_choices(call->kernel, call->state, key, *choices);
    if (status == KL_OK) {
        unused->destroy = destroy_choices;
        (*choices)->settings_version = version;
        (*choices)->next = others;
        unused = atomic_exchange(&call->state->choices, unused);
    }
    if (unused && unused != (kli_retired *)others)
        kli_retire(&call->kernel->retired, unused, destroy_choices);
    return status;
}

kl_status kli_choices_get(const kli_call *call, kli_choices **choices) {
    *choices = current_choices(call->state);
    return KLI_LIKELY(*choices && !call->kernel->model.key) ? KL_OK : find_or_read(call, choices);
}

KLI_COLD kl_status kli_choices_rank_embedded(kl_kernel *kernel, kli_choices *choices) {
    KLI_HOLD(&kernel->lock);
    if (choices->embedded.variants)
        return KL_OK;
    kli_wisdom kept = choices->wisdom;
    kept.records.count = kept.records.capacity = 0;
    KLI_EACH (record, choices->wisdom.records)
        if (record->config && kli_is_embedded(kernel, &choices->device, record->config))
            KLI_NEED(KLI_PUSH(kept.arena, kept.records, *record));
    KLI_TRY(kli_ranking_build(&kept, &choices->device, &choices->embedded.ranking));
    KLI_TRY(add_variants(kept.arena, &choices->embedded));
    return add_fields(kernel, &choices->embedded.ranking);
}
