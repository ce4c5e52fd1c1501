/* Takes a launch from the CUDA runtime. Whatever is not understood, or fails, goes back there, so
 * that the program sees the runtime's own errors. */
#include <stdio.h>

#include "addons/intercept/resolve.h"
#include "base/log.h"
#include "base/settings.h"
#include "cuda/driver.h"
#include "launch/launch.h"
#include "launch/symbols.h"

enum {
    ADDED_PARAMETERS = 3
};

/* nvcc's kernel in one context, under one version of its settings. */
typedef struct kli_original {
    struct kli_original *next;
    uint64_t context_id, settings_version;
    kl_cudart_attributes attributes;
    char architecture[32];
    const char *options[2];
    atomic_bool is_given_up;
} original;

typedef struct outcome {
    const kl_cudart_launch *launch;
    bool ran_original;
    int error;
} outcome;

static _Thread_local outcome *current __attribute__((tls_model("initial-exec")));

static int run_original(const kl_cudart_launch *l) {
    return l->original(l->function, l->grid, l->block, l->args, l->shared_memory, l->stream);
}

static kl_status launch_original(const kli_request *request, const kli_wrapping *wrapping,
                                 const kli_binary *binary, const kl_shape *shape,
                                 const kli_launch_extras *extras) {
    (void)request, (void)wrapping, (void)binary, (void)shape, (void)extras;
    current->ran_original = true;
    current->error = run_original(current->launch);
    return current->error
               ? KLI_FAIL(KL_ERROR_DRIVER, "the CUDA runtime gives error %d", current->error)
               : KL_OK;
}

static kl_status list_places(const kli_call *call, kli_binary *binary) {
    kli_variables *variables = call->state->variables;
    KLI_HOLD(&variables->lock);
    for (const kl_symbol *symbol = call->kernel->model.spec.symbols; symbol->name; symbol++) {
        const kli_device_variable *variable =
            kli_variable_for(variables, kli_hash_name(symbol->name));
        kli_place *oldest = variable && symbol->use != KL_SYMBOL_UNUSED ? variable->places : NULL;
        while (oldest && oldest->next)
            oldest = oldest->next;
        if (!oldest && symbol->use != KL_SYMBOL_UNUSED)
            return KLI_FAIL(KL_ERROR_UNSUPPORTED, "libkl cannot find nvcc's '%s'", symbol->name);
        KLI_NEED(KLI_PUSH(&call->state->retired.arena, binary->symbols, oldest));
    }
    return KL_OK;
}

/* It stands for nvcc's code, and has nvcc's variables for a capture to read. */
static kl_status make_binary(const kli_call *call) {
    KLI_HOLD(&call->kernel->lock);
    kli_arena *arena = &call->state->retired.arena;
    kli_binary *binary = KLI_NEW(arena, kli_binary, 1);
    kli_function *function = KLI_NEW(arena, kli_function, 1);
    KLI_NEED(binary && function);
    function->handle = (kl_function)binary;
    binary->function = function;
    binary->flags = KLI_STAYS_LOADED;
    KLI_TRY(list_places(call, binary));
    call->state->default_variant->wrapper = binary;
    return KL_OK;
}

static kl_status use_original(kli_call *call) {
    KLI_TRY(call->state->default_variant->wrapper ? KL_OK : make_binary(call));
    call->binary = (kli_binary *)call->state->default_variant->wrapper;
    call->shape = (kl_shape){.grid = {1, 1, 1}};
    call->wrapping = (kli_wrapping){.code = 1, .launch = launch_original};
    return KL_OK;
}

static kl_status copy_settings(const kli_host_function *function,
                               const kl_cudart_attributes *attributes) {
    if (function->cache_config >= 0)
        KLI_TRY(kl_kernel_set_attribute(function->kernel, KL_ATTRIBUTE_CACHE_CONFIG,
                                        function->cache_config));
    return function->settings_version
               ? kl_kernel_set_attribute(function->kernel, KL_ATTRIBUTE_SHARED_MEMORY_CARVEOUT,
                                         attributes->carveout)
               : KL_OK;
}

/* A variant is compiled for the architecture that nvcc's code was, which may be an older one. */
KLI_COLD static kl_status describe_original(kli_host_function *function, kli_context_ref ref,
                                            original *made) {
    const kl_cudart *cudart = function->module->cudart;
    *made = (original){.context_id = ref.id, .settings_version = function->settings_version};
    bool had_error = cudart->peek_at_error();
    if (cudart->attributes(&made->attributes, function->host)) {
        if (!had_error)
            cudart->take_error();
        return KLI_FAIL(KL_ERROR_DRIVER, "the CUDA runtime cannot load it");
    }
    kli_context *context;
    KLI_TRY(kli_context_get(&ref, &context));
    if (made->attributes.ptx_version != context->device.attributes[KLI_COMPUTE_CAPABILITY])
        snprintf(made->architecture, sizeof made->architecture, "-arch=compute_%d",
                 made->attributes.ptx_version);
    made->is_given_up = made->attributes.needs_cluster || made->attributes.cluster[0];
    return copy_settings(function, &made->attributes);
}

