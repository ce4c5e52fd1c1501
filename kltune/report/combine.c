/* Puts a tuning's runs on one clock and in one set of columns, and finds what stands. */
#include <math.h>
#include <stdlib.h>

#include "report/tuning.h"
#include "spec/config.h"

/* Seconds. Dates are cut to whole ones, and hosts' clocks differ. */
#define DATE_SLACK 5.0

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

typedef LIST(improvement) timeline;

static int oldest_first(const void *left, const void *right) {
    const tuning_run *a = *(const tuning_run *const *)left, *b = *(const tuning_run *const *)right;
    return a->date != b->date                       ? ORDER(a->date, b->date)
           : a->changed.tv_sec != b->changed.tv_sec ? ORDER(a->changed.tv_sec, b->changed.tv_sec)
                                                    : ORDER(a->changed.tv_nsec, b->changed.tv_nsec);
}

static int earliest_first(const void *a, const void *b) {
    return ORDER(((const improvement *)a)->elapsed, ((const improvement *)b)->elapsed);
}

/* The newest run's parameters lead. */
static void choose_columns(tuning *t) {
    for (size_t r = t->runs.count; r-- > 0;) {
        const tuning_run *run = t->runs.items[r];
        for (size_t i = 0; i < run->parameters.count; i++) {
            parameter *p = run->parameters.items[i];
            if (p->column != SIZE_MAX)
                continue;
            p->column = t->parameters.count;
            p->last_run = r;
            p->default_value = run->default_config ? run->default_config[i] : 0;
            PUSH(t->parameters, p);
        }
    }
}

/* A parameter that came later has its default, as it does when the tuner resumes. */
static value_index *in_columns(const tuning *t, size_t run_index, const value_index *own) {
    const tuning_run *run = t->runs.items[run_index];
    value_index *config = NEW(value_index, t->parameters.count + 1);
    EACH (p, t->parameters)
        config[(*p)->column] = (*p)->last_run > run_index ? (*p)->default_value : 0;
    for (size_t i = 0; i < run->parameters.count; i++)
        config[run->parameters.items[i]->column] = own[i];
    return config;
}

static row *find_row(const tuning *t, size_t run_index, const value_index *own) {
    return own ? table_find(&t->rows_by_config, (const char *)in_columns(t, run_index, own),
                            t->parameters.count * sizeof *own)
               : NULL;
}

/* A failure outweighs any success so far. Only a later stage tries it again, as after the
 * tolerance was widened. */
static row *take_reading(tuning *t, size_t run_index, reading r, double offset) {
    size_t stage = t->runs.items[run_index]->stage;
    r.config = in_columns(t, run_index, r.config);
    r.elapsed += offset;
    void **slot = table_at(&t->rows_by_config, (const char *)r.config,
                           t->parameters.count * sizeof *r.config);
    if (!*slot)
        PUSH(t->rows, *slot = NEW(row, 1));
    row *known = *slot;
    if (known->reading.verdict == MEASURED || known->stage < stage)
        *known = (row){.reading = r, .stage = stage};
    return known;
}

/* Whether it is a further shard of the runs from `first` on, which began before they were over. */
static bool joins_stage(const tuning *t, size_t first, size_t index) {
    const tuning_run *run = t->runs.items[index];
    bool overlaps = false;
    for (size_t i = first; i < index; i++) {
        const tuning_run *other = t->runs.items[i];
        if (other->shard_count != run->shard_count || other->shard_index == run->shard_index)
            return false;
        overlaps |= difftime(run->date, other->date) <= other->duration + DATE_SLACK;
    }
    return overlaps;
}

