#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "addons/common/spelling.h"
#include "klgen/commands/commands.h"
#include "klgen/emit/compile.h"
#include "klgen/emit/wisdom.h"
#include "klgen/resolve/entries.h"
#include "klgen/spec/example.h"
#include "klgen/spec/unit.h"
#include "spec/config.h"
#include "wisdom/ranking.h"

static bool read_size(const char *text, int64_t problem[3]) {
    problem[1] = problem[2] = 1;
    for (size_t axis = 0; axis < 3 && kli_is_digit(*text); axis++) {
        char *end;
        errno = 0;
        problem[axis] = strtoll(text, &end, 10);
        if (errno || problem[axis] < 1 || (*end && *end != 'x'))
            return false;
        if (!*end)
            return true;
        text = end + 1;
    }
    return false;
}

/* Conditions on the problem size can be checked here; those on arguments cannot. */
static bool may_hold(const kli_expr *condition, const kli_env *env) {
    bool holds;
    return (condition->reads & KLI_READS_ARGS) ||
           (kli_eval_condition(condition, env, &holds) == KL_OK && holds);
}

static bool suits_problem(const kli_model *model, const kli_candidate *candidate,
                          const kli_env *env) {
    EACH (restriction, model->restrictions)
        if (!may_hold(*restriction, env))
            return false;
    return !candidate || ((!candidate->condition || may_hold(candidate->condition, env)) &&
                          !candidate->record->policy);
}

static json_t *json_of(kli_value value) {
    if (value.kind == KLI_STRING)
        return json_string(value.string);
    if (value.kind == KLI_BOOL)
        return json_boolean(value.integer);
    return value.kind == KLI_INT ? json_integer(value.integer) : json_real(kli_as_double(value));
}

static void print_json(const kli_model *model, const kli_value *config, kl_match match,
                       const kli_record *record) {
    json_t *values = json_object();
    for (size_t i = 0; i < model->tunables.count; i++)
        json_object_set_new(values, model->tunables.items[i].name, json_of(config[i]));
    json_t *answer =
        must(json_pack("{so ss so? so?}", "config", values, "match", kli_match_name(match), "file",
                       record ? json_string(record->file) : NULL, "line",
                       record ? json_integer(record->line) : NULL));
    if (record && record->automatic)
        json_object_set_new(answer, "automatic", json_string(record->automatic));
    if (record && record->automatic && record->nvrtc_version)
        json_object_set_new(answer, "nvrtc_version", json_integer(record->nvrtc_version));
    if (record && record->condition)
        json_object_set_new(answer, "requires", json_string(record->condition));
    json_dumpf(answer, stdout, 0);
    putchar('\n');
    json_decref(answer);
}

static void print_words(const kernel *k, const kli_value *config, kl_match match,
                        const kli_rank *rank) {
    static const char *const reasons[] = {
        [KL_MATCH_DEFAULT] = "no usable record",
        [KL_MATCH_EXACT] = "a record of this device and this size",
        [KL_MATCH_SIZE] = "a record of this device, at the nearest size",
        [KL_MATCH_CAPABILITY] = "no record of this device, so one of the same compute capability",
        [KL_MATCH_OTHER] = "no record of this compute capability, so one of the nearest",
    };
    const char *own = kli_config_text(&heap, &k->model, config);
    const char *automatic = rank->candidate ? rank->candidate->record->automatic : NULL;
    printf("config: %s%s%s\nmatch:  %s (%s)\n", own, *own && automatic ? ", " : "",
           automatic ? automatic : "", kli_match_name(match), reasons[match]);
    if (rank->candidate) {
        const kli_record *record = rank->candidate->record;
        printf("record: %s:%d: %s, size %" PRId64 "x%" PRId64 "x%" PRId64 ", %g ms%s\n",
               record->file, record->line, record->device_name, record->problem[0],
               record->problem[1], record->problem[2], record->time,
               record->is_unverified                               ? ", unverified"
               : record->source_hash && !rank->candidate->standing ? ", measured on an older source"
                                                                   : "");
        if (record->condition)
            printf("unless: a launch's arguments break '%s'\n", record->condition);
        if (automatic && record->nvrtc_version)
            printf("unless: it must be compiled, and NVRTC is not version %s\n",
                   kli_version_text(record->nvrtc_version).text);
    }
    EACH (restriction, k->model.restrictions)
        if ((*restriction)->reads & KLI_READS_ARGS)
            printf("unless: a launch's arguments break '%s'\n", (*restriction)->source);
}

/* As kli_call_baked, for a launch with the spec's example values; 0 if there are none. */
static uint64_t example_baked(const kernel *k, const kli_device *device, const int64_t problem[3]) {
    kli_value defaults[KLI_MAX_TUNABLES];
    kli_config_default(&k->model, defaults);
    kli_env env = {.config = defaults, .device = device, .problem = problem};
    kli_hash hash = {0};
    return !example_for(k, &k->model.baked, &env.args) &&
                   kli_hash_values(&k->model.baked, &env, &hash) == KL_OK
               ? hash.low
               : 0;
}

int explain_command(const settings *s) {
    int64_t problem[3];
    if (!read_size(s->size, problem)) {
        report((place){0}, "error",
               "--size takes one to three positive integers, as in 512x512x128");
        return 2;
    }
    unit *u = unit_open(s, s->files.items[0]);
    unit_resolve(u, s->kernel);
    if (u->kernels.count != 1) {
        report((place){0}, "error", "%s has %zu kernels; choose one with --kernel", u->path,
               u->kernels.count);
        return 2;
    }
    /* Its compiler is a part of its fingerprint. */
    choose_compilers(&(units){&u, 1, 0}, NULL);
    const kernel *k = u->kernels.items[0];
    kli_device device = typical_device(s->device, s->capability);
    kli_wisdom wisdom = read_wisdom(s, k);
    kli_ranking ranking;
    require((place){0}, kli_ranking_build(&wisdom, &device, &ranking));
    warn_of_stale(k, &wisdom);
    if (!ranking.count && has_record_at(&wisdom, "host", true))
        report((place){0}, "note",
               "'%s' has wisdom for the CPU, but this explains only a GPU's choice", k->name);

    kli_rank rank = {.baked = example_baked(k, &device, problem)};
    kli_env env = {.device = &device, .problem = problem};
    kli_value defaults[KLI_MAX_TUNABLES];
    kli_config_default(&k->model, defaults);
    do
        env.config =
            kli_ranking_next(&ranking, problem, &rank) ? rank.candidate->record->config : defaults;
    while (!suits_problem(&k->model, rank.candidate, &env) && rank.candidate);
    if (!suits_problem(&k->model, rank.candidate, &env))
        FATAL(k->at, "at this size, every record and the default of '%s' break a restriction",
              k->name);
    kl_match match = rank.candidate ? kli_rank_match(&ranking, rank) : KL_MATCH_DEFAULT;
    if (s->json)
        print_json(&k->model, env.config, match, rank.candidate ? rank.candidate->record : NULL);
    else
        print_words(k, env.config, match, &rank);
    return 0;
}
