/* kltune import: the best of Kernel Tuner's results, as wisdom. */
#include <stdio.h>
#include <stdlib.h>

#include "addons/common/threads.h"
#include "base/file.h"
#include "commands/commands.h"
#include "environment.h"
#include "exchange/results.h"
#include "flags.h"
#include "spec/config.h"
#include "tuner/batch.h"
#include "wisdom/records.h"

typedef struct import {
    const char *path, *output, *capture_path, *minimize, *maximize;
    const char *key, *size, *device, *capability;
    bool force;
    capture *capture; /* may be NULL */
    results results;
    int64_t problem[3];
    tolerance tolerance;
    kli_strings scratch;
    json_t *records, *columns;
} import;

#define REFUSE(job, ...) FATAL((place){.file = (job)->path}, __VA_ARGS__)

static void read_size_flag(import *job) {
    json_t *list = json_loads(FORMAT("[%s]", replaced(job->size, "x", ",")), 0, NULL);
    if (kli_read_problem(list, job->problem) != KL_OK)
        WRONG_CALL("--size takes a size such as 4096 or 512x512x128, not '%s'", job->size);
    json_decref(list);
}

/* Kernel Tuner's may also be a number, or expressions. */
static bool size_in_file(const import *job, int64_t problem[3]) {
    json_t *size = json_object_get(job->results.about, "problem_size");
    json_t *list = json_is_integer(size) ? json_pack("[O]", size) : json_incref(size);
    bool is_known = kli_read_problem(list, problem) == KL_OK;
    json_decref(list);
    return is_known;
}

static void choose_size(import *job) {
    if (job->size)
        return;
    bool is_known = size_in_file(job, job->problem);
    if (!is_known && !job->capture)
        REFUSE(job, "it does not tell the problem size; give --capture or --size");
    if (!job->capture)
        return;
    char size[KLI_SIZE_TEXT];
    kli_print_size(size, job->problem);
    if (is_known && memcmp(job->problem, job->capture->problem, sizeof job->problem) != 0)
        REFUSE(job,
               "it is for the size %s, and the capture is %s; if they belong together, "
               "give --size",
               size, job->capture->label);
    memcpy(job->problem, job->capture->problem, sizeof job->problem);
}

static void choose_key(import *job) {
    const char *name = kli_string_at(job->results.about, "kernel_name");
    const capture *c = job->capture;
    if (job->key)
        return;
    if (c && name && !kli_equal(name, c->key) &&
        !kli_equal(copy_of(name, strcspn(name, "<")), c->model->spec.function))
        REFUSE(job,
               "it is for the kernel '%s', and the capture is %s; if they belong together, "
               "give --key",
               name, c->label);
    if (!c && (!name || !*name))
        REFUSE(job, "it does not tell the kernel's tuning key; give --capture or --key");
    job->key = c ? c->key : name;
}

/* A capture may be tuned on any GPU, so its own tells the capability only of one with its name. */
static json_t *environment_of(import *job, const trial *best) {
    const char *name = job->device ? job->device : kli_string_at(job->results.about, "device_name");
    if (!name || !*name)
        REFUSE(job, "it does not tell which GPU measured; give --device NAME");
    const json_t *captured =
        job->capture ? json_object_get(job->capture->json, "environment") : NULL;
    const char *captured_name = kli_string_at(captured, "device_name");
    json_int_t capability =
        json_integer_value(json_object_get(best->measured, "compute_capability"));
    if (job->capability)
        capability = kli_parse_capability(job->capability);
    else if (!capability && captured_name && kli_equal(captured_name, name))
        capability = json_integer_value(json_object_get(captured, "compute_capability"));
    if (capability <= 0)
        REFUSE(job, "it does not tell the compute capability of '%s'; give --cc", name);
    kli_device device = {.location = kli_starts_with(name, "CPU: ") ? "host" : "device",
                         .attributes = {[KLI_COMPUTE_CAPABILITY] = capability}};
    json_t *environment = must(kli_json_environment(&device));
    json_put(environment, "device_name", kli_json_text(job->device = name));
    return environment;
}

