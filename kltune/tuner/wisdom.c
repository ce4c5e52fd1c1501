/* What a tuning takes from wisdom, and what it gives. */
#include <stdlib.h>

#include "base/file.h"
#include "tuner/tuner.h"
#include "wisdom/ranking.h"

enum {
    MOST_STARTS = 12
};

/* A capture may be the older of the two, so a record of other code is never its to replace. Only
 * `kltune run` knows that its capture is current, and only a fingerprint can be sure to differ. */
static bool is_of_this_code(const tuner *t, const kli_record *record) {
    const capture *c = t->capture;
    if (record->fingerprint)
        return c->fingerprint && kli_equal(record->fingerprint, c->fingerprint) &&
               record->policy == c->policy_code && (!record->baked || record->baked == c->baked);
    return t->options->renews || !record->source_hash || !c->source_hash ||
           kli_equal(record->source_hash, c->source_hash);
}

static bool is_this_case(const tuner *t, const wisdom_line *line) {
    return line->record && kli_equal(line->facts.location, t->device.location) &&
           kli_equal(line->facts.device_name, t->device_name) &&
           memcmp(line->facts.problem, t->capture->problem, sizeof line->facts.problem) == 0 &&
           is_of_this_code(t, &line->facts);
}

bool point_of_line(tuner *t, const wisdom_line *line, point *p) {
    return line->record &&
           point_from_json(t->capture->model, line->columns,
                           json_object_get(line->record, "config"), p) &&
           is_valid_point(p, t);
}

/* One that does not is for other launches of this size, and stays. */
static bool holds_for_capture(const tuner *t, const wisdom_line *line) {
    const kli_expr *condition;
    launch captured;
    point p = t->default_point;
    kli_value config[KLI_MAX_TUNABLES];
    if (!line->facts.condition ||
        kli_model_expression(&heap, t->subject.model, "requires", line->facts.condition,
                             KLI_BEFORE_BLOCK, &condition, &(kli_blame){0}) != KL_OK ||
        !derive_launch(&heap, &t->subject, &t->device, t->subject.captured, &captured))
        return true;
    point_from_json(t->capture->model, line->columns, json_object_get(line->record, "config"), &p);
    config_at(t->capture->model, &p, config);
    kli_env env = launch_env(&captured, &t->device, config);
    bool holds;
    return kli_eval_condition(condition, &env, &holds) == KL_OK && holds;
}

static kl_status look_through(tuner *t, wisdom_file *f, bool *is_tuned) {
    const tune_options *o = t->options;
    KLI_TRY(wisdom_open(f, t->wisdom_path));
    KLI_TRY(wisdom_expect_key(f, t->capture->key));
    bool has_unproven = false;
    EACH (line, f->lines)
        has_unproven |= is_to_be_renewed(t, line, &(point){0});
    EACH (line, f->lines) {
        point p;
        if (!is_this_case(t, line))
            continue;
        PUSH(t->earlier_records, json_incref(line->record));
        if (!point_of_line(t, line, &p) || !holds_for_capture(t, line))
            continue;
        bool needs_probes =
            o->renews && (has_unproven || !line->facts.fingerprint) && !o->replay.no_verify;
        *is_tuned |= !line->facts.is_unverified && !needs_probes;
        if (needs_probes && !line->facts.is_unverified && kli_equal(o->conflict, "ignore") &&
            (!line->facts.source_hash ||
             kli_record_standing(&line->facts, t->capture->source_hash)))
            PUSH(t->unproven_points, p);
        if (kli_equal(o->conflict, "combine") && t->earlier_points.count < MOST_STARTS)
            PUSH(t->earlier_points, p);
    }
    return KL_OK;
}

kl_status consult_wisdom(tuner *t, bool *is_tuned) {
    const char *output = t->options->output;
    t->wisdom_path = has_extension(output, ".wisdom")
                         ? output
                         : must(kli_wisdom_path(&heap, output, t->capture->key));
    wisdom_file f;
    kl_status status = look_through(t, &f, is_tuned);
    wisdom_close(&f);
    return status;
}

typedef struct start {
    point point;
    double distance;
} start;

static int nearest_first(const void *a, const void *b) {
    double difference = ((const start *)a)->distance - ((const start *)b)->distance;
    return (difference > 0) - (difference < 0);
}

/* Another device counts like a size that is some twenty times off. */
static double distance_to(const tuner *t, const wisdom_line *line) {
    kli_size own = kli_size_of(line->facts.problem);
    kli_size wanted = kli_size_of(t->capture->problem);
    return kli_size_distance(&own, &wanted) *
           (kli_equal(line->facts.device_name, t->device_name) ? 1 : 20);
}

