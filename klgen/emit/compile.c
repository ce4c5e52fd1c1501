#include "klgen/emit/compile.h"

#include <elf.h>
#include <pthread.h>
#include <stdlib.h>

#include "addons/auto/code/variant.h"
#include "addons/common/side_by_side.h"
#include "addons/common/threads.h"
#include "addons/nvcc/nvcc.h"
#include "klgen/emit/compile_errors.h"
#include "klgen/emit/trim.h"
#include "klgen/resolve/code.h"
#include "klgen/spec/build.h"
#include "klgen/toolkit.h"
#include "spec/config.h"

static pthread_t loader;
static bool is_loading;

static void *load(void *toolkit) {
    kli_nvrtc_check(toolkit, "90");
    return NULL;
}

void await_compiler(void) {
    if (is_loading)
        pthread_join(loader, NULL);
    is_loading = false;
}

void preload_compiler(const settings *s) {
    const kli_toolkit *toolkit = toolkit_for(s->architectures.items[0]);
    is_loading = pthread_create(&loader, NULL, load, (void *)toolkit) == 0;
}

const char *compiled_architecture(const kernel *k, const char *asked) {
    const char *option = architecture_option(&k->code.options);
    return option && kli_starts_with(option, "sm_") ? option + 3 : asked;
}

typedef LIST(compile_job *) compile_jobs;

static compile_jobs waiting;

static kli_hash hash_of(const kli_program *program, const char *architecture) {
    kli_hash hash = kli_program_hash(program);
    kli_hash_add_string(&hash, architecture);
    return hash;
}

static void **slot_for(table *t, kli_hash hash) {
    return table_at(t, copy_of((const char *)&hash, sizeof hash), sizeof hash);
}

const compile_job *compile_job_for(const kernel *k, kli_program program, const char *architecture,
                                   size_t added_parameters) {
    static table known;
    if (k->compiler == WITH_NVCC && !added_parameters)
        program.sources = k->as_written;
    kli_hash hash = hash_of(&program, architecture);
    /* The job checks its result against the launcher's arguments. */
    for (size_t i = k->model.first_argument; i < k->model.parameter_count; i++)
        kli_hash_add_number(&hash, k->model.spec.parameters[i].size);
    compile_job **job = (compile_job **)slot_for(&known, hash);
    if (!*job) {
        *(*job = NEW(compile_job, 1)) = (compile_job){
            k, architecture, k->compiler == WITH_NVCC ? NULL : toolkit_for(architecture),
            .program = program, .added_parameters = added_parameters};
        PUSH(waiting, *job);
    }
    return *job;
}

const compile_job *compile_example(const kernel *k, const kli_value *config,
                                   const char *architecture, const char *option) {
    const void *const *args;
    const char *missing = example_for(k, &k->model.baked, &args);
    if (missing) {
        report(k->at, k->unit->settings->embeds_binaries ? "warning" : "note",
               "'%s' is not compiled now: it bakes in '%s', which has no 'example'",
               k->family ? k->family : k->name, missing);
        return NULL;
    }
    kernel for_device = *k;
    for_device.device = typical_device("", (int)strtol(architecture, NULL, 10));
    kli_program program = build_program(&for_device, &k->model, config, args);
    program.options.capacity = 0;
    if (option)
        PUSH(program.options, option);
    return compile_job_for(k, program, architecture, 0);
}

static void finish(compile_job *job, kl_status status, const char *log) {
    kli_auto_hide_parameters(job->added_parameters, &job->image);
    job->status = status == KL_OK ? kli_image_check(&job->kernel->model, &job->image) : status;
    job->log = log;
    job->message = must(kli_strdup(&job->arena, kl_last_error()));
}