/* Restrictions that read the device are left to the selection, which has one. */
static bool fits_space(const capture *c, const trial *t, kli_value *config) {
    const kli_model *model = c->model;
    kli_config_default(model, config);
    for (size_t i = 0; i < model->tunables.count; i++) {
        const json_t *given = json_object_get(t->config, model->tunables.items[i].name);
        kli_value value;
        if (given &&
            (!kli_read_value(given, &value) || kli_config_choose(model, i, value, config) != KL_OK))
            return false;
    }
    kli_env env = {.config = config, .problem = c->problem};
    EACH (restriction, model->restrictions) {
        bool holds;
        if (!((*restriction)->reads & KLI_READS_DEVICE) &&
            (kli_eval_condition(*restriction, &env, &holds) != KL_OK || !holds))
            return false;
    }
    return true;
}

/* Why this one cannot be wisdom; NULL if it can. */
static const char *flaw_of(const import *job, const trial *t, const char *objective) {
    const capture *c = job->capture;
    const char *hash = kli_string_at(t->measured, "source_hash");
    kli_value config[KLI_MAX_TUNABLES];
    if (!json_is_number(json_object_get(t->measured, objective)))
        return "lacks the measurement";
    if (c && c->source_hash && hash && !kli_equal(hash, c->source_hash))
        return "was measured on other code than the capture's";
    return c && !fits_space(c, t, config) ? "is outside the capture's space" : NULL;
}

static const char *objective_of(const import *job) {
    const char *own = job->results.objective;
    if (job->minimize || job->maximize)
        return job->minimize ? job->minimize : job->maximize;
    if (!own || !kli_equal(own, "time"))
        REFUSE(job, "it was tuned for %s; say what is best with --minimize NAME or --maximize NAME",
               own ? FORMAT("'%s'", own) : "several objectives");
    return own;
}

typedef struct ranked {
    const trial *trial;
    double cost;
} ranked;
typedef LIST(ranked) ranking;

static int cheapest_first(const void *left, const void *right) {
    const ranked *a = left;
    const ranked *b = right;
    return a->cost != b->cost ? (a->cost < b->cost ? -1 : 1)
                              : (a->trial > b->trial) - (a->trial < b->trial);
}

static ranking rank_valid(const import *job) {
    if (!job->results.trials.count)
        REFUSE(job, "none of its %zu configurations has a correct result and a time",
               job->results.count);
    const char *objective = objective_of(job);
    const char *flaw = "";
    ranking valid = {0};
    EACH (t, job->results.trials) {
        double value = json_number_value(json_object_get(t->measured, objective));
        if (!(flaw = flaw_of(job, t, objective)))
            PUSH(valid, (ranked){t, job->maximize ? -value : value});
    }
    if (!valid.count)
        REFUSE(job, "no configuration is valid for '%s': the last one %s", objective, flaw);
    qsort(valid.items, valid.count, sizeof *valid.items, cheapest_first);
    return valid;
}

/* Its finding is NULL if nothing could be probed. */
static vetted probe_best(const import *job, const ranking *valid) {
    vetted unverified = {.best = 0, .fallback = SIZE_MAX};
    if (!job->capture)
        return unverified;
    point *points = NEW(point, valid->count);
    for (size_t i = 0; i < valid->count; i++) {
        kli_value config[KLI_MAX_TUNABLES];
        fits_space(job->capture, valid->items[i].trial, config);
        points[i] = point_of(job->capture->model, config);
    }
    tune_options options = given_tune_options();
    options.jobs = kli_core_count();
    options.iterations = 1;
    options.replay.tolerance = job->tolerance;
    options.replay.scratch = job->scratch;
    kli_device device;
    if (worker_find_device(&options.replay, &device) != KL_OK) {
        report((place){0}, "warning", "nothing is probed, so the record is unverified: %s",
               kl_last_error());
        return unverified;
    }
    if (kli_equal(device.location, "host") != kli_starts_with(job->device, "CPU: ")) {
        report((place){0}, "warning", "%s cannot probe for %s, so the record is unverified",
               device.name, job->device);
        return unverified;
    }
    vetted v;
    drop_debugging_variables();
    forget_applications_settings();
    catch_interrupts();
    require((place){0}, vet(job->capture, &options, points, valid->count, &v));
    if (v.best == SIZE_MAX)
        REFUSE(job, "none of its configurations gives the default's results");
    return v;
}

