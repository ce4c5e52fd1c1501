#include "launch/binary.h"

#include "base/settings.h"
#include "compile/fingerprint.h"
#include "launch/addons.h"
#include "launch/compile.h"
#include "launch/embedded.h"
#include "launch/symbols.h"

enum {
    DEFAULT_BAKED_BINARIES = 64,
    REMEMBERED_FAILURES = 64
};

void kli_hash_policy_code(const kl_policy *policy, kli_hash *hash) {
    if (!kli_policy_changes_code(policy))
        return;
    kli_hash_add_strings(hash, policy->headers);
    kli_hash_add_strings(hash, policy->options);
    kli_hash_add_number(hash, (uintptr_t)policy->source_callback);
    kli_hash_add_number(hash, (uintptr_t)policy->source_user);
}

kl_status kli_binary_apply_settings(kl_kernel *kernel, kli_binary *binary) {
    static _Atomic uint64_t serials;
    KLI_ENTER(&binary->context->ref);
    kli_function *function = KLI_NEW(&binary->retired.arena, kli_function, 1);
    KLI_NEED(function);
    kl_function handle = binary->handle;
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
        KLI_TRY(binary->context->ref.backend->set_attribute(handle, i, (int)value));
    }
    KLI_TRY(kli_function_describe(binary->context, handle, function));
    function->serial = ++serials;
    binary->function = function;
    binary->settings_version = kernel->settings_version;
    return KL_OK;
}

/* Makes room for one more binary, or one more failure. What is kept does not count, and the limit
 * rises by those that this call found unfit, or one launch's candidates would evict each other. */
static void evict(const kli_call *call, size_t limit, bool failures) {
    for (;;) {
        _Atomic(kli_binary *) *oldest = NULL;
        size_t count = 0;
        for (_Atomic(kli_binary *) *link = &call->state->binaries; *link; link = &(*link)->next) {
            if ((*link)->flags || failures != ((*link)->failure != NULL))
                continue;
            count++;
            if (!oldest || (*link)->last_used < (*oldest)->last_used)
                oldest = link;
        }
        if (!oldest || count < limit + call->unfit)
            break;
        kli_binary *binary = *oldest;
        if (!atomic_compare_exchange_strong(&binary->flags, &(unsigned){0}, KLI_EVICTED))
            continue;
        *oldest = binary->next;
        kli_generation++;
        kli_retire(&call->state->evicted, &binary->retired, kli_binary_destroy);
    }
}

static kl_status take_wrapped(const kli_call *call, kli_binary *binary) {
    uint32_t *sizes = KLI_NEW(&binary->retired.arena, uint32_t, KLI_MAX_PARAMETERS);
    KLI_NEED(binary->parameter_sizes.items = sizes);
    KLI_ENTER(&call->ref);
    binary->handle = call->kernel->wrapped;
    call->ref.backend->parameter_sizes(binary->handle, sizes, KLI_MAX_PARAMETERS,
                                       &binary->parameter_sizes.count);
    kli_binary_keep(binary);
    return KL_OK;
}

static kl_status compile_and_load(const kli_call *call, kli_binary *binary);

static kl_status compile_instead(const kli_call *call, kl_status refusal, kli_binary *binary) {
    KLI_SCRATCH(arena);
    const char *cause = kli_strdup(&arena, kl_last_error());
    KLI_NEED(cause);
    kli_call again = *call;
    again.was_refused = true;
    kl_status status = compile_and_load(&again, binary);
    return status == KL_ERROR_NO_COMPILER || status == KL_ERROR_STRICT
               ? KLI_FAIL(refusal, "its embedded code is refused (%s), and %s", cause,
                          kl_last_error())
               : status;
}

static kl_status compile_and_load(const kli_call *call, kli_binary *binary) {
    KLI_SCRATCH(arena);
    kli_image image;
    const kli_addon *watcher;
    KLI_TRY(kli_find_watcher(call->kernel, &watcher));
    KLI_TRY((watcher ? watcher->compile : kli_compile)(&arena, call, &image));
    if (call->kernel->has_parameters)
        KLI_TRY(kli_image_check(&call->kernel->model, &image));
    size_t limit = call->policy->max_binaries;
    if (limit || call->kernel->model.baked.count || call->is_fleeting)
        evict(call, limit ? limit : DEFAULT_BAKED_BINARIES, false);
    /* Unloading waits for the device, so it happens only where loading does that anyway. */
    KLI_TRY(image.module ? KL_OK : kli_context_sweep(binary->context));
    KLI_ENTER(&call->ref);
    binary->module = image.module;
    binary->handle = image.function;
    kl_status status =
        image.module ? KL_OK : call->ref.backend->load(&image, &binary->module, &binary->handle);
    if (status != KL_OK && image.is_embedded)
        return compile_instead(call, status, binary);
    KLI_TRY(status);
    KLI_EACH (size, image.parameter_sizes)
        KLI_NEED(KLI_PUSH(&binary->retired.arena, binary->parameter_sizes, *size));
    return kli_symbols_connect(call, &image, binary);
}