static void run_nvrtc(compile_job *job) {
    KLI_SCRATCH(scratch);
    kli_image image = {0};
    const char *log;
    kl_status status = kli_compile_side_by_side(&scratch, job->toolkit, &job->program,
                                                job->architecture, &image, &log);
    job->image.bytes = must(kli_strndup(&job->arena, image.bytes ? image.bytes : "", image.size));
    job->image.size = image.size;
    EACH (name, image.lowered_names)
        if (!KLI_PUSH(&job->arena, job->image.lowered_names, must(kli_strdup(&job->arena, *name))))
            out_of_memory();
    job->image.parameter_sizes = image.parameter_sizes;
    job->cuda_major = job->toolkit->major;
    const settings *s = job->kernel->unit->settings;
    if (status == KL_OK && (s->embeds_binaries || s->build_architectures.count))
        trim_image(job, image.ptx);
    finish(job, status, must(kli_strdup(&job->arena, log ? log : "")));
}

static void run_nvcc(compile_job *first) {
    kli_program all = first->program;
    all.names = (kli_strings){0};
    for (const compile_job *job = first; job; job = job->next_in_run)
        EACH (name, job->program.names)
            if (!KLI_PUSH(&first->arena, all.names, *name))
                out_of_memory();
    kli_nvcc_output output;
    kl_status status = kli_nvcc_compile(&first->arena, &all, first->architecture, &output);
    const char **lowered = output.image.lowered_names.items;
    for (compile_job *job = first; job; job = job->next_in_run) {
        job->image = (kli_image){.bytes = output.image.bytes, .size = output.image.size};
        job->ptx = output.ptx;
        job->cuda_major = output.cuda_major;
        for (size_t i = 0; status == KL_OK && i < job->program.names.count; i++)
            if (!KLI_PUSH(&job->arena, job->image.lowered_names, *lowered++))
                out_of_memory();
        finish(job, status == KL_OK ? kli_ptx_read(&job->arena, output.ptx, &job->image) : status,
               output.log);
    }
}

static void run_job(size_t index, void *jobs) {
    compile_job *job = ((compile_jobs *)jobs)->items[index];
    (job->toolkit ? run_nvrtc : run_nvcc)(job);
}

void run_compile_jobs(void) {
    await_compiler();
    compile_jobs runs = {0};
    table by_text = {0};
    EACH (job, waiting) {
        kli_program text = (*job)->program;
        text.names = (kli_strings){0};
        compile_job **last =
            (*job)->toolkit
                ? NULL
                : (compile_job **)slot_for(&by_text, hash_of(&text, (*job)->architecture));
        if (last && *last)
            (*last)->next_in_run = *job;
        else
            PUSH(runs, *job);
        if (last)
            *last = *job;
        else
            require((place){0}, kli_nvrtc_check((*job)->toolkit, (*job)->architecture));
    }
    waiting.count = 0;
    kli_for_each_in_parallel(runs.count, run_job, &runs);
}

void choose_compilers(const units *all, const char *option) {
    typedef struct trial {
        kernel *k;
        const compile_job *job;
    } trial;
    LIST(trial) trials = {0};
    EACH (u, *all) {
        EACH (k, (*u)->kernels) {
            kli_value config[KLI_MAX_TUNABLES];
            kli_config_default(&(*k)->model, config);
            EACH (architecture, (*u)->settings->architectures)
                if ((*k)->compiler == EITHER_COMPILER)
                    PUSH(trials,
                         (trial){*k, compile_example(*k, config,
                                                     compiled_architecture(*k, *architecture),
                                                     option)});
        }
    }
    run_compile_jobs();
    EACH (t, trials) {
        if (!t->job || t->job->status == KL_OK || t->k->compiler != EITHER_COMPILER)
            continue;
        const char *path;
        if (kli_nvcc_find(&heap, &path, &(kli_hash){0}) != KL_OK) {
            const char *absence = FORMAT("%s", kl_last_error());
            report_compile_errors(t->k, t->job);
            report(t->k->at, "note", "if nvcc compiles '%s', it needs nvcc; but %s", t->k->name,
                   absence);
            fail();
        }
        compile_error error = first_error(t->k, t->job);
        hand_to_nvcc(t->k, error.at, FORMAT("NVRTC says: %s", error.message));
    }
}

bool is_cubin(const kli_image *image) {
    return memcmp(image->bytes, ELFMAG, SELFMAG) == 0;
}