/* With a capture, in its space's own columns and values. */
static json_t *config_of(const import *job, const trial *best) {
    const capture *c = job->capture;
    json_t *config = must(json_object());
    kli_value values[KLI_MAX_TUNABLES];
    const char *name;
    json_t *value;
    json_object_foreach(best->config, name, value) {
        if (c && kli_model_tunable(c->model, name) == SIZE_MAX)
            report((place){.file = job->path}, "warning",
                   "'%s' is no tunable of the capture, and is left out", name);
        else if (!kli_read_value(value, values))
            REFUSE(job, "the value of '%s' is not a number, boolean or string", name);
        else
            json_put(config, name, json_incref(value));
    }
    if (!json_object_size(config))
        REFUSE(job, "it has none of the kernel's tunables");
    if (c && fits_space(c, best, values)) {
        json_object_clear(config);
        for (size_t i = 0; i < c->model->tunables.count; i++)
            json_put(config, c->model->tunables.items[i].name, kli_json_value(values[i]));
    }
    return config;
}

/* `found` is NULL for one that was not probed. Returns its configuration, as text. */
static const char *add_trial(import *job, const trial *t, const finding *found) {
    json_t *config = config_of(job, t);
    json_t *values = must(json_array());
    json_array_clear(job->columns);
    const char *name;
    json_t *value;
    json_object_foreach(config, name, value) {
        must(kli_json_append(job->columns, json_string(name)));
        must(kli_json_append(values, json_incref(value)));
    }
    double time = json_number_value(json_object_get(t->measured, "time"));
    json_t *record = must(json_pack("{so so so sI}", "config", values, "problem_size",
                                    kli_json_axes(job->problem), "time", json_measured(time),
                                    "evaluations", (json_int_t)job->results.count));
    const char *hash = kli_string_at(t->measured, "source_hash");
    if (hash)
        json_put(record, "source_hash", json_string(hash));
    if (!found)
        json_put(record, "verified", json_false());
    if (job->capture) {
        stamp_record(job->capture, found ? found : &(finding){0}, record);
        must(kli_json_set_hash(record, "baked", job->capture->baked));
    }
    json_put(record, "environment", environment_of(job, t));
    must(kli_json_append(job->records, record));
    char *line = json_line(config);
    const char *text =
        FORMAT("%s, %g ms", line, json_number_value(json_object_get(record, "time")));
    free(line);
    json_decref(config);
    return text;
}

/* An unverified record is in nobody's way, and replaces only its like. */
static kl_status add_record(wisdom_file *f, void *user) {
    const import *job = user;
    KLI_TRY(wisdom_expect_key(f, job->key));
    size_t earlier = f->lines.count;
    for (size_t i = 0; i < json_array_size(job->records); i++)
        if (!wisdom_add(f, json_array_get(job->records, i), job->columns))
            return BAD_FILE("the best configuration has no valid time");
    const wisdom_line *own = &LAST(f->lines);
    for (wisdom_line *line = f->lines.items; line < f->lines.items + earlier; line++) {
        bool competes = wisdom_lines_compete(line, own);
        if (competes && own->facts.is_unverified && !line->facts.is_unverified)
            return BAD_FILE("%s:%zu is a record for this device and size, which an unverified one "
                            "never replaces; to verify the new one, give --capture on a machine "
                            "that can run the kernel",
                            f->path, line->number);
        if (competes && !job->force && line->facts.is_unverified == own->facts.is_unverified)
            return BAD_FILE("%s:%zu is wisdom for this device and size; --force replaces it",
                            f->path, line->number);
        line->is_dropped = competes;
    }
    if (job->capture) {
        f->defaults = must(json_object());
        EACH (tunable, job->capture->model->tunables)
            json_put(f->defaults, tunable->name,
                     kli_json_value(tunable->values.items[tunable->default_index]));
    }
    return KL_OK;
}

static import given = {.output = ".", .tolerance = {-1, -1}};

