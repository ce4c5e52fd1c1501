#include <stdio.h>
#include <stdlib.h>

#include "klgen/commands/commands.h"
#include "klgen/emit/compile_errors.h"
#include "klgen/emit/wisdom.h"
#include "klgen/emit/wrapped.h"
#include "klgen/resolve/entries.h"
#include "klgen/spec/build.h"
#include "klgen/spec/unit.h"
#include "spec/config.h"

enum {
    MOST_TRIED = 2000000,
    SAMPLES = 1000000
};

#define WITH_FIGURES "--ptxas-options=-v"

static uint64_t next_random(uint64_t *state) {
    kli_hash hash = {*state, 0};
    kli_hash_add_number(&hash, ++*state);
    return hash.low;
}

/* Tunables that no condition reads only multiply the count. The rest are listed, or sampled. */
static void print_count(const kernel *k) {
    const kli_model *model = &k->model;
    uint64_t constrained =
        model->block.tunables | (model->shared_memory ? model->shared_memory->tunables : 0);
    EACH (restriction, model->restrictions)
        constrained |= (*restriction)->reads & KLI_READS_LAUNCH ? 0 : (*restriction)->tunables;
    double total = count_combinations(model, UINT64_MAX);
    double combinations = count_combinations(model, constrained);
    bool is_exact = combinations <= MOST_TRIED;
    size_t tries = is_exact ? (size_t)combinations : SAMPLES;
    size_t valid = 0;
    uint64_t state = 0;
    kli_value config[KLI_MAX_TUNABLES];
    kli_config_default(model, config);
    for (size_t n = 0; n < tries; n++) {
        for (size_t t = 0, rest = n; t < model->tunables.count; t++) {
            const kli_values *values = &model->tunables.items[t].values;
            if (constrained >> t & 1) {
                config[t] = values->items[(is_exact ? rest : next_random(&state)) % values->count];
                rest /= values->count;
            }
        }
        valid += kli_config_check(model, config, &k->device) == KL_OK;
    }
    printf("%s: %s%.0f valid of %.0f configurations%s\n", k->name, is_exact ? "" : "about ",
           total / (double)tries * (double)valid, total,
           model->has_launch_restrictions ? ", before the restrictions on arguments" : "");
}

/* The number that ptxas prints before these words. */
static long figure_before(const char *log, const char *words) {
    const char *at = strstr(log, words);
    while (at && at > log && kli_is_digit(at[-1]))
        at--;
    return at ? strtol(at, NULL, 10) : 0;
}

/* The log's part on this kernel: nvcc compiles all of the source's. */
static const char *figures_of(const compile_job *job) {
    const char *start =
        strstr(job->log, FORMAT("entry function '%s'", job->image.lowered_names.items[0]));
    const char *end = start ? strstr(start + 1, "entry function '") : NULL;
    return end ? copy_of(start, (size_t)(end - start)) : start ? start : job->log;
}

typedef struct check {
    const kernel *kernel;
    kli_strings labels;
    LIST(const compile_job *) jobs; /* one for each label */
    table seen;
    bool failed;
} check;

static void add_config(check *c, const kli_value *config, const char *architecture,
                       const char *origin) {
    architecture = compiled_architecture(c->kernel, architecture);
    const char *text =
        FORMAT("sm_%s {%s}", architecture, kli_config_text(&heap, &c->kernel->model, config));
    const compile_job *job = table_get(&c->seen, text)
                                 ? NULL
                                 : compile_example(c->kernel, config, architecture, WITH_FIGURES);
    if (!job)
        return;
    *table_at(&c->seen, text, strlen(text)) = c;
    PUSH(c->labels, FORMAT("%s, %s", origin, text));
    PUSH(c->jobs, job);
}

