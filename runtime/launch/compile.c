/* From a call to its image, through the disk cache. */
#include "base/log.h"
#include "base/settings.h"
#include "compile/cache.h"
#include "compile/headers.h"
#include "launch/kernel.h"

static kl_status append(kli_arena *arena, kli_strings *to, const kli_strings *from) {
    KLI_EACH (string, *from)
        KLI_NEED(KLI_PUSH(arena, *to, *string));
    return KL_OK;
}

static kl_status extend_code(kli_arena *arena, const kli_code *own, const kl_policy *policy,
                             kli_code *code) {
    *code = (kli_code){0};
    KLI_TRY(append(arena, &code->options, &own->options));
    KLI_TRY(append(arena, &code->defines, &own->defines));
    KLI_TRY(append(arena, &code->folders, &own->folders));
    KLI_TRY(kli_code_add_options(arena, code, policy->options));
    kli_sources sources = {.arena = arena,
                           .callback = policy->source_callback,
                           .user = policy->source_user,
                           .folders = code->folders,
                           .is_library = kli_is_library_header};
    KLI_TRY(kli_setting_list(arena, KLI_INCLUDE, &sources.folders));
    KLI_TRY(kli_sources_adopt(&sources, own->sources));
    kli_strings headers = {0};
    KLI_TRY(append(arena, &headers, &own->headers));
    for (const char *const *header = policy->headers; header && *header; header++)
        KLI_NEED(KLI_PUSH(arena, headers, *header));
    KLI_EACH (header, headers) {
        const char *include;
        KLI_TRY(kli_sources_add_header(&sources, ".", *header, &include));
        KLI_NEED(KLI_PUSH(arena, code->headers, include));
    }
    KLI_TRY(kli_sources_close(&sources));
    KLI_NEED(code->sources = kli_sources_list(&sources));
    return KL_OK;
}

kl_status kli_call_code(kli_arena *arena, const kli_call *call, kli_code *code) {
    *code = call->kernel->code;
    if (!kli_policy_changes_code(call->policy) && !kli_setting(KLI_INCLUDE).is_on)
        return KL_OK;
    return extend_code(arena, &call->kernel->code, call->policy, code);
}

static kl_status load_or_compile(kli_arena *arena, const kli_call *call, kli_image *image) {
    const kli_model *model = &call->kernel->model;
    kli_code code;
    kli_program program;
    kli_hash key;
    KLI_TRY(kli_call_code(arena, call, &code));
    KLI_TRY(kli_program_build(arena, model, &code, &call->env, &program));
    KLI_TRY(kli_cache_key(call->site.backend, call->env.device, &program, &key));
    if (kli_cache_load(arena, key, image) && image->lowered_names.count == program.names.count) {
        kli_log(KL_LOG_DEBUG, "%s: {%s} is in the cache", model->spec.name, call->variant->text);
        return KL_OK;
    }
    if (kli_setting(KLI_STRICT).is_on)
        return KLI_FAIL(KL_ERROR_STRICT,
                        "{%s} is %s in the cache, and KERNEL_LAUNCHER_STRICT forbids compiling it",
                        call->variant->text,
                        call->kernel->embedded.binary_count ? "neither embedded nor" : "not");
    const char *log;
    KLI_TRY(call->site.backend->compile(arena, &program, call->env.device, image, &log));
    kli_log(KL_LOG_DEBUG, "%s: compiled {%s} for sm_%d (%s)%s%s", model->spec.name,
            call->variant->text, (int)call->env.device->attributes[KLI_COMPUTE_CAPABILITY],
            call->env.device->name, *log ? "\n" : "", log);
    kli_cache_store(key, image);
    image->is_fresh = true;
    return KL_OK;
}

kl_status kli_compile(kli_arena *arena, const kli_call *call, kli_image *image) {
    const kl_kernel *kernel = call->kernel;
    if (kernel->given_image) {
        *image = *kernel->given_image;
        return KL_OK;
    }
    KLI_TRY(kli_embedded_image(arena, call, image));
    if (image->bytes) {
        kli_log(KL_LOG_DEBUG, "%s: {%s} is embedded", kernel->model.spec.name, call->variant->text);
        return KL_OK;
    }
    kl_status status = load_or_compile(arena, call, image);
    if (status == KL_ERROR_NO_COMPILER && kernel->embedded.binary_count &&
        !call->env.device->is_host)
        kli_set_error("this call's code is not embedded for sm_%d and CUDA %d, and %s",
                      (int)call->env.device->attributes[KLI_COMPUTE_CAPABILITY],
                      call->env.device->driver_version / 1000, kl_last_error());
    return status;
}