static const flag options[] = {
    {"output", 'o', "DIR", FLAG_TEXT, &given.output, .help = "where wisdom goes (default: .)"},
    {"force", 'f', NULL, FLAG_SWITCH, &given.force,
     .help = "replace wisdom for the same device and size"},
    {"capture", 0, "FILE", FLAG_TEXT, &given.capture_path,
     .help = "the capture that was tuned: it gives the key, the size and the space, and the best "
             "configuration is probed on it"},
    {"atol", 0, "X", FLAG_REAL, &given.tolerance.atol, .help = "absolute tolerance of the probes"},
    {"rtol", 0, "X", FLAG_REAL, &given.tolerance.rtol, .help = "relative tolerance"},
    {"scratch", 0, "BUFFER", FLAG_TEXTS, &given.scratch,
     .help = "leave this argument out of the comparison; may be repeated"},
    {"minimize", 0, "NAME", FLAG_TEXT, &given.minimize,
     .help = "the measurement that decides (default: time)"},
    {"maximize", 0, "NAME", FLAG_TEXT, &given.maximize, .help = "the same, where more is better"},
    {"key", 0, "KEY", FLAG_TEXT, &given.key, .help = "the kernel's tuning key"},
    {"size", 0, "SIZE", FLAG_TEXT, &given.size,
     .help = "the problem size: 4096, 512x512 or 512x512x128"},
    {"device", 0, "NAME", FLAG_TEXT, &given.device, .help = "the GPU that measured"},
    {"cc", 0, "N", FLAG_TEXT, &given.capability, .help = "its compute capability: 90 or 9.0"},
    {0},
};

static void read_call(import *job, kli_strings paths) {
    if (paths.count != 1)
        WRONG_CALL("give one cache file of Kernel Tuner, or one file of T4 results");
    if (job->minimize && job->maximize)
        WRONG_CALL("give --minimize or --maximize, not both");
    if (job->key && !*job->key)
        WRONG_CALL("--key takes a tuning key, not ''");
    if (job->capability && !kli_parse_capability(job->capability))
        WRONG_CALL("--cc takes a compute capability such as 90 or 9.0, not '%s'", job->capability);
    if (job->size)
        read_size_flag(job);
    job->path = paths.items[0];
}

static int import_results(kli_strings paths) {
    import *job = &given;
    read_call(job, paths);
    if (job->capture_path)
        require((place){0}, read_capture(job->capture_path, NULL, &job->capture));
    require((place){0}, read_results(job->path, &job->results));
    ranking valid = rank_valid(job);
    choose_key(job);
    choose_size(job);
    /* What the call lacks is told before the probes take their time. */
    json_decref(environment_of(job, valid.items->trial));
    vetted v = probe_best(job, &valid);
    job->records = must(json_array());
    job->columns = must(json_array());
    const char *best = add_trial(job, valid.items[v.best].trial, v.finding);
    if (v.fallback != SIZE_MAX)
        add_trial(job, valid.items[v.fallback].trial, &(finding){0});
    const char *path = has_extension(job->output, ".wisdom")
                           ? job->output
                           : must(kli_wisdom_path(&heap, job->output, job->key));
    require((place){0}, kli_make_folders(folder_of(path), 0777));
    require((place){0}, wisdom_update(path, add_record, job));

    char size[KLI_SIZE_TEXT];
    kli_print_size(size, job->problem);
    printf("%s %s on %s: %s, the best of %zu valid configurations in %zu%s\nwrote %s\n", job->key,
           size, job->device, best, valid.count, job->results.count,
           v.finding ? "" : "; unverified", path);
    json_decref(job->records);
    json_decref(job->columns);
    close_results(&job->results);
    return 0;
}

const command import_command = {
    .name = "import",
    .arguments = "[OPTION]... FILE",
    .summary = "Write the best valid configuration in Kernel Tuner's cache file, or in T4 results, "
               "to wisdom.",
    .details = "The file may be gzipped, and a cache may be one that an interrupted run left "
               "unclosed.\n--key, --size, --device and --cc supply or override what the file says.",
    .flags = {options},
    .run = import_results,
    .has_own_page = true,
};