static kl_status add_variant(check *c, const kli_record *record, const kli_device *device,
                             const char *architecture) {
    const kernel *k = c->kernel;
    const void *const *args;
    kli_auto_variant variant;
    if (example_for(k, &k->model.baked, &args))
        return KL_OK;
    KLI_TRY(settle_variant(k, record, device, args, &variant));
    kli_program program = build_program(k, &k->model, record->config, args);
    KLI_TRY(wrap_program(&variant, device, &program));
    program.options.capacity = 0;
    PUSH(program.options, WITH_FIGURES);
    architecture = compiled_architecture(k, architecture);
    PUSH(c->labels, FORMAT("%s:%d, sm_%s, with {%s}", record->file, record->line, architecture,
                           record->automatic));
    PUSH(c->jobs, compile_job_for(k, program, architecture,
                                  kli_auto_added_parameters(&variant.config, variant.fields)));
    return KL_OK;
}

static void add_record(check *c, const settings *s, const kli_wisdom *wisdom,
                       const kli_record *record) {
    const kernel *k = c->kernel;
    place at = {.file = record->file, .line = (size_t)record->line};
    kli_device device = record->capability ? typical_device("", record->capability) : k->device;
    if (kli_is_of_other_code(wisdom, record))
        return;
    if (kli_record_check(wisdom, record, &device, &(const kli_expr *){NULL}) != KL_OK) {
        report(at, "error", "invalid record: %s", kl_last_error());
        c->failed = true;
        return;
    }
    if (record->is_unverified)
        report(at, "warning", "unverified record: 'kltune run' verifies it");
    else if (!record->fingerprint)
        report(at, "warning",
               "%srecord without a fingerprint, which is used whatever the code of '%s' is; "
               "'kltune run' probes it and writes it anew",
               record->source_hash && !kli_record_standing(record, k->source_hash) ? "stale " : "",
               k->name);
    EACH (architecture, s->architectures) {
        device = typical_device("", (int)strtol(*architecture, NULL, 10));
        if (kli_config_check(&k->model, record->config, &device) != KL_OK)
            continue;
        add_config(c, record->config, *architecture, FORMAT("%s:%d", record->file, record->line));
        if (record->automatic && add_variant(c, record, &device, *architecture) != KL_OK) {
            report(at, "error", "invalid record: %s", kl_last_error());
            c->failed = true;
        }
    }
}

static bool check_kernel(const settings *s, const kernel *k) {
    print_count(k);
    check c = {.kernel = k};
    kli_value config[KLI_MAX_TUNABLES];
    kli_config_default(&k->model, config);
    EACH (architecture, s->architectures)
        add_config(&c, config, *architecture, "default");
    kli_wisdom wisdom = read_wisdom(s, k);
    c.failed = wisdom.complaints > 0;
    warn_of_stale(k, &wisdom);
    EACH (record, wisdom.records)
        add_record(&c, s, &wisdom, record);
    run_compile_jobs();
    for (size_t i = 0; i < c.labels.count; i++) {
        const compile_job *job = c.jobs.items[i];
        if (job->status == KL_OK && !is_cubin(&job->image)) {
            printf("  %s: compiles to PTX, so the driver decides its registers\n",
                   c.labels.items[i]);
            continue;
        }
        if (job->status == KL_OK) {
            const char *log = figures_of(job);
            printf("  %s: %ld registers, %ld bytes of spills, %ld bytes of static shared memory\n",
                   c.labels.items[i], figure_before(log, " registers"),
                   figure_before(log, " bytes spill stores"), figure_before(log, " bytes smem"));
            continue;
        }
        printf("  %s: does not compile\n", c.labels.items[i]);
        fflush(stdout);
        report_compile_errors(k, job);
        c.failed = true;
    }
    if (!c.failed)
        explain_compiler(k);
    return !c.failed;
}

int check_command(const settings *s) {
    preload_compiler(s);
    bool passed = true;
    EACH (path, s->files) {
        unit *u = unit_open(s, *path);
        unit_resolve(u, NULL);
        choose_compilers(&(units){&u, 1, 0}, WITH_FIGURES);
        EACH (k, u->kernels)
            passed &= check_kernel(s, *k);
    }
    await_compiler();
    return passed ? 0 : 1;
}
