#include "launch/select.h"

#include "base/log.h"
#include "base/settings.h"
#include "compile/fingerprint.h"
#include "launch/addons.h"
#include "launch/binary.h"
#include "launch/call_shape.h"
#include "launch/choices.h"
#include "launch/embedded.h"
#include "spec/config.h"

/* If this many configurations fail, the source or the call is at fault and the rest would too. */
enum {
    MOST_FAILURES = 8
};

static const kli_expr *broken_at_launch(kli_call *call, const kli_value *config) {
    if (!call->kernel->model.has_launch_restrictions || !call->env.args)
        return NULL;
    call->env.config = config;
    return kli_config_broken(&call->kernel->model, &call->env, true);
}

static kl_status use(kli_call *call, kli_variant *variant, bool with_shape) {
    call->variant = variant;
    call->env.config = variant->config;
    call->wrapping.code = 0;
    if (call->kernel->use_original && kli_equal(variant->text, call->state->default_variant->text))
        return call->kernel->use_original(call);
    if (variant->automatic && with_shape)
        return KLI_ADDON(wrap, "an automatic tunable") ? KLI_ADDON(wrap, NULL)->wrap(call)
                                                       : KL_ERROR_SPEC;
    KLI_TRY(kli_binary_get(call));
    return with_shape ? kli_call_shape(call) : KL_OK;
}

KLI_APART static kl_status use_last_resort(kli_call *call, kli_variant *variant, kl_match match,
                                           bool with_shape) {
    const char *role = match == KL_MATCH_PINNED ? "pinned" : "default";
    call->match = match;
    call->record = NULL;
    const kli_expr *broken = broken_at_launch(call, variant->config);
    if (broken)
        return KLI_FAIL(
            KL_ERROR_CONFIG,
            "with these arguments, the %s configuration {%s} breaks the restriction '%s'", role,
            variant->text, broken->source);
    if (match == KL_MATCH_DEFAULT && !call->state->default_checked) {
        kl_status status =
            kli_config_check(&call->kernel->model, variant->config, call->env.device);
        if (status != KL_OK)
            return KLI_FAIL(status, "the default configuration {%s}: %s", variant->text,
                            kl_last_error());
        call->state->default_checked = true;
    }
    return use(call, variant, with_shape);
}

static bool may_fall_back(kl_status status) {
    return status == KL_ERROR_COMPILE || status == KL_ERROR_SHAPE || status == KL_ERROR_SPEC;
}

KLI_COLD static kl_status note_fallback(const kli_call *call, kli_variant *variant) {
    if (kli_setting(KLI_STRICT).is_on)
        return KLI_FAIL(KL_ERROR_STRICT, "%s:%d: %s (an error under KERNEL_LAUNCHER_STRICT)",
                        call->record->file, call->record->line, kl_last_error());
    if (!variant || !atomic_exchange(&variant->warned, true))
        kli_log(KL_LOG_WARNING, "%s: falling back from {%s} (%s:%d): %s",
                call->kernel->model.spec.name, variant ? variant->text : "", call->record->file,
                call->record->line, kl_last_error());
    return KL_OK;
}

KLI_COLD static kl_status find_variant(const kli_call *call, const kli_record *record,
                                       kli_variant **variant) {
    kli_hash key = kli_config_hash(&call->kernel->model, record->config);
    if (record->automatic)
        kli_hash_add_string(&key, record->automatic);
    KLI_HOLD(&call->kernel->lock);
    return kli_variant_get(&call->kernel->model, call->state, key, record->config,
                           record->automatic, variant);
}

KLI_APART uint64_t kli_call_baked(const kli_call *call) {
    kli_hash hash = {0};
    kli_env env = call->env;
    env.config = call->state->default_variant->config;
    return env.args && kli_hash_values(&call->kernel->model.baked, &env, &hash) == KL_OK ? hash.low
                                                                                         : 0;
}

/* Whether the record was shown to be right for a call like this one. */
static bool holds_here(kli_call *call, const kli_candidate *candidate) {
    const kli_record *record = candidate->record;
    bool holds =
        !record->fingerprint ||
        record->policy == (call->policy == &kli_default_policy ? 0 : kli_policy_code(call->policy));
    call->env.config = record->config;
    if (holds && candidate->condition)
        return kli_eval_condition(candidate->condition, &call->env, &holds) == KL_OK && holds;
    return holds;
}

/* The record's configuration without its automatic tunables, which gives the same bits. */
KLI_COLD static kl_status use_as_written(kli_call *call, bool with_shape) {
    kli_variant *plain;
    KLI_TRY(find_variant(call, &(kli_record){.config = call->record->config}, &plain));
    return use(call, plain, with_shape);
}

