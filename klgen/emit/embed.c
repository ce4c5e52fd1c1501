#include "klgen/emit/embed.h"

#include <inttypes.h>
#include <stdlib.h>

#include "compile/nvrtc.h"
#include "klgen/emit/compile_errors.h"
#include "klgen/emit/wisdom.h"
#include "klgen/emit/wrapped.h"
#include "klgen/spec/build.h"
#include "klgen/toolkit.h"
#include "spec/config.h"
#include "wisdom/ranking.h"

/* One kernel on one kind of device. */
typedef struct target {
    const kernel *kernel;
    const void *const *args;
    const char *architecture;
    kli_device device;
    table *seen;
    bool is_ptx, is_optional;
    bool is_unasked; /* by --arch, so that it must only save time, and change nothing else */
} target;

static kli_wisdom usable_wisdom(const settings *s, const kernel *k) {
    kli_wisdom kept = empty_wisdom(k);
    if (!s->wisdom.count || !may_be_tuned(k))
        return kept;
    kli_wisdom all = read_wisdom(s, k);
    kept.files = all.files;
    size_t flawed = 0;
    EACH (record, all.records) {
        if (kli_is_of_other_code(&all, record))
            continue;
        if (record->config)
            PUSH(kept.records, *record);
        else if (flawed++ == 0)
            report((place){.file = record->file, .line = (size_t)record->line}, "warning",
                   "records outside the spec's space are not embedded; in this one, %s",
                   record->flaw);
    }
    warn_of_stale(k, &all);
    /* One is kept, so that libkl too says why the kernel is not tuned, or fails if it is strict. */
    EACH (record, all.records) {
        if (!kli_is_stale(&all, record) || has_record_at(&kept, record->location, false))
            continue;
        kli_value *defaults = NEW(kli_value, k->model.tunables.count + 1);
        kli_config_default(&k->model, defaults);
        PUSH(kept.records, *record);
        LAST(kept.records).config = defaults;
    }
    return kept;
}

static kl_status describe(const target *t, const kli_value *config, planned_binary *binary) {
    const kli_model *model = &t->kernel->model;
    int64_t problem[3] = {1, 1, 1};
    kli_env env = {.config = config, .device = &t->device, .args = t->args, .problem = problem};
    EACH (baked, model->baked)
        if ((*baked)->reads & KLI_READS_PROBLEM)
            KLI_TRY(kli_model_problem(model, &env, problem));
    KLI_TRY(kli_hash_values(&model->unbaked, &env, &binary->code));
    return kli_hash_values(&model->baked, &env, &binary->baked);
}

static void warn_left_out(const kernel *k, const planned_binary *binary, const char *cause) {
    const char *own = kli_config_text(&heap, &k->model, binary->record->config);
    const char *automatic = binary->record->automatic ? binary->record->automatic : "";
    report((place){.file = binary->record->file, .line = (size_t)binary->record->line}, "warning",
           "{%s%s%s} of '%s' is not embedded for sm_%s: %s", own, *own && *automatic ? ", " : "",
           automatic, k->name, binary->architecture, cause);
}

static void plan_code(const target *t, const kli_record *record, bool wraps) {
    const kernel *k = t->kernel;
    if (t->is_unasked && !record && k->unit->settings->intercepts)
        return;
    kli_value defaults[KLI_MAX_TUNABLES];
    kli_config_default(&k->model, defaults);
    const kli_value *config = record ? record->config : defaults;
    planned_binary binary = {.architecture = t->architecture,
                             .record = record,
                             .is_ptx = t->is_ptx,
                             .is_optional = t->is_optional,
                             .is_unasked = t->is_unasked};
    kli_auto_variant variant = {0};
    if (describe(t, config, &binary) != KL_OK ||
        (wraps && settle_variant(k, record, &t->device, t->args, &variant) != KL_OK)) {
        if (record)
            warn_left_out(k, &binary, kl_last_error());
        else if (!t->is_unasked)
            FATAL(k->at, "%s", kl_last_error());
        return;
    }
    binary.baked.low += variant.code;
    const char *key =
        FORMAT("%s %" PRIx64 " %" PRIx64, t->architecture, binary.code.low, binary.baked.low);
    if (table_get(t->seen, key))
        return;
    *table_at(t->seen, key, strlen(key)) = (void *)key;
    kernel on_device = *k;
    on_device.device = t->device;
    kli_program program = build_program(&on_device, &k->model, config, t->args);
    if (wraps && wrap_program(&variant, &t->device, &program) != KL_OK) {
        warn_left_out(k, &binary, kl_last_error());
        return;
    }
    binary.job =
        compile_job_for(k, program, t->architecture,
                        wraps ? kli_auto_added_parameters(&variant.config, variant.fields) : 0);
    binary.order = k->embedding->binaries.count;
    PUSH(k->embedding->binaries, binary);
}

