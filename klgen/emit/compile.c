#include "klgen/emit/compile.h"

#include <elf.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/threads.h"
#include "compile/nvrtc.h"
#include "klgen/spec/build.h"
#include "klgen/toolkit.h"

enum {
    MOST_ERRORS = 10
};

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

bool add_compile_job(compile_jobs *jobs, const kernel *k, const kli_value *config,
                     const char *architecture) {
    const void *const *args;
    const char *missing = example_for(k, &k->model.baked, &args);
    if (missing) {
        report(k->at, "note", "'%s' is not compiled now: it bakes in '%s', which has no 'example'",
               k->name, missing);
        return false;
    }
    kernel for_device = *k;
    for_device.device = typical_device("", (int)strtol(architecture, NULL, 10));
    compile_job job = {.kernel = k,
                       .architecture = architecture,
                       .program = build_program(&for_device, &k->model, config, args)};
    PUSH(*jobs, job);
    return true;
}

static void keep_image(compile_job *job, const kli_image *image) {
    job->image.bytes = must(kli_strndup(&job->arena, image->bytes, image->size));
    job->image.size = image->size;
    EACH (name, image->lowered_names)
        if (!KLI_PUSH(&job->arena, job->image.lowered_names, must(kli_strdup(&job->arena, *name))))
            out_of_memory();
}

static void run_job(size_t index, void *jobs) {
    compile_job *job = &((compile_jobs *)jobs)->items[index];
    KLI_SCRATCH(scratch);
    kli_image image;
    const char *log;
    job->status =
        kli_nvrtc_compile(&scratch, job->toolkit, &job->program, job->architecture, &image, &log);
    if (job->status == KL_OK)
        job->status = kli_image_check(&job->kernel->model, &image);
    if (job->status == KL_OK)
        keep_image(job, &image);
    job->log = must(kli_strdup(&job->arena, log ? log : ""));
    job->message = must(kli_strdup(&job->arena, kl_last_error()));
}

void run_compile_jobs(compile_jobs *jobs) {
    await_compiler();
    EACH (job, *jobs) {
        job->toolkit = toolkit_for(job->architecture);
        require((place){0}, kli_nvrtc_check(job->toolkit, job->architecture));
    }
    kli_for_each_in_parallel(jobs->count, run_job, jobs);
}

bool is_cubin(const kli_image *image) {
    return memcmp(image->bytes, ELFMAG, SELFMAG) == 0;
}

/* NVRTC shows the line and a caret under it, in the lines after the message. */
static size_t column_of(place at, const char *after_message) {
    const char *shown = NULL;
    for (const char *line = after_message; *line && *line != '\n';
         line += strcspn(line, "\n"), line += *line != '\0') {
        size_t indent = strspn(line, " \t");
        if (line[indent] == '^' && shown) {
            size_t shown_indent = strspn(shown, " \t");
            size_t own_indent = strspn(line_start(at.text, at.line), " \t");
            return indent >= shown_indent ? own_indent + indent - shown_indent + 1 : 1;
        }
        shown = line;
    }
    return 1;
}

/* Reports a line of the form "name(12): error: message"; false for any other. */
static bool report_line(const kernel *k, const char *line, const char *following) {
    const char *error = strstr(line, "): error");
    error = error ? error : strstr(line, "): catastrophic error");
    if (!error)
        return false;
    const char *open = error;
    while (open > line && *open != '(')
        open--;
    const char *name = copy_of(line, (size_t)(open - line));
    const char *colon = strstr(error + 2, ": ");
    const char *message = colon ? colon + 2 : error;
    const file *f = outline_file(k->unit->outline, FORMAT(KLI_EMBEDDED "%s", name));
    place at = f ? place_in(f, 0) : (place){.file = name};
    at.line = strtoul(open + 1, NULL, 10);
    at.column = f ? column_of(at, following) : 1;
    report(kli_is_one_of(name, KLI_PROGRAM_NAME " __nv_name_map") ? k->at : at, "error", "%s",
           message);
    return true;
}

void report_compile_errors(const compile_job *job) {
    const kernel *k = job->kernel;
    size_t errors = 0;
    for (const char *at = job->log; *at && errors < MOST_ERRORS;) {
        const char *line = copy_of(at, strcspn(at, "\n"));
        at += strlen(line) + (at[strlen(line)] != '\0');
        errors += report_line(k, line, at);
    }
    if (errors && job->status == KL_ERROR_NO_COMPILER)
        report(k->at, "note", "%s", job->message);
    else if (errors)
        report(k->at, "note", "while compiling '%s' for sm_%s", k->name, job->architecture);
    else
        report(k->at, "error", "'%s': %s", k->name, job->message);
    if (k->launches_kernels)
        report(k->at, "note", "'%s' launches other kernels; dynamic parallelism is not supported",
               k->name);
    else if (strstr(job->log, "Unresolved extern"))
        report(k->at, "note",
               "device code from another file must be included: kernels are not linked");
}
