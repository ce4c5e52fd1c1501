/* Making and freeing kernel objects. */
#include "launch/kernel.h"

#include <stdlib.h>

#include "base/settings.h"
#include "compile/headers.h"
#include "launch/policy.h"
#include "spec/copy.h"

KLI_COLD void kli_kernel_name_error(const kl_kernel *kernel) {
    kli_set_error("%s: %s", kernel->model.spec.name, kl_last_error());
}

kl_status kli_kernel_new(kli_arena arena, const kl_spec *spec, const kli_code *code,
                         kl_kernel **kernel) {
    kli_model model;
    kli_model_options options = {0};
    kl_status status = kli_model_build(&arena, spec, &options, &model);
    if (status != KL_OK && options.blame.text)
        kli_set_error("%s: in '%.200s': %s", spec->name, options.blame.text, kl_last_error());
    *kernel = status == KL_OK ? KLI_NEW(&arena, kl_kernel, 1) : NULL;
    if (!*kernel) {
        kli_arena_free(&arena);
        return status == KL_OK ? KLI_NO_MEMORY() : status;
    }
    **kernel = (kl_kernel){
        .model = model, .code = *code, .source_hash = "", .arena = arena, .settings_version = 1};
    pthread_mutex_init(&(*kernel)->lock, NULL);
    return KL_OK;
}

void kli_kernel_free(kl_kernel *kernel) {
    kli_reclaim(&kernel->retired, KLI_NO_THREAD);
    kli_reclaim(&kernel->evicted, KLI_NO_THREAD);
    for (kli_resident *resident = kernel->residents; resident; resident = resident->next)
        kli_resident_free(kernel, resident);
    pthread_mutex_destroy(&kernel->lock);
    kli_arena arena = kernel->arena;
    kli_arena_free(&arena);
}

static kl_status publish(kl_kernel *kernel, kl_kernel **out) {
    kl_status status = kli_registry_add(kernel);
    if (status != KL_OK)
        kli_kernel_free(kernel);
    *out = status == KL_OK ? kernel : NULL;
    return status;
}

static kl_status list_code(kli_arena *arena, const kl_spec *spec, kli_code *code) {
    code->sources = spec->sources;
    for (const char *const *header = spec->headers; header && *header; header++)
        KLI_NEED(KLI_PUSH(arena, code->headers, *header));
    return kli_code_add_options(arena, code, spec->options);
}

kl_status kli_kernel_adopt(const kl_spec *spec, kl_kernel **kernel) {
    kli_arena arena = {0};
    kli_code code = {0};
    kl_status status = list_code(&arena, spec, &code);
    if (status != KL_OK) {
        kli_arena_free(&arena);
        return status;
    }
    KLI_TRY(kli_kernel_new(arena, spec, &code, kernel));
    (*kernel)->has_parameters = true;
    return publish(*kernel, kernel);
}

static kl_status gather_code(kli_arena *arena, const kl_spec *spec, kli_code *code) {
    KLI_TRY(kli_code_add_options(arena, code, spec->options));
    kli_sources sources = {.arena = arena,
                           .in_memory = spec->sources,
                           .folders = code->folders,
                           .is_library = kli_is_library_header};
    KLI_TRY(kli_setting_list(arena, KLI_INCLUDE, &sources.folders));
    KLI_TRY(kli_sources_add(&sources, spec->sources[0].name, spec->sources[0].text));
    for (const char *const *header = spec->headers; header && *header; header++) {
        const char *include;
        KLI_TRY(kli_sources_add_header(&sources, ".", *header, &include));
        KLI_NEED(KLI_PUSH(arena, code->headers, include));
    }
    KLI_TRY(kli_sources_close(&sources));
    KLI_NEED(code->sources = kli_sources_list(&sources));
    return KL_OK;
}

static kl_status own_spec(kli_arena *arena, kl_spec *spec, kli_code *code, char **source_hash) {
    KLI_TRY(kli_spec_copy(arena, spec));
    KLI_TRY(gather_code(arena, spec, code));
    spec->sources = code->sources;
    KLI_NEED(*source_hash = kli_alloc(arena, KLI_HASH_TEXT_SIZE, 1));
    kli_hash_print(kli_sources_code_hash(code->sources), *source_hash);
    return KL_OK;
}

kl_status kli_kernel_create(const kl_spec *given, kli_origin origin, kl_kernel **kernel) {
    if (!kernel)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "kl_kernel_create has nowhere to store the kernel");
    *kernel = NULL;
    kl_spec spec;
    KLI_TRY(kli_read_struct("kl_spec", given, KLI_SIZE_THROUGH(kl_spec, rtol), &spec, sizeof spec));
    if (!spec.name || !spec.sources || !spec.sources[0].name)
        return KLI_FAIL(KL_ERROR_SPEC, "a kl_spec needs a name and a source");
    kli_arena arena = {0};
    kli_code code = {0};
    char *source_hash = NULL;
    kl_status status = own_spec(&arena, &spec, &code, &source_hash);
    if (status != KL_OK) {
        kli_set_error("%s: %s", given->name, kl_last_error());
        kli_arena_free(&arena);
        return status;
    }
    kl_kernel *made;
    KLI_TRY(kli_kernel_new(arena, &spec, &code, &made));
    made->origin = origin;
    made->has_parameters = spec.parameters != NULL;
    made->source_hash = source_hash;
    return publish(made, kernel);
}

kl_status kl_kernel_create(const kl_spec *spec, kl_kernel **kernel) {
    return kli_kernel_create(spec, KLI_CREATED, kernel);
}

kl_status kl_kernel_wrap(kl_function function, kl_kernel **kernel) {
    if (!function || !kernel)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "kl_kernel_wrap is given NULL");
    kl_spec spec = {.size = sizeof spec, .name = "wrapped function"};
    KLI_TRY(kli_kernel_new((kli_arena){0}, &spec, &(kli_code){0}, kernel));
    (*kernel)->origin = KLI_WRAPPED;
    (*kernel)->wrapped = function;
    return publish(*kernel, kernel);
}

void kl_kernel_destroy(kl_kernel *kernel) {
    if (!kernel || kernel->origin == KLI_GENERATED)
        return;
    /* Before the slot is free, or its next kernel could match plans of this one. */
    kli_generation++;
    kli_registry_remove(kernel);
    kli_site site;
    kli_context *here = NULL;
    if (kernel->residents && kli_gpu_current_site(&site))
        kli_context_get(&site, &here);
    kli_kernel_free(kernel);
    if (here)
        kli_context_sweep(here);
}

const kl_spec *kl_kernel_spec(const kl_kernel *kernel) {
    return kernel ? &kernel->model.spec : NULL;
}

const kl_parameter *kl_kernel_parameters(const kl_kernel *kernel, size_t *count) {
    if (count)
        *count = kernel ? kernel->model.parameter_count : 0;
    return kernel ? kernel->model.spec.parameters : NULL;
}