/* A launch that a wrapper cannot take runs the same configuration as it is written. */
static void plan_binary(const target *t, const kli_record *record) {
    plan_code(t, record, false);
    if (record && record->automatic)
        plan_code(t, record, true);
}

static void plan_device(target t, const char *name, int capability) {
    const kernel *k = t.kernel;
    const char *key = FORMAT("device %s %d %s", t.architecture, capability, name);
    if (table_get(t.seen, key))
        return;
    *table_at(t.seen, key, strlen(key)) = (void *)key;
    t.device = typical_device(name, capability);
    plan_binary(&t, NULL);

    /* That a record suits only another device is no cause for the ranking's warning. */
    kli_wisdom wisdom = empty_wisdom(k);
    EACH (record, k->embedding->wisdom.records)
        if (kli_record_check(&wisdom, record, &t.device, &(const kli_expr *){NULL}) == KL_OK)
            PUSH(wisdom.records, *record);
    kli_ranking ranking;
    require(k->at, kli_ranking_build(&wisdom, &t.device, &ranking));
    for (size_t i = 0; i < ranking.count; i++)
        if (kli_ranking_can_select(&ranking, &k->model, i))
            plan_binary(&t, ranking.candidates[i].record);
}

static bool serves_best(const target *t, int capability) {
    const kernel *k = t->kernel;
    const char *architecture = t->architecture;
    if (t->is_unasked)
        return capability == (int)strtol(architecture, NULL, 10);
    if (t->is_ptx)
        return t->is_optional ==
               (capability < (int)strtol(k->unit->settings->architectures.items[0], NULL, 10));
    int fit = architecture_fit(architecture, capability);
    EACH (other, k->unit->settings->architectures)
        if (architecture_fit(compiled_architecture(k, *other), capability) > fit)
            return false;
    return fit > 0;
}

/* An architecture serves a device that the wisdom does not know, and those it knows that run it. */
static void plan_architecture(target t) {
    int own = (int)strtol(t.architecture, NULL, 10);
    plan_device(t, "an unnamed device", own);
    EACH (record, t.kernel->embedding->wisdom.records) {
        int capability = record->capability ? record->capability : own;
        if (kli_equal(record->location, "device") && serves_best(&t, capability))
            plan_device(t, record->device_name, capability);
    }
}

/* These differ among the devices of one compute capability. */
static void warn_about_models(const kernel *k, const kli_expr *expr) {
    if (expr->op == KLI_OP_DEVICE &&
        (expr->index == KLI_MULTIPROCESSOR_COUNT || expr->index == KLI_L2_CACHE_SIZE))
        report(k->at, "warning",
               "'%s' compiles in %s, so its embedded binaries suit only some devices", k->name,
               kli_device_names[expr->index][0]);
    for (size_t i = 0; i < expr->operand_count; i++)
        warn_about_models(k, expr->operands[i]);
}