static timeline take_runs(tuning *t) {
    timeline successes = {0};
    double offset = 0;
    for (size_t i = 0, stage = 0; i < t->runs.count; i++) {
        tuning_run *run = t->runs.items[i];
        if (!joins_stage(t, stage, i)) {
            stage = i;
            offset = t->duration;
            t->was_interrupted = false;
        }
        run->stage = stage;
        t->duration = fmax(t->duration, offset + run->duration);
        t->was_interrupted |= !run->has_ended;
        EACH (r, run->measured) {
            const row *taken = take_reading(t, i, *r, offset);
            if (r->verdict == MEASURED)
                PUSH(successes, (improvement){offset + r->elapsed, r->time, taken});
        }
        /* The finals may hold what the search never met, such as the default. */
        EACH (r, run->finals)
            if (!find_row(t, i, r->config))
                take_reading(t, i, *r, offset);
        if (run->winner.config && !find_row(t, i, run->winner.config))
            take_reading(t, i, run->winner, offset + run->duration);
    }
    return successes;
}

static void find_improvements(tuning *t, timeline successes) {
    if (successes.items)
        qsort(successes.items, successes.count, sizeof(improvement), earliest_first);
    EACH (next, successes)
        if (next->row->reading.verdict == MEASURED &&
            (!t->improvements.count || next->time < LAST(t->improvements).time))
            PUSH(t->improvements, *next);
}

/* The last that held finals: of shards, that one knew most. SIZE_MAX if there is none. */
static size_t deciding_run(const tuning *t) {
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < t->runs.count; i++) {
        const tuning_run *run = t->runs.items[i];
        const tuning_run *rival = found == SIZE_MAX ? NULL : t->runs.items[found];
        if ((run->winner.config || run->finals.count) &&
            (!rival || rival->stage < run->stage ||
             difftime(run->date, rival->date) + run->duration >= rival->duration))
            found = i;
    }
    return found;
}

static row *note_final(tuning *t, size_t run_index, const reading *r) {
    row *known = find_row(t, run_index, r->config);
    if (!known || known->reading.verdict != MEASURED || r->verdict != MEASURED)
        return NULL;
    known->final_time = r->time;
    known->final_noise = r->noise;
    return known;
}

static void take_finals(tuning *t, size_t run_index) {
    const tuning_run *run = t->runs.items[run_index];
    EACH (r, run->finals)
        note_final(t, run_index, r);
    row *default_row = find_row(t, run_index, run->default_config);
    if (default_row && default_row->reading.verdict == MEASURED && run->default_time > 0)
        default_row->final_time = run->default_time;
    t->default_row = default_row;
    if (!(t->best = note_final(t, run_index, &run->winner)))
        EACH (r, t->rows)
            if ((*r)->final_time > 0 && (!t->best || (*r)->final_time < t->best->final_time))
                t->best = *r;
    t->has_finals = t->best != NULL;
    if (t->best == find_row(t, run_index, run->winner.config))
        t->verdict_on_winner = run->verdict_on_winner;
}

static void take_search(tuning *t) {
    t->default_row = find_row(t, t->runs.count - 1, LAST(t->runs)->default_config);
    EACH (r, t->rows)
        if ((*r)->reading.verdict == MEASURED &&
            (!t->best || (*r)->reading.time < t->best->reading.time))
            t->best = *r;
}

void combine_runs(tuning *t) {
    qsort((void *)t->runs.items, t->runs.count, sizeof(tuning_run *), oldest_first);
    const json_t *environment = json_object_get(LAST(t->runs)->start, "environment");
    const char *name = kli_string_at(environment, "device_name");
    const char *location = kli_string_at(environment, "location");
    t->device_name = name ? name : "";
    t->on_host = location && kli_equal(location, "host");
    choose_columns(t);
    EACH (p, t->parameters)
        t->is_automatic |= kli_starts_with((*p)->name, KLI_AUTOMATIC);
    find_improvements(t, take_runs(t));
    size_t decider = deciding_run(t);
    if (decider != SIZE_MAX)
        take_finals(t, decider);
    if (!t->has_finals)
        take_search(t);
}

json_t *value_at(const tuning *t, const row *r, size_t column) {
    return json_array_get(t->parameters.items[column]->values, r->reading.config[column]);
}
