/* A kernel's state in one context: its wisdom, and the configurations in use. */
#include <fnmatch.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/settings.h"
#include "base/unmatched.h"
#include "launch/kernel.h"
#include "spec/config.h"

static kl_status hash_unless_baked(const kli_expr *expr, const kli_env *env, kli_hash *hash) {
    kli_scratch scratch;
    kli_value value = kli_int(0);
    if (expr && !(expr->reads & KLI_READS_LAUNCH))
        KLI_TRY(kli_eval(expr, env, &scratch, &value));
    kli_value_hash(value, hash);
    return KL_OK;
}

/* Attributes count too: they are set on a function, so other values need another copy of it. */
static kl_status hash_code(const kli_model *model, const kli_env *env, kli_hash *hash) {
    KLI_EACH (macro, model->macros)
        KLI_TRY(hash_unless_baked(macro->value, env, hash));
    KLI_EACH (argument, model->template_args)
        KLI_TRY(hash_unless_baked(*argument, env, hash));
    for (size_t i = 0; i < KLI_ATTRIBUTE_COUNT; i++)
        KLI_TRY(hash_unless_baked(model->attributes[i], env, hash));
    return KL_OK;
}

static kl_status variant_locked(kl_kernel *kernel, kli_resident *resident, const kli_value *config,
                                kli_variant **variant) {
    const kli_model *model = &kernel->model;
    kli_hash hash = kli_config_hash(model, config);
    if ((*variant = kli_map_get(&resident->variants, hash)))
        return KL_OK;
    kli_hash code_hash = {0};
    kli_env env = {.config = config, .device = &resident->context->device};
    KLI_TRY(hash_code(model, &env, &code_hash));
    kli_value *copy = KLI_NEW(&kernel->arena, kli_value, model->tunables.count);
    const char *text = kli_config_text(&kernel->arena, model, config);
    KLI_NEED(copy && text && (*variant = KLI_NEW(&kernel->arena, kli_variant, 1)));
    memcpy(copy, config, model->tunables.count * sizeof *copy);
    **variant = (kli_variant){.config = copy, .text = text, .hash = hash, .code_hash = code_hash};
    return kli_map_put(&resident->variants, hash, *variant, &kernel->retired);
}

KLI_COLD kl_status kli_variant_get(kl_kernel *kernel, kli_resident *resident,
                                   const kli_value *config, kli_variant **variant) {
    kli_lock(&kernel->lock);
    kl_status status = variant_locked(kernel, resident, config, variant);
    kli_unlock(&kernel->lock);
    return status;
}

KLI_COLD static kl_status pinned_locked(kl_kernel *kernel, kli_resident *resident, const char *text,
                                        kli_variant **variant) {
    kli_value config[KLI_MAX_TUNABLES];
    kl_status status = kli_config_parse(&kernel->model, text, config);
    if (status == KL_OK)
        status = kli_config_check(&kernel->model, config, &resident->context->device);
    if (status != KL_OK)
        return KLI_FAIL(status, "the pinned configuration '%s': %s", text, kl_last_error());
    return variant_locked(kernel, resident, config, variant);
}

kl_status kli_variant_pinned(kl_kernel *kernel, kli_resident *resident, const char *text,
                             kli_variant **variant) {
    kli_hash spelling = {.low = 1};
    kli_hash_add_string(&spelling, text);
    if ((*variant = kli_map_get(&resident->variants, spelling)))
        return KL_OK;
    kli_lock(&kernel->lock);
    kl_status status = pinned_locked(kernel, resident, text, variant);
    if (status == KL_OK)
        status = kli_map_put(&resident->variants, spelling, *variant, &kernel->retired);
    kli_unlock(&kernel->lock);
    return status;
}

static kli_resident *find_resident(const kl_kernel *kernel, uint64_t context_id) {
    kli_resident *resident = kernel->residents;
    while (resident && resident->context->site.id != context_id)
        resident = resident->next;
    return resident;
}

KLI_COLD static kl_status add_resident(kl_kernel *kernel, const kli_site *site,
                                       kli_resident **out) {
    kli_resident *resident = KLI_NEW(&kernel->arena, kli_resident, 1);
    KLI_NEED(resident);
    KLI_TRY(kli_context_get(site, &resident->context));
    for (const kli_resident *other = kernel->residents; other; other = other->next)
        if (other->context->site.home_id == resident->context->site.home_id)
            resident->shadows = other->shadows;
    if (!resident->shadows)
        KLI_NEED(resident->shadows = kli_alloc(&kernel->arena, 1,
                                               sizeof(kli_shadows) + kernel->model.symbol_count *
                                                                         sizeof(kli_shadow)));
    kli_value config[KLI_MAX_TUNABLES];
    kli_config_default(&kernel->model, config);
    KLI_TRY(variant_locked(kernel, resident, config, &resident->default_variant));
    resident->next = kernel->residents;
    kernel->residents = *out = resident;
    return KL_OK;
}

