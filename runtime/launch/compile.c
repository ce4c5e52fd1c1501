#include "launch/compile.h"

#include "base/log.h"
#include "base/settings.h"
#include "compile/cache.h"
#include "launch/addons.h"
#include "launch/embedded.h"

static kl_status compile(kli_arena *arena, const kli_call *call, const kli_backend *backend,
                         const kli_program *program, kli_hash key, kli_image *image,
                         const char **log) {
    if (kli_setting(KLI_STRICT).is_on)
        return KLI_FAIL(KL_ERROR_STRICT,
                        "{%s} is %s in the cache, and KERNEL_LAUNCHER_STRICT forbids compiling it",
                        call->variant->text,
                        kli_embedded_applies(call) ? "neither embedded nor" : "not");
    if (call->on_miss == KLI_GIVE_UP)
        return KLI_NOT_READY;
    if (call->on_miss == KLI_ORDER)
        KLI_TRY(KLI_ADDON(order, NULL)->order(call, backend, program, key));
    KLI_TRY(call->wrapping.code
                ? KLI_ADDON(wrap, NULL)->compile_wrapped(arena, call, backend, program, image, log)
                : backend->compile(arena, program, call->env.device, image, log));
    kli_cache_store(key, image);
    return KL_OK;
}

static kl_status load_or_compile(kli_arena *arena, const kli_call *call, const kli_code *code,
                                 kli_image *image) {
    const kli_model *model = &call->kernel->model;
    kli_program program;
    kli_hash compiler;
    KLI_TRY(kli_program_build(arena, model, code, &call->env, &program));
    const kli_backend *backend = call->ref.backend;
    if (backend->loads_cubins && kli_strings_have(&code->options, KLI_NVCC_OPTION)) {
        if (!KLI_ADDON(nvcc, "compiling with nvcc"))
            return KL_ERROR_NO_COMPILER;
        backend = KLI_ADDON(nvcc, NULL)->nvcc;
    } else if (backend->loads_cubins && KLI_ADDON(side_by_side, NULL)) {
        backend = KLI_ADDON(side_by_side, NULL)->side_by_side;
    }
    KLI_TRY(backend->identify_compiler(call->env.device, &compiler));
    kli_hash key = kli_cache_key(&program, compiler);
    key.low += call->wrapping.code;
    /* A pin's variant was never verified, so no record may find it in the cache. */
    key.high += call->wrapping.code && !call->record;
    const kli_addon *background = KLI_ADDON(collect, NULL);
    const char *log;
    kl_status status = background && call->on_miss != KLI_ORDER
                           ? background->collect(arena, call, key, image, &log)
                           : KLI_NOT_READY;
    if (status == KLI_NOT_READY && kli_cache_load(arena, key, image) &&
        image->lowered_names.count >= program.names.count) {
        kli_log(KL_LOG_DEBUG, "%s: {%s} is in the cache", model->spec.name, call->variant->text);
        return KL_OK;
    }
    KLI_TRY(status == KLI_NOT_READY ? compile(arena, call, backend, &program, key, image, &log)
                                    : status);
    kli_log(KL_LOG_DEBUG, "%s: compiled {%s} for sm_%d (%s)%s%s", model->spec.name,
            call->variant->text, (int)call->env.device->attributes[KLI_COMPUTE_CAPABILITY],
            call->env.device->name, *log ? "\n" : "", log);
    image->is_fresh = true;
    return KL_OK;
}

kl_status kli_compile(kli_arena *arena, const kli_call *call, kli_image *image) {
    const kl_kernel *kernel = call->kernel;
    if (kernel->given_image && (call->wrapping.code || !call->variant->automatic)) {
        *image = *kernel->given_image;
        return KL_OK;
    }
    kli_code code = kernel->code;
    KLI_TRY(kli_code_extend(arena, &code, call->policy));
    KLI_TRY(kli_embedded_image(arena, call, true, image));
    /* KERNEL_LAUNCHER_INCLUDE may supply a header that the binary was compiled without. */
    if (image->bytes && !code.has_more_files) {
        kli_log(KL_LOG_DEBUG, "%s: {%s} is embedded", kernel->model.spec.name, call->variant->text);
        return KL_OK;
    }
    kl_status status = load_or_compile(arena, call, &code, image);
    if (status != KL_ERROR_NO_COMPILER || call->was_refused)
        return status;
    KLI_TRY(kli_embedded_image(arena, call, false, image));
    if (image->bytes && !code.has_more_files)
        return KL_OK;
    if (kernel->embedded.binary_count && call->ref.backend->loads_cubins)
        kli_set_error("this call's code is not embedded for sm_%d and CUDA %d, and %s",
                      (int)call->env.device->attributes[KLI_COMPUTE_CAPABILITY],
                      call->env.device->driver_version / 1000, kl_last_error());
    return status;
}
