/* Loaded code: finding it, loading it, giving it its settings, and letting it go. */
#include "addons/record/watch.h"
#include "base/clock.h"
#include "base/settings.h"
#include "spec/limits.h"

enum {
    DEFAULT_BAKED_BINARIES = 64,
    REMEMBERED_FAILURES = 64
};

kli_hash kli_policy_code_hash(const kl_policy *policy) {
    kli_hash hash = {0};
    if (kli_policy_changes_code(policy)) {
        kli_hash_add_strings(&hash, policy->headers);
        kli_hash_add_strings(&hash, policy->options);
        kli_hash_add_number(&hash, (uintptr_t)policy->source_callback);
        kli_hash_add_number(&hash, (uintptr_t)policy->source_user);
    }
    return hash;
}

/* Keyed on the baked values, not on the arguments that they come from: `n > 1000` has two. */
static kl_status key_of(const kli_call *call, kli_hash *key) {
    *key = call->variant->code_hash;
    key->high += kli_include_version;
    KLI_EACH (baked, call->kernel->model.baked) {
        kli_scratch scratch;
        kli_value value;
        KLI_TRY(kli_eval(*baked, &call->env, &scratch, &value));
        kli_value_hash(value, key);
    }
    if (kli_policy_changes_code(call->policy)) {
        kli_hash extra = kli_policy_code_hash(call->policy);
        kli_hash_add(key, &extra, sizeof extra);
    }
    return KL_OK;
}

kl_status kli_binary_apply_settings(kl_kernel *kernel, kli_binary *binary) {
    static _Atomic uint64_t serials;
    kli_function *function = KLI_NEW(&binary->arena, kli_function, 1);
    KLI_NEED(function);
    kl_function handle = binary->function->handle;
    kli_env env = {.config = binary->variant->config, .device = &binary->context->device};
    for (kl_attribute i = 0; (size_t)i < KLI_ATTRIBUTE_COUNT; i++) {
        int64_t value = kernel->attributes[i].value;
        if (!kernel->attributes[i].is_set) {
            if (!kernel->model.attributes[i])
                continue;
            KLI_TRY(kli_eval_integer(kernel->model.attributes[i], &env, &value));
            KLI_TRY(kli_attribute_check(i, value));
        }
        if (i == KL_ATTRIBUTE_MAX_DYNAMIC_SHARED_MEMORY) {
            KLI_TRY(kli_function_describe(binary->context, handle, function));
            KLI_TRY(kli_check_shared_memory(env.device, value, function->static_shared));
            function->dynamic_limit_is_users = true;
        }
        KLI_TRY(binary->context->site.backend->set_attribute(handle, i, (int)value));
    }
    KLI_TRY(kli_function_describe(binary->context, handle, function));
    function->serial = ++serials;
    binary->function = function;
    binary->settings_version = kernel->settings_version;
    return KL_OK;
}

void kli_binary_destroy(kli_retired *retired) {
    kli_binary *binary = (kli_binary *)retired;
    if (binary->module && !(binary->fate & KLI_KEPT))
        kli_context_discard(binary->context, binary->module);
    kli_arena arena = binary->arena;
    kli_arena_free(&arena);
}

static kl_status keep_sizes(kli_binary *binary, const uint32_t *sizes, size_t count) {
    binary->parameter_count = count;
    if (count == SIZE_MAX || count == 0)
        return KL_OK;
    uint32_t *copy = KLI_NEW(&binary->arena, uint32_t, count);
    KLI_NEED(copy);
    binary->parameter_sizes = memcpy(copy, sizes, count * sizeof *sizes);
    return KL_OK;
}

/* In the context, entered. `image` is NULL for a wrapped function. */
static kl_status load(const kli_call *call, const kli_image *image, kli_binary *binary) {
    kl_function handle = call->kernel->wrapped;
    if (image) {
        KLI_TRY(binary->context->site.backend->load(image, &binary->module, &handle));
        KLI_TRY(keep_sizes(binary, image->parameter_sizes.items, image->parameter_sizes.count));
        KLI_TRY(kli_symbols_replay(call, image, binary));
    } else {
        uint32_t sizes[KLI_MAX_PARAMETERS];
        size_t count;
        binary->context->site.backend->parameter_sizes(handle, sizes, KLI_MAX_PARAMETERS, &count);
        KLI_TRY(keep_sizes(binary, sizes, count));
        kli_binary_keep(binary);
    }
    kli_function *function = KLI_NEW(&binary->arena, kli_function, 1);
    KLI_NEED(function);
    function->handle = handle;
    binary->function = function;
    return kli_binary_apply_settings(call->kernel, binary);
}

/* Makes room for one more binary, or one more failure. What is kept does not count, and the limit
 * rises by those that this call found unfit, or one launch's candidates would evict each other. */