kl_status kli_resident_get(kl_kernel *kernel, const kli_site *site, kli_resident **resident) {
    if (KLI_LIKELY(*resident = find_resident(kernel, site->id)))
        return KL_OK;
    kli_lock(&kernel->lock);
    kl_status status = (*resident = find_resident(kernel, site->id))
                           ? KL_OK
                           : add_resident(kernel, site, resident);
    kli_unlock(&kernel->lock);
    return status;
}

static void destroy_choices(kli_retired *retired) {
    kli_arena_free(&((kli_choices *)retired)->arena);
    free(retired);
}

void kli_resident_free(kl_kernel *kernel, kli_resident *resident) {
    size_t position = 0;
    for (kli_binary *binary; (binary = kli_map_next(&resident->binaries, &position));)
        kli_binary_destroy(&binary->retired);
    kli_map_free(&resident->binaries);
    kli_map_free(&resident->variants);
    if (resident->choices)
        destroy_choices(&resident->choices->retired);
    for (size_t i = 0; i < kernel->model.symbol_count; i++) {
        free(resident->shadows->of[i].bytes);
        resident->shadows->of[i].bytes = NULL;
    }
}

/* The device under the name that wisdom is looked up by. */
static kli_device named_device(const kli_resident *resident) {
    kli_device device = resident->context->device;
    const char *name = kli_setting(KLI_GPU_NAME).text;
    if (name)
        *stpncpy(device.name, name, sizeof device.name - 1) = '\0';
    return device;
}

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

static kl_status read_choices(kl_kernel *kernel, kli_resident *resident, kli_choices *choices) {
    const kli_model *model = &kernel->model;
    const char *pin;
    KLI_TRY(find_pin(&choices->arena, model, &pin));
    if (!model->tunables.count)
        return KL_OK;
    if (pin)
        return pinned_locked(kernel, resident, pin, &choices->pinned);

    kli_strings folders = {0};
    KLI_TRY(kli_setting_list(&choices->arena, KLI_WISDOM, &folders));
    KLI_NEED(KLI_PUSH(&choices->arena, folders, "."));
    choices->wisdom = (kli_wisdom){
        .arena = &choices->arena, .model = model, .strict = kli_setting(KLI_STRICT).is_on};
    KLI_EACH (folder, folders)
        KLI_TRY(kli_wisdom_read(&choices->wisdom, *folder));
    KLI_TRY(kli_embedded_wisdom(kernel, &choices->wisdom));
    kli_device device = named_device(resident);
    KLI_TRY(rank(kernel, &device, &choices->wisdom, &choices->all));

    kl_log_level level = resident->choices ? KL_LOG_DEBUG : KL_LOG_INFO;
    if (!choices->all.ranking.count)
        kli_log(level, "%s: no wisdom for '%s'; using the default configuration", model->spec.name,
                model->spec.tuning_key);
    else if (choices->all.ranking.device_match != KL_MATCH_SIZE)
        kli_log(level, "%s: no wisdom for %s; using that of %s", model->spec.name, device.name,
                choices->all.ranking.candidates[0].record->device_name);
    return KL_OK;
}

KLI_COLD static kl_status replace_choices(kl_kernel *kernel, kli_resident *resident) {
    uint64_t version = kli_settings_version;
    kli_choices *old = resident->choices;
    if (old && old->settings_version == version)
        return KL_OK;
    kli_choices *choices = calloc(1, sizeof *choices);
    KLI_NEED(choices);
    choices->settings_version = version;
    kl_status status = read_choices(kernel, resident, choices);
    if (status != KL_OK) {
        destroy_choices(&choices->retired);
        return status;
    }
    resident->choices = choices;
    if (old)
        kli_retire(&kernel->retired, &old->retired, destroy_choices);
    return KL_OK;
}

kl_status kli_choices_get(kl_kernel *kernel, kli_resident *resident, kli_choices **choices) {
    *choices = resident->choices;
    if (KLI_LIKELY(*choices && (*choices)->settings_version == kli_settings_version))
        return KL_OK;
    kli_lock(&kernel->lock);
    kl_status status = replace_choices(kernel, resident);
    *choices = resident->choices;
    kli_unlock(&kernel->lock);
    return status;
}

static kl_status rank_embedded(const kl_kernel *kernel, const kli_resident *resident,
                               kli_choices *choices) {
    kli_device device = named_device(resident);
    kli_wisdom kept = {.arena = &choices->arena, .model = &kernel->model};
    kli_ranked *ranked = KLI_NEW(&choices->arena, kli_ranked, 1);
    KLI_NEED(ranked);
    KLI_TRY(kli_embedded_filter(kernel, &device, &choices->wisdom, &kept));
    KLI_TRY(rank(kernel, &device, &kept, ranked));
    choices->embedded = ranked;
    return KL_OK;
}

KLI_COLD kl_status kli_choices_embedded(kl_kernel *kernel, const kli_resident *resident,
                                        kli_choices *choices, kli_ranked **ranked) {
    kli_lock(&kernel->lock);
    kl_status status = choices->embedded ? KL_OK : rank_embedded(kernel, resident, choices);
    *ranked = choices->embedded;
    kli_unlock(&kernel->lock);
    return status;
}
