#include "addons/background/order.h"

#include <stdlib.h>
#include <unistd.h>

#include "addons/auto/compile.h"
#include "addons/background/jobs.h"
#include "base/log.h"
#include "base/settings.h"
#include "compile/image.h"

static kl_status own_strings(kli_arena *arena, kli_strings *strings) {
    kli_strings given = *strings;
    *strings = (kli_strings){0};
    KLI_EACH (string, given) {
        const char *copy = kli_strdup(arena, *string);
        KLI_NEED(copy && KLI_PUSH(arena, *strings, copy));
    }
    return KL_OK;
}

static kl_status own_program(kli_arena *arena, kli_program *program) {
    kl_spec holder = {.sources = program->sources};
    KLI_TRY(kli_spec_copy(arena, &holder));
    program->sources = holder.sources;
    KLI_NEED(program->text = kli_strdup(arena, program->text));
    KLI_TRY(own_strings(arena, &program->options));
    KLI_TRY(own_strings(arena, &program->defines));
    KLI_TRY(own_strings(arena, &program->names));
    return own_strings(arena, &program->macros);
}

static kl_status own_variant(kli_arena *arena, kli_auto_variant *v) {
    kl_spec spec = v->model->spec;
    kli_model *model = KLI_NEW(arena, kli_model, 1);
    kli_launch_fields *fields = KLI_NEW(arena, kli_launch_fields, 1);
    const void **args = KLI_NEW(arena, const void *, v->model->parameter_count);
    KLI_NEED(model && fields && args);
    spec.sources = KL_LIST(kl_source, {"none", ""});
    KLI_TRY(kli_spec_copy(arena, &spec));
    KLI_TRY(kli_model_build(arena, &spec, &(kli_model_options){0}, model));
    KLI_TRY(kli_list_fields(arena, model, fields));
    for (size_t i = 0; i < model->parameter_count; i++) {
        void *copy = kli_alloc(arena, spec.parameters[i].size, 1);
        KLI_NEED(copy);
        args[i] = memcpy(copy, v->args[i], spec.parameters[i].size);
    }
    v->model = model;
    v->fields = fields;
    v->args = args;
    return KL_OK;
}

static kl_status fill(const kli_call *call, kli_job *job) {
    KLI_TRY(own_program(&job->input, &job->program));
    KLI_NEED(KLI_PUSH(&job->input, job->environment, "LC_ALL=C"));
    for (char **variable = environ; variable && *variable; variable++)
        KLI_NEED(KLI_PUSH(&job->input, job->environment, *variable));
    KLI_TRY(own_strings(&job->input, &job->environment));
    if (!call->wrapping.code)
        return KL_OK;
    job->state = call->state;
    job->binary_key = call->binary_key;
    job->ref = call->ref;
    KLI_NEED(job->variant = KLI_NEW(&job->input, kli_auto_variant, 1));
    KLI_TRY(kli_auto_variant_of(call, job->variant));
    return own_variant(&job->input, job->variant);
}

kl_status kli_order(const kli_call *call, const kli_backend *backend, const kli_program *program,
                    kli_hash key) {
    kli_job *job = malloc(sizeof *job);
    KLI_NEED(job);
    *job =
        (kli_job){.backend = backend, .device = *call->env.device, .program = *program, .key = key};
    if (fill(call, job) == KL_OK && kli_job_submit(job))
        return KLI_NOT_READY;
    kli_log(KL_LOG_DEBUG, "%s: it cannot be compiled in the background",
            call->kernel->model.spec.name);
    kli_job_destroy(job);
    return call->is_launch ? KL_OK : KLI_NOT_READY;
}

static kl_status read_result(kli_arena *arena, const kli_job *job, kli_image *image,
                             const char **log) {
    KLI_NEED(*log = kli_strdup(arena, job->log));
    const char *bytes = kli_strndup(arena, job->result.bytes, job->result.length);
    KLI_NEED(bytes && kli_image_decode(arena, bytes, job->result.length, job->key, image));
    image->module = job->module;
    image->function = job->function;
    return KL_OK;
}

kl_status kli_collect(kli_arena *arena, const kli_call *call, kli_hash key, kli_image *image,
                      const char **log) {
    kli_job *job = kli_setting(KLI_STRICT).is_on ? NULL : kli_job_take(call, key);
    if (!job)
        return KLI_NOT_READY;
    /* Launches remember that it was not there. */
    if (job->state)
        kli_generation++;
    /* The caller compiles what failed, since the cause may have been the other process's alone. */
    bool has_result = job->stage == KLI_FINISHED && job->status == KL_OK;
    kl_status status = has_result ? read_result(arena, job, image, log) : KLI_NOT_READY;
    kli_job_destroy(job);
    return status;
}