static kl_status evict(const kli_call *call, size_t limit, bool failures) {
    kl_kernel *kernel = call->kernel;
    kli_map *binaries = &call->resident->binaries;
    for (;;) {
        kli_binary *oldest = NULL;
        size_t count = 0;
        size_t position = 0;
        for (kli_binary *binary; (binary = kli_map_next(binaries, &position));) {
            if (binary->fate || failures != (binary->failure != NULL))
                continue;
            count++;
            if (!oldest || binary->last_used < oldest->last_used)
                oldest = binary;
        }
        if (!oldest || count < limit + call->unfit)
            break;
        if (!atomic_compare_exchange_strong(&oldest->fate, &(unsigned){0}, KLI_EVICTED))
            continue;
        if (kli_map_put(binaries, oldest->key, NULL, &kernel->retired) != KL_OK) {
            oldest->fate &= ~(unsigned)KLI_EVICTED;
            return KL_ERROR_MEMORY;
        }
        kli_generation++;
        kli_retire(&kernel->evicted, &oldest->retired, kli_binary_destroy);
    }
    kli_reclaim(&kernel->evicted, KLI_OTHER_THREADS);
    return KL_OK;
}

static kl_status compile_and_load(kli_arena *scratch, const kli_call *call, kli_binary *binary) {
    kli_image image;
    const bool is_ours = !call->kernel->wrapped;
    double start = kli_seconds();
    if (is_ours)
        KLI_TRY(kli_compile(scratch, call, &image));
    if (is_ours && kli_setting(KLI_PROFILE).is_on)
        kli_profile_binary(call, image.is_fresh, kli_seconds() - start);
    if (is_ours && call->kernel->has_parameters)
        KLI_TRY(kli_image_check(&call->kernel->model, &image));
    size_t limit = call->policy->max_binaries;
    if (limit || call->kernel->model.baked.count)
        KLI_TRY(evict(call, limit ? limit : DEFAULT_BAKED_BINARIES, false));
    /* Unloading waits for the device, so it happens only where loading does that anyway. */
    if (is_ours)
        kli_context_sweep(binary->context);
    kli_visit visit;
    KLI_TRY(kli_enter(&call->site, &visit));
    kl_status status = load(call, is_ours ? &image : NULL, binary);
    kli_leave(visit);
    return status;
}

static kl_status add(kli_call *call, kli_hash key) {
    kli_resident *resident = call->resident;
    kli_arena arena = {0};
    kli_binary *binary = KLI_NEW(&arena, kli_binary, 1);
    KLI_NEED(binary);
    *binary = (kli_binary){
        .arena = arena, .key = key, .context = resident->context, .variant = call->variant};
    kli_arena scratch = {0};
    kl_status status = compile_and_load(&scratch, call, binary);
    kli_arena_free(&scratch);
    /* The same code would fail the same way again; other failures may pass. Launches that fall
     * back to an embedded binary must not each look for the compiler. */
    bool lasts = status == KL_ERROR_COMPILE ||
                 (status == KL_ERROR_NO_COMPILER && kli_embedded_applies(call));
    if (lasts && !binary->module) {
        binary->failure_status = status;
        binary->failure = kli_strdup(&binary->arena, kl_last_error());
        status = binary->failure ? evict(call, REMEMBERED_FAILURES, true) : KLI_NO_MEMORY();
    }
    binary->last_used = ++resident->clock;
    if (status == KL_OK)
        status = kli_map_put(&resident->binaries, key, binary, &call->kernel->retired);
    if (status != KL_OK)
        kli_binary_destroy(&binary->retired);
    else
        call->binary = binary;
    return status;
}

static bool is_ready(const kli_call *call) {
    return call->binary && (call->binary->failure ||
                            call->binary->settings_version == call->kernel->settings_version);
}

KLI_COLD static kl_status make_ready(kli_call *call, kli_hash key) {
    if (!(call->binary = kli_map_get(&call->resident->binaries, key)))
        return add(call, key);
    if (is_ready(call))
        return KL_OK;
    kli_visit visit;
    KLI_TRY(kli_enter(&call->site, &visit));
    kl_status status = kli_binary_apply_settings(call->kernel, call->binary);
    kli_leave(visit);
    return status;
}

kl_status kli_binary_get(kli_call *call) {
    kli_hash key;
    KLI_TRY(key_of(call, &key));
    call->binary = kli_map_get(&call->resident->binaries, key);
    if (!KLI_LIKELY(is_ready(call))) {
        kli_lock(&call->kernel->lock);
        kl_status status = make_ready(call, key);
        kli_unlock(&call->kernel->lock);
        KLI_TRY(status);
    }
    if (!call->binary->fate)
        kli_binary_touch(call->resident, call->binary);
    return call->binary->failure
               ? KLI_FAIL(call->binary->failure_status, "%s", call->binary->failure)
               : KL_OK;
}