void start_from_wisdom(tuner *t) {
    kli_strings folders = {0};
    LIST(start) starts = {0};
    require((place){0}, kli_wisdom_folders(&heap, &folders));
    for (size_t i = 0; i <= folders.count; i++) {
        wisdom_file f;
        point p;
        if (wisdom_open(&f, i ? must(kli_wisdom_path(&heap, folders.items[i - 1], t->capture->key))
                              : t->wisdom_path) == KL_OK)
            EACH (line, f.lines)
                if (point_of_line(t, line, &p))
                    PUSH(starts, (start){p, distance_to(t, line)});
        wisdom_close(&f);
    }
    if (starts.items)
        qsort(starts.items, starts.count, sizeof(start), nearest_first);
    table seen = {0};
    EACH (s, starts) {
        void **slot = table_at(&seen, (const char *)&s->point, sizeof s->point);
        if (!*slot && seen.count <= MOST_STARTS)
            search_start_from(t->search, &s->point);
        *slot = s;
    }
}

void add_figures(json_t *json, const champion *c, double default_time) {
    json_put(json, "time", json_measured(c->time));
    json_put(json, "noise", json_measured(c->noise));
    if (default_time > 0) {
        json_put(json, "default_time", json_measured(default_time));
        json_put(json, "gain", json_measured(default_time / c->time));
    }
}

typedef struct addition {
    tuner *tuner;
    json_t *records, *columns;
} addition;

static json_int_t evaluations_of(const json_t *record) {
    return json_integer_value(json_object_get(record, "evaluations"));
}

static bool was_there(const tuner *t, const wisdom_line *line) {
    EACH (earlier, t->earlier_records)
        if (json_equal(*earlier, line->record))
            return true;
    return false;
}

/* Shards end one by one, and each decides on what it knows. The one that knew most stands. */
static bool is_better_informed(const addition *a, const wisdom_line *line) {
    const tuner *t = a->tuner;
    return t->options->shard.count > 1 && is_this_case(t, line) && !was_there(t, line) &&
           evaluations_of(line->record) > evaluations_of(json_array_get(a->records, 0));
}

/* Combining replaces only what the finals have measured again, and what is unverified replaces
 * nothing that is verified. */
static bool is_replaced(tuner *t, const wisdom_line *line) {
    point p;
    return is_this_case(t, line) && holds_for_capture(t, line) &&
           (!t->capture->variants || wisdom_is_automatic(line)) &&
           (!t->options->replay.no_verify || line->facts.is_unverified) &&
           (!kli_equal(t->options->conflict, "combine") || point_of_line(t, line, &p));
}

static kl_status add_record(wisdom_file *f, void *user) {
    const addition *a = user;
    const kli_model *model = a->tuner->capture->model;
    KLI_TRY(wisdom_expect_key(f, a->tuner->capture->key));
    EACH (line, f->lines)
        if (is_better_informed(a, line))
            return KL_OK;
    bool gives_variant = a->tuner->capture->variants && json_array_size(a->records);
    EACH (line, f->lines) {
        line->is_dropped = is_replaced(a->tuner, line);
        if (line->is_dropped && wisdom_is_automatic(line) && !gives_variant)
            report((place){0}, "note",
                   "%s: the record of an earlier variant is removed; a variant gets one only if it "
                   "gains beyond the noise in this run",
                   a->tuner->capture->label);
    }
    f->defaults = must(json_object());
    EACH (tunable, model->tunables)
        json_put(f->defaults, tunable->name,
                 kli_json_value(tunable->values.items[tunable->default_index]));
    for (size_t i = 0; i < json_array_size(a->records); i++)
        if (!wisdom_add(f, json_array_get(a->records, i), a->columns))
            return BAD_FILE("the winner has no valid time");
    return KL_OK;
}

static json_t *record_of(const tuner *t, const champion *winner, double default_time) {
    const capture *c = t->capture;
    json_t *environment = must(kli_json_environment(&t->device));
    json_put(environment, "device_name", kli_json_text(t->device_name));
    const kli_toolkit *toolkit;
    if (t->worker.backend->loads_cubins && kli_gpu_toolkit(&t->device, &toolkit) == KL_OK)
        json_put(environment, "nvrtc_version", json_integer(kli_nvrtc_version(toolkit)));
    json_t *record = must(json_pack("{so so}", "config", point_json(c->model, &winner->point),
                                    "problem_size", kli_json_axes(c->problem)));
    /* libkl ranks a variant against the record that it follows, which other finals have timed. */
    champion scaled = *winner;
    if (c->variants && c->variants->own_time > 0 && default_time > 0) {
        scaled.time *= c->variants->own_time / default_time;
        default_time = c->variants->own_time;
    }
    add_figures(record, &scaled, default_time);
    json_put(record, "evaluations", json_integer((json_int_t)t->measurements.all.count));
    if (t->options->replay.no_verify)
        json_put(record, "verified", json_false());
    stamp_record(c, winner->finding, record);
    must(kli_json_set_hash(record, "baked", c->baked));
    json_put(record, "environment", environment);
    return record;
}

kl_status write_wisdom(tuner *t, const champion *champions, size_t count, double default_time) {
    if (!count && !t->earlier_records.count)
        return KL_OK;
    addition a = {t, must(json_array()), tunable_names(t->capture->model)};
    for (size_t i = 0; i < count; i++)
        must(kli_json_append(a.records, record_of(t, &champions[i], default_time)));
    kl_status status = wisdom_update(t->wisdom_path, add_record, &a);
    json_decref(a.records);
    json_decref(a.columns);
    return status;
}