static kl_status use_wisdom(kli_call *call, kli_ranked *ranked, bool with_shape) {
    kli_rank rank = {.baked = call->kernel->model.baked.count ? kli_call_baked(call) : 0};
    const kli_variant *failed[MOST_FAILURES];
    size_t failures = 0;
    while (failures < MOST_FAILURES && kli_ranking_next(&ranked->ranking, call->problem, &rank)) {
        call->record = rank.candidate->record;
        call->match = kli_rank_match(&ranked->ranking, rank);
        if (!holds_here(call, rank.candidate) || broken_at_launch(call, call->record->config))
            continue;
        _Atomic(kli_variant *) *known =
            &ranked->variants[rank.candidate - ranked->ranking.candidates];
        kli_variant *variant = *known;
        kl_status status = KL_OK;
        if (!variant && (status = find_variant(call, call->record, &variant)) == KL_OK)
            *known = variant;
        bool has_failed = false;
        for (size_t i = 0; i < failures; i++)
            has_failed |= variant && failed[i] == variant;
        if (has_failed)
            continue;
        if (status == KL_OK && variant)
            status = use(call, variant, with_shape);
        /* It may have run as written until now, and results must not change with time. */
        if (may_fall_back(status) && call->record->automatic &&
            call->kernel->model.tunables.count) {
            KLI_TRY(note_fallback(call, variant));
            status = KLI_NOT_READY;
        }
        if (status == KLI_NOT_READY)
            status = use_as_written(call, with_shape);
        if (KLI_LIKELY(status == KL_OK) || !may_fall_back(status))
            return status;
        failed[failures++] = variant;
        call->unfit += status == KL_ERROR_SHAPE;
        KLI_TRY(note_fallback(call, variant));
    }
    return use_last_resort(call, call->state->default_variant, KL_MATCH_DEFAULT, with_shape);
}

/* The call's record needs a compiler, and there is none: selects again among what is embedded. */
KLI_COLD static kl_status use_embedded(kli_call *call, kli_choices *choices, bool with_shape) {
    if (!call->record || !kli_embedded_applies(call))
        return KL_ERROR_NO_COMPILER;
    if (kli_setting(KLI_STRICT).is_on)
        return note_fallback(call, call->variant);
    kli_call wanted = *call;
    KLI_SCRATCH(arena);
    const char *cause = kli_strdup(&arena, kl_last_error());
    KLI_NEED(cause);
    KLI_TRY(kli_choices_rank_embedded(call->kernel, choices));
    KLI_TRY(use_wisdom(call, &choices->embedded, with_shape));
    kli_set_error("%s; using the embedded {%s}", cause, call->variant->text);
    return note_fallback(&wanted, wanted.variant);
}

KLI_APART static kl_status use_policys_pin(kli_call *call, bool with_shape) {
    kli_variant *pinned = kli_variant_pinned(call->state, call->policy->config);
    if (!pinned) {
        KLI_HOLD(&call->kernel->lock);
        KLI_TRY(kli_variant_pin(call->kernel, call->state, call->policy->config, &pinned));
    }
    return use_last_resort(call, pinned, KL_MATCH_PINNED, with_shape);
}

/* No configuration could mend this, so none is compiled to find out. */
static kl_status check_policy_block(const kli_call *call) {
    int64_t block[3];
    kli_dim3_read(call->policy->shape ? call->policy->shape->block : call->policy->block_size,
                  block);
    return kli_check_block(call->env.device, block);
}

kl_status kli_select(kli_call *call, bool with_shape) {
    kl_kernel *kernel = call->kernel;
    if (call->env.args)
        KLI_TRY(kli_model_problem(&kernel->model, &call->env, call->problem));
    else if (kernel->model.baked.count)
        return KLI_FAIL(KL_ERROR_ARGUMENT,
                        "this kernel bakes values in, so this call needs a launch's arguments");
    bool empty = call->env.args && (!call->problem[0] || !call->problem[1] || !call->problem[2]);
    if (empty && with_shape)
        return KL_OK;

    if (with_shape && kli_policy_gives_block(call->policy))
        KLI_TRY(check_policy_block(call));

    if (call->policy->config)
        return use_policys_pin(call, with_shape);
    kli_choices *choices;
    KLI_TRY(kli_choices_get(call, &choices));
    if (choices->pinned)
        return use_last_resort(call, choices->pinned, KL_MATCH_PINNED, with_shape);
    if (!call->env.args || empty)
        return use_last_resort(call, call->state->default_variant, KL_MATCH_DEFAULT, with_shape);
    kl_status status = use_wisdom(call, &choices->all, with_shape);
    return KLI_LIKELY(status != KL_ERROR_NO_COMPILER) ? status
                                                      : use_embedded(call, choices, with_shape);
}

/* What a launch would fall back from is left for that launch to report. */
kl_status kli_select_all(kli_call *call) {
    kli_choices *choices;
    KLI_TRY(kli_choices_get(call, &choices));
    const kli_ranking *ranking = &choices->all.ranking;
    for (size_t i = 0; i < ranking->count; i++) {
        if (!kli_ranking_can_select(ranking, &call->kernel->model, i))
            continue;
        kli_variant *variant;
        kl_status status = find_variant(call, ranking->candidates[i].record, &variant);
        if (status == KL_OK)
            status = use(call, variant, false);
        bool has_fallback =
            may_fall_back(status) || (status == KL_ERROR_NO_COMPILER && kli_embedded_applies(call));
        if (status != KL_OK && (!has_fallback || kli_setting(KLI_STRICT).is_on))
            return status;
    }
    return KL_OK;
}
