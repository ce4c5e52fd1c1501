#include "launch/create.h"

#include "base/settings.h"
#include "compile/fingerprint.h"
#include "launch/addons.h"

static pthread_mutex_t slots_lock = PTHREAD_MUTEX_INITIALIZER;
static kli_arena slots_arena;
static KLI_LIST(kl_kernel *) slots;

static kl_status take_slot(kl_kernel *kernel) {
    KLI_HOLD(&slots_lock);
    while (kernel->slot < slots.count && slots.items[kernel->slot])
        kernel->slot++;
    KLI_NEED(kernel->slot < slots.count || KLI_PUSH(&slots_arena, slots, NULL));
    slots.items[kernel->slot] = kernel;
    return KL_OK;
}

static void leave_slot(const kl_kernel *kernel) {
    /* Before the slot is free, or its next kernel could match plans of this one. */
    kli_generation++;
    KLI_HOLD(&slots_lock);
    slots.items[kernel->slot] = NULL;
}

size_t kli_list_created(const char *name, kl_kernel **kernels, size_t count, size_t capacity) {
    KLI_HOLD(&slots_lock);
    KLI_EACH (kernel, slots)
        if (*kernel && (*kernel)->origin == KLI_CREATED &&
            (!name || kli_equal((*kernel)->model.spec.name, name)) && count++ < capacity)
            kernels[count - 1] = *kernel;
    return count;
}

/* `draft` has all but the model. On success the kernel has taken over the arena. */
static kl_status finish(kli_arena *arena, const kl_spec *spec, const kl_kernel *draft,
                        kl_kernel **out) {
    kl_kernel *kernel = KLI_NEW(arena, kl_kernel, 1);
    KLI_NEED(kernel);
    memcpy(kernel, draft, sizeof *draft);
    kli_model_options options = {0};
    kl_status status = kli_model_build(arena, spec, &options, &kernel->model);
    if (status == KL_OK && KLI_ADDON(read_spec, NULL))
        status = KLI_ADDON(read_spec, NULL)->read_spec(arena, &kernel->model, &options.blame);
    if (status != KL_OK && options.blame.text)
        kli_set_error("%s: in '%.200s': %s", spec->name, options.blame.text, kl_last_error());
    KLI_TRY(status);
    if (kernel->origin == KLI_CREATED && *kernel->source_hash)
        kli_print_fingerprint(&kernel->model, &kernel->code, kernel->fingerprint);
    kernel->fields = &kernel->model.fields;
    kernel->arena = *arena;
    kernel->settings_version = 1;
    pthread_mutex_init(&kernel->lock, NULL);
    KLI_TRY(take_slot(kernel));
    *arena = (kli_arena){0};
    *out = kernel;
    return KL_OK;
}

kl_status kli_kernel_adopt(const kl_spec *spec, kl_kernel **kernel) {
    KLI_SCRATCH(arena);
    kl_kernel draft = {
        .code.sources = spec->sources, .origin = KLI_CREATED, .has_parameters = true};
    KLI_TRY(kli_code_add(&arena, &draft.code, spec->headers, spec->options));
    return finish(&arena, spec, &draft, kernel);
}

static kl_status own_spec(kli_arena *arena, kl_spec *spec, kl_kernel *draft) {
    KLI_TRY(kli_spec_copy(arena, spec));
    draft->code.sources = spec->sources;
    KLI_TRY(kli_code_add(arena, &draft->code, spec->headers, spec->options));
    KLI_TRY(kli_code_complete(arena, &draft->code));
    spec->sources = draft->code.sources;
    kli_hash_print(kli_sources_code_hash(spec->sources, false), draft->source_hash);
    return KL_OK;
}

kl_status kli_kernel_create(const kl_spec *spec, kli_origin origin, kl_kernel **kernel) {
    if (kernel)
        *kernel = NULL;
    if (!kernel || !spec)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "kl_kernel_create is given NULL");
    if (!spec->name || !spec->sources || !spec->sources[0].name)
        return KLI_FAIL(KL_ERROR_SPEC, "a kl_spec needs a name and a source");
    KLI_SCRATCH(arena);
    kl_spec copy = *spec;
    kl_kernel draft = {.origin = origin, .has_parameters = spec->parameters != NULL};
    kl_status status = own_spec(&arena, &copy, &draft);
    return status == KL_OK ? finish(&arena, &copy, &draft, kernel)
                           : KLI_FAIL(status, "%s: %s", spec->name, kl_last_error());
}

kl_status kl_kernel_create(const kl_spec *spec, kl_kernel **kernel) {
    return kli_kernel_create(spec, KLI_CREATED, kernel);
}

kl_status kl_kernel_wrap(kl_function function, kl_kernel **kernel) {
    if (!function || !kernel)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "kl_kernel_wrap is given NULL");
    *kernel = NULL;
    KLI_SCRATCH(arena);
    kl_kernel draft = {.origin = KLI_WRAPPED, .wrapped = function};
    return finish(&arena, &(kl_spec){.name = "wrapped function"}, &draft, kernel);
}

void kl_kernel_destroy(kl_kernel *kernel) {
    if (!kernel || kernel->origin == KLI_GENERATED)
        return;
    leave_slot(kernel);
    kli_reclaim(&kernel->retired, UINT64_MAX);
    for (kli_state *state; (state = kernel->states);) {
        kli_context *context = state->context;
        bool is_here = context->id == context->ref.backend->current_id();
        kernel->states = state->next;
        kli_state_destroy(&state->retired);
        if (is_here)
            kli_context_sweep(context);
    }
    pthread_mutex_destroy(&kernel->lock);
    kli_arena_free(&kernel->arena);
}

const kl_spec *kl_kernel_spec(const kl_kernel *kernel) {
    return kernel ? &kernel->model.spec : NULL;
}

const kl_parameter *kl_kernel_parameters(const kl_kernel *kernel, size_t *count) {
    if (count)
        *count = kernel ? kernel->model.parameter_count : 0;
    return kernel ? kernel->model.spec.parameters : NULL;
}
