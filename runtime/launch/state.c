#include "launch/state.h"

#include "launch/symbols.h"
#include "spec/config.h"

static kli_variant *find_variant(const kli_state *state, kli_hash key) {
    kli_variant *variant = state->variants;
    while (variant && !kli_hash_equal(variant->key, key))
        variant = variant->next;
    return variant;
}

kl_status kli_variant_get(const kli_model *model, kli_state *state, kli_hash key,
                          const kli_value *config, const char *automatic, kli_variant **variant) {
    if ((*variant = find_variant(state, key)))
        return KL_OK;
    kli_hash code_hash = {0};
    kli_env env = {.config = config, .device = &state->context->device};
    KLI_TRY(kli_hash_values(&model->unbaked, &env, &code_hash));
    /* Attributes are set on a function, so other values need another copy of it. */
    for (size_t i = 0; i < KLI_ATTRIBUTE_COUNT; i++)
        if (model->attributes[i])
            KLI_TRY(kli_eval_hash(model->attributes[i], &env, &code_hash));
    kli_arena *arena = &state->retired.arena;
    kli_value *copy = KLI_NEW(arena, kli_value, model->tunables.count);
    const char *text = kli_config_text(arena, model, config);
    if (text && automatic)
        text = kli_format(arena, "%s%s%s", text, *text ? ", " : "", automatic);
    KLI_NEED(copy && text && (*variant = KLI_NEW(arena, kli_variant, 1)));
    memcpy(copy, config, model->tunables.count * sizeof *copy);
    **variant =
        (kli_variant){.next = state->variants,
                      .key = key,
                      .config = copy,
                      .text = text,
                      .code_hash = code_hash,
                      .automatic = automatic ? text + strlen(text) - strlen(automatic) : NULL};
    state->variants = *variant;
    return KL_OK;
}

static kli_hash key_of_text(const char *text) {
    kli_hash key = {.low = 1};
    kli_hash_add_string(&key, text);
    return key;
}

kl_status kli_variant_pin(const kl_kernel *kernel, kli_state *state, const char *text,
                          kli_variant **variant) {
    kli_value config[KLI_MAX_TUNABLES];
    KLI_SCRATCH(arena);
    kli_text automatic = {.arena = &arena};
    kl_status status = kli_config_parse(&kernel->model, text, config, &automatic);
    if (status == KL_OK)
        status = kli_config_check(&kernel->model, config, &state->context->device);
    if (status != KL_OK)
        return KLI_FAIL(status, "the pinned configuration '%s': %s", text, kl_last_error());
    return kli_variant_get(&kernel->model, state, key_of_text(text), config, automatic.bytes,
                           variant);
}

kli_variant *kli_variant_pinned(const kli_state *state, const char *text) {
    return find_variant(state, key_of_text(text));
}

static void unload(kli_retired *retired) {
    const kli_binary *binary = (kli_binary *)retired;
    if (!binary->context->is_dead)
        binary->context->ref.backend->unload(binary->module);
    kli_retired_free(retired);
}

void kli_binary_destroy(kli_retired *retired) {
    kli_binary *binary = (kli_binary *)retired;
    kli_symbols_forget(binary);
    if (binary->module && !(binary->flags & KLI_STAYS_LOADED))
        kli_context_discard(binary->context, retired, unload);
    else
        kli_retired_free(retired);
}

void kli_state_destroy(kli_retired *retired) {
    kli_state *state = (kli_state *)retired;
    kli_reclaim(&state->evicted, UINT64_MAX);
    for (kli_binary *binary; (binary = state->binaries); kli_binary_destroy(&binary->retired))
        state->binaries = binary->next;
    if (state->choices)
        state->choices->destroy(state->choices);
    kli_variables_leave(state->variables);
    state->context->users--;
    kli_retired_free(retired);
}

static kli_state *find_state(const kl_kernel *kernel, uint64_t context_id) {
    kli_state *state = kernel->states;
    while (state && state->context->id != context_id)
        state = state->next;
    return state;
}

static kl_status fill_state(kl_kernel *kernel, kli_state *state) {
    for (_Atomic(kli_state *) *link = &kernel->states; *link;) {
        kli_state *other = *link;
        if (other->context->is_dead) {
            *link = other->next;
            kli_retire(&kernel->retired, &other->retired, kli_state_destroy);
            continue;
        }
        link = &other->next;
    }
    KLI_TRY(kli_variables_join(kernel, state->context, &state->variables));
    kli_value config[KLI_MAX_TUNABLES];
    kli_config_default(&kernel->model, config);
    return kli_variant_get(&kernel->model, state, kli_config_hash(&kernel->model, config), config,
                           NULL, &state->default_variant);
}

KLI_COLD static kl_status add_state(kl_kernel *kernel, const kli_context_ref *ref,
                                    kli_state **state) {
    kli_context *context;
    KLI_TRY(kli_context_get(ref, &context));
    KLI_HOLD(&kernel->lock);
    if ((*state = find_state(kernel, ref->id)))
        return KL_OK;
    KLI_NEED(*state = kli_retirable_new(sizeof **state));
    (*state)->context = context;
    context->users++;
    kl_status status = fill_state(kernel, *state);
    if (status != KL_OK) {
        kli_state_destroy(&(*state)->retired);
        return status;
    }
    (*state)->next = kernel->states;
    kernel->states = *state;
    return KL_OK;
}

kl_status kli_state_get(kl_kernel *kernel, const kli_context_ref *ref, kli_state **state) {
    return KLI_LIKELY(*state = find_state(kernel, ref->id)) ? KL_OK : add_state(kernel, ref, state);
}