static void plan_kernel(const kernel *k) {
    const settings *s = k->unit->settings;
    table seen = {0};
    target t = {.kernel = k, .seen = &seen};
    const char *missing = example_for(k, &k->model.baked, &t.args);
    if (missing) {
        report(k->at, s->embeds_binaries ? "warning" : "note",
               "'%s' is not compiled now: it bakes in '%s', which has no 'example'",
               k->family ? k->family : k->name, missing);
        return;
    }
    /* The program must run without nvcc. Older devices get what nvcc compiles for by default. */
    if (!s->embeds_binaries && k->compiler == WITH_NVCC) {
        t.architecture = compiled_architecture(k, s->architectures.items[0]);
        t.is_ptx = true;
        plan_architecture(t);
        t.architecture = toolkit_version() < 13000 ? "60" : "75";
        t.is_optional = true;
        if (!architecture_option(&k->code.options) && !s->intercepts)
            plan_architecture(t);
        return;
    }
    if (!s->embeds_binaries) {
        t.architecture = compiled_architecture(k, s->architectures.items[0]);
        t.device = k->device;
        plan_binary(&t, NULL);
        return;
    }
    EACH (macro, k->model.macros)
        warn_about_models(k, macro->value);
    EACH (argument, k->model.template_args)
        warn_about_models(k, *argument);
    EACH (architecture, s->architectures) {
        t.architecture = compiled_architecture(k, *architecture);
        if (!architecture_fit(t.architecture, (int)strtol(*architecture, NULL, 10)))
            report(k->at, "warning",
                   "the options of '%s' compile it for sm_%s, so it cannot run on sm_%s", k->name,
                   t.architecture, *architecture);
        plan_architecture(t);
    }
}

static bool has_compiler_for(const kernel *k, const char *architecture) {
    const kli_toolkit *toolkit;
    return k->compiler == WITH_NVCC ||
           (kli_toolkit_find(KLI_FOR_CUBINS, architecture, KLI_ANY_CUDA, &toolkit) == KL_OK &&
            kli_nvrtc_check(toolkit, architecture) == KL_OK);
}

static void plan_for_build(const kernel *k) {
    table seen = {0};
    target t = {.kernel = k, .seen = &seen, .is_optional = true, .is_unasked = true};
    if (example_for(k, &k->model.baked, &t.args))
        return;
    EACH (architecture, k->unit->settings->build_architectures) {
        t.architecture = compiled_architecture(k, *architecture);
        if (has_compiler_for(k, t.architecture))
            plan_architecture(t);
    }
}

static const kli_image *image_of(const planned_binary *binary) {
    kli_image *image = memcpy(NEW(kli_image, 1), &binary->job->image, sizeof *image);
    if (binary->is_ptx) {
        image->bytes = binary->job->ptx;
        image->size = strlen(binary->job->ptx) + 1;
    }
    return image;
}

/* False if a default has failed. */
static bool take_images(const kernel *k) {
    bool passed = true;
    EACH (binary, k->embedding->binaries) {
        const compile_job *job = binary->job;
        if (job->status != KL_OK && binary->is_optional)
            continue;
        if (binary->is_unasked) {
            binary->image = is_cubin(&job->image) ? image_of(binary) : NULL;
        } else if (job->status != KL_OK && binary->record) {
            warn_left_out(k, binary, job->message);
        } else if (!binary->record && k->unit->settings->intercepts) {
            k->embedding->original = k->embedding->original ? k->embedding->original : job;
        } else if (job->status != KL_OK) {
            report_compile_errors(k, job);
            passed = false;
        } else if (k->unit->settings->embeds_binaries || binary->is_ptx) {
            binary->image = image_of(binary);
            if (!is_cubin(&job->image))
                report(k->at, "warning",
                       "NVRTC gives no cubin of '%s' for sm_%s; its PTX is embedded, for the "
                       "driver to compile",
                       k->name, binary->architecture);
        }
    }
    if (passed)
        explain_compiler(k);
    return passed;
}

void embed(const settings *s, const units *all) {
    if (compiles(s))
        choose_compilers(all, NULL);
    EACH (u, *all) {
        EACH (k, (*u)->kernels) {
            (*k)->embedding = NEW(embedding, 1);
            (*k)->embedding->wisdom = usable_wisdom(s, *k);
            if (compiles(s) || (*k)->compiler == WITH_NVCC)
                plan_kernel(*k);
            if (compiles(s) && !s->embeds_binaries)
                plan_for_build(*k);
        }
    }
    run_compile_jobs();
    bool passed = true;
    EACH (u, *all)
        EACH (k, (*u)->kernels)
            passed &= take_images(*k);
    if (!passed)
        fail();
}