static kl_status fill(const kli_call *call, kli_binary *binary) {
    kl_status status =
        call->kernel->wrapped ? take_wrapped(call, binary) : compile_and_load(call, binary);
    if (status == KL_OK)
        return kli_binary_apply_settings(call->kernel, binary);
    /* The same code would fail the same way again; other failures may pass. Launches that fall
     * back to an embedded binary must not each look for the compiler. */
    bool lasts = status == KL_ERROR_COMPILE ||
                 (status == KL_ERROR_NO_COMPILER && kli_embedded_applies(call));
    if (!lasts || binary->module)
        return status;
    binary->failure_status = status;
    KLI_NEED(binary->failure = kli_strdup(&binary->retired.arena, kl_last_error()));
    evict(call, REMEMBERED_FAILURES, true);
    return KL_OK;
}

/* Sets the call's binary, or NULL. */
static bool find_ready(kli_call *call, kli_hash key) {
    kli_binary *binary = call->state->binaries;
    while (binary && !kli_hash_equal(binary->key, key))
        binary = binary->next;
    call->binary = binary;
    return binary &&
           (binary->failure || binary->settings_version == call->kernel->settings_version);
}

KLI_COLD kl_status kli_binary_make(kli_call *call) {
    kli_hash key = call->binary_key;
    KLI_HOLD(&call->kernel->lock);
    if (find_ready(call, key))
        return KL_OK;
    if (call->binary)
        return kli_binary_apply_settings(call->kernel, call->binary);
    kli_binary *binary = kli_retirable_new(sizeof *binary);
    KLI_NEED(binary);
    binary->key = key;
    binary->context = call->state->context;
    binary->variant = call->variant;
    kl_status status = fill(call, binary);
    if (status != KL_OK) {
        kli_binary_destroy(&binary->retired);
        return status;
    }
    binary->last_used = ++call->state->clock;
    binary->next = call->state->binaries;
    call->state->binaries = call->binary = binary;
    return KL_OK;
}

KLI_APART kl_status kli_check_arg_sizes(const kli_typed_args *typed, const kli_binary *binary) {
    if (binary->parameter_sizes.count == SIZE_MAX)
        return KL_OK;
    if (typed->count != binary->parameter_sizes.count)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "the compiled function takes %zu arguments, not %zu",
                        binary->parameter_sizes.count, typed->count);
    for (size_t i = 0; i < typed->count; i++)
        if (typed->items[i].size != binary->parameter_sizes.items[i])
            return KLI_FAIL(KL_ERROR_ARGUMENT,
                            "argument %zu has %u bytes in the compiled function, not %zu", i + 1,
                            binary->parameter_sizes.items[i], typed->items[i].size);
    return KL_OK;
}

kl_status kli_binary_get(kli_call *call) {
    /* Keyed on the baked values, not on the arguments that they come from: `n > 1000` has two. */
    kli_hash key = call->variant->code_hash;
    key.high += kli_include_version + call->wrapping.code;
    /* One record's NVRTC may refuse a variant that another's allows. */
    if (call->wrapping.code && call->record)
        key.high += (uint64_t)call->record->nvrtc_version;
    KLI_TRY(kli_hash_values(&call->kernel->model.baked, &call->env, &key));
    kli_hash_policy_code(call->policy, &key);
    if (!KLI_LIKELY(find_ready(call, key))) {
        const kli_addon *background = KLI_ADDON(make_binary, NULL);
        call->binary_key = key;
        KLI_TRY((background ? background->make_binary : kli_binary_make)(call));
    }
    if (!call->binary->flags)
        kli_binary_touch(call->state, call->binary);
    return call->binary->failure
               ? KLI_FAIL(call->binary->failure_status, "%s", call->binary->failure)
               : KL_OK;
}
