/* A tuning as JSON: the summary that the page has too, and the whole of --json. */
#include <math.h>
#include <stdlib.h>

#include "report/tuning.h"

static json_t *config_of(const tuning *t, const row *r) {
    json_t *config = json_array();
    for (size_t i = 0; i < t->parameters.count; i++)
        config = kli_json_append(config, json_incref(value_at(t, r, i)));
    return config;
}

/* Both come from the finals or both from the search, so that they compare. 0 if there is none. */
static double time_of(const tuning *t, const row *r) {
    return !r ? 0 : t->has_finals ? r->final_time : r->reading.time;
}

static double noise_of(const tuning *t, const row *r) {
    return t->has_finals ? r->final_noise : r->reading.noise;
}

static json_t *result_of(const tuning *t, const row *r) {
    return time_of(t, r) > 0 ? json_pack("{so sf sf}", "config", config_of(t, r), "time",
                                         time_of(t, r), "noise", noise_of(t, r))
                             : json_null();
}

static void add_result(const tuning *t, json_t *json) {
    json_put(json, "from_finals", json_boolean(t->has_finals));
    json_put(json, "best", result_of(t, t->best));
    json_put(json, "default", result_of(t, t->default_row));
    double gain = NAN, noise = NAN;
    if (time_of(t, t->default_row) > 0) {
        gain = time_of(t, t->default_row) / time_of(t, t->best);
        noise = t->best == t->default_row
                    ? 0
                    : hypot(noise_of(t, t->best), noise_of(t, t->default_row));
    }
    json_put(json, "gain", json_measured(gain));
    json_put(json, "gain_noise", json_measured(noise));
}

static json_t *counts_of(const tuning *t) {
    json_int_t counts[VERDICT_COUNT] = {0};
    EACH (r, t->rows)
        counts[(*r)->reading.verdict]++;
    json_t *json = json_object();
    for (verdict v = 0; v < VERDICT_COUNT; v++)
        json = kli_json_set(json, verdict_names[v], json_integer(counts[v]));
    return json;
}

static void copy_key(json_t *to, const json_t *from, const char *key) {
    json_t *value = json_object_get(from, key);
    json_put(to, key, value ? json_incref(value) : json_null());
}

json_t *tuning_summary(const tuning *t) {
    const json_t *start = LAST(t->runs)->start;
    json_t *json = must(json_pack("{ss so ss ss ss}", "key", t->key, "problem_size",
                                  kli_json_axes(t->problem), "setup", t->setup, "device_name",
                                  t->device_name, "location", t->on_host ? "host" : "device"));
    copy_key(json, json_object_get(start, "environment"), "date");
    copy_key(json, start, "strategy");
    copy_key(json, start, "space_size");
    json_put(json, "journals", json_integer((json_int_t)t->runs.count));
    json_put(json, "elapsed", json_measured(t->duration));
    json_put(json, "interrupted", json_boolean(t->was_interrupted));
    json_t *names = json_array(), *steps = json_array();
    EACH (p, t->parameters)
        names = kli_json_append(names, json_string((*p)->name));
    EACH (step, t->improvements)
        steps = kli_json_append(steps, json_pack("[of]", json_measured(step->elapsed), step->time));
    json_put(json, "tunable_parameters", names);
    json_put(json, "automatic", json_boolean(t->is_automatic));
    add_result(t, json);
    copy_key(json, t->verdict_on_winner, "requires");
    copy_key(json, t->verdict_on_winner, "differs");
    copy_key(json, t->verdict_on_winner, "fallback");
    json_put(json, "counts", counts_of(t));
    json_put(json, "best_so_far", steps);
    return json;
}

static json_t *row_json(const tuning *t, const row *r) {
    json_t *json = must(json_pack("{so ss}", "config", config_of(t, r), "status",
                                  verdict_names[r->reading.verdict]));
    if (r->reading.verdict == MEASURED) {
        json_put(json, "time", json_real(r->reading.time));
        json_put(json, "noise", json_real(r->reading.noise));
    } else {
        json_put(json, "reason", json_string(r->reading.reason));
    }
    if (r->final_time > 0)
        json_put(json, "final_time", json_real(r->final_time));
    json_put(json, "compile_time", json_real(r->reading.compile_time));
    json_put(json, "elapsed", json_measured(r->reading.elapsed));
    return json;
}

/* Takes over the object. One left open lacks its closing brace. */
static void print_object(json_t *json, const char *before, bool is_left_open, FILE *out) {
    char *line = json_line(json);
    fputs(before, out);
    fwrite(line, 1, strlen(line) - is_left_open, out);
    free(line);
    json_decref(json);
}

/* A configuration at a time, each on its line. */
void write_json(const tunings *all, FILE *out) {
    fputs("{\"tunings\": [", out);
    EACH (t, *all) {
        print_object(tuning_summary(*t), t == all->items ? "\n" : ",\n", true, out);
        fputs(", \"configurations\": [", out);
        EACH (r, (*t)->rows)
            print_object(row_json(*t, *r), r == (*t)->rows.items ? "\n  " : ",\n  ", false, out);
        fputs("\n]}", out);
    }
    fputs("\n]}\n", out);
}