static original *find_original(kli_host_function *function, const kli_context_ref *ref) {
    original *found = function->originals;
    while (found && found->context_id != ref->id)
        found = found->next;
    if (KLI_LIKELY(found && found->settings_version == function->settings_version))
        return found;
    original made;
    if (describe_original(function, *ref, &made) != KL_OK)
        return NULL;
    KLI_HOLD(&kli_registry_lock);
    /* Some programs set an attribute before each launch. */
    if (found && memcmp(&found->attributes, &made.attributes, sizeof made.attributes) == 0) {
        __atomic_store_n(&found->settings_version, made.settings_version, __ATOMIC_RELAXED);
        return found;
    }
    if (!(found = KLI_NEW(&kli_registry_arena, original, 1)))
        return NULL;
    memcpy(found, &made, sizeof made);
    found->options[0] = *found->architecture ? found->architecture : NULL;
    found->next = function->originals;
    function->originals = found;
    return found;
}

static bool has_driver(void) {
    static atomic_int answer;
    if (!answer)
        answer = kli_gpu_backend.count_devices(&(int){0}) == KL_OK ? 1 : -1;
    return answer > 0;
}

/* False where the runtime must decide: in a thread that has no context yet, and on a stream of
 * another context. The backend would need twice as many calls of the driver to tell. */
static bool find_current_context(kl_stream stream, kli_context_ref *ref) {
    kl_stream made = kli_is_default_stream(stream) ? NULL : stream;
    CUcontext context;
    CUcontext of_stream;
    unsigned long long id;
    if (kli_cu.CtxGetCurrent(&context) != CUDA_SUCCESS || !context ||
        kli_cu.CtxGetId(context, &id) != CUDA_SUCCESS ||
        (made && (kli_cu.StreamGetCtx(made, &of_stream) != CUDA_SUCCESS || of_stream != context)))
        return false;
    *ref = (kli_context_ref){&kli_gpu_backend, context, id, .stream = made};
    return true;
}

/* A variant may take a launch that nvcc's kernel would refuse. */
static bool would_run(const kl_cudart_launch *l, const kl_cudart_attributes *attributes) {
    uint64_t threads = (uint64_t)l->block.x * l->block.y * l->block.z;
    return threads && l->grid.x && l->grid.y && l->grid.z &&
           threads <= (uint64_t)attributes->max_threads &&
           (l->block.x | l->block.y | l->block.z) <= UINT16_MAX &&
           l->shared_memory <= (size_t)attributes->max_dynamic_shared_memory;
}

KLI_COLD static void note_failure(kli_host_function *function, original *own, kl_status status) {
    own->is_given_up |= status != KL_ERROR_CONFIG && status != KL_ERROR_SHAPE;
    /* The runtime will tell the program of its own mistakes. */
    bool may_be_programs = status == KL_ERROR_DRIVER || status == KL_ERROR_SHAPE;
    if (may_be_programs || !atomic_exchange(&function->has_warned, true))
        kli_log(may_be_programs ? KL_LOG_DEBUG : KL_LOG_WARNING, "nvcc's kernel runs, since %s",
                kl_last_error());
}

/* False if nothing was launched. */
static bool take(kli_host_function *function, outcome *result) {
    const kl_cudart_launch *l = result->launch;
    const kli_backend *gpu = &kli_gpu_backend;
    kl_stream stream = l->is_per_thread ? kl_per_thread_stream(l->stream) : l->stream;
    kli_context_ref ref;
    if (!has_driver() || !find_current_context(stream, &ref))
        return false;
    original *own = find_original(function, &ref);
    if (!own || own->is_given_up || !would_run(l, &own->attributes) ||
        ((function->has_constants || function->module->cudart->edits_graphs) &&
         gpu->graph_capture(stream)))
        return false;

    kl_dim3 block = {l->block.x, l->block.y, l->block.z};
    kl_dim3 threads = {block.x * l->grid.x, block.y * l->grid.y, block.z * l->grid.z};
    const void *args[KLI_MAX_PARAMETERS];
    args[0] = &threads;
    args[1] = &block;
    args[2] = &l->shared_memory;
    for (size_t i = ADDED_PARAMETERS; i < function->kernel->model.parameter_count; i++)
        args[i] = l->args[i - ADDED_PARAMETERS];
    kl_policy policy = {.stream = stream,
                        .location = KL_LOCATION_DEVICE,
                        .options = *own->options ? own->options : NULL};
    current = result;
    kl_status status =
        kli_launch_in(&(kli_request){function->kernel, &policy, stream, args, NULL, ref});
    current = NULL;
    if (!KLI_LIKELY(status == KL_OK || result->ran_original))
        note_failure(function, own, status);
    return status == KL_OK || result->ran_original;
}

int kl_intercept_launch(const kl_cudart_launch *launch) {
    kli_host_function *function = kli_find_function(launch->function);
    if (!function || function->module->is_off)
        return run_original(launch);
    uint64_t version = kli_settings_version;
    uint64_t looked_at = function->looked_at;
    if (!KLI_LIKELY(looked_at / 2 == version))
        function->looked_at = looked_at = 2 * version + kli_has_nothing_to_offer(function);
    if (looked_at % 2)
        return run_original(launch);
    if (!KLI_LIKELY(function->is_resolved))
        kli_resolve_function(function, use_original);
    outcome result = {.launch = launch};
    return function->kernel && take(function, &result) ? result.error : run_original(launch);
}
