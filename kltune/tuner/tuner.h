/* Tunes one capture.
 *
 *   search -> pool (compilers) -> worker (verifies, times) -> measurements (journal) -> search
 *
 * and at the end the finals, whose winner becomes wisdom. */
#ifndef KLTUNE_TUNER_H
#define KLTUNE_TUNER_H

#include "tuner/worker.h"
#include "search/search.h"
#include "store/journal.h"
#include "tuner/options.h"
#include "tuner/pool.h"

/* A configuration on its way to an outcome. */
typedef struct candidate {
    point point;
    binary *binary;
    const char *flaw;    /* why it has no binary */
    bool may_be_dropped; /* after one sample, if that is slow */
} candidate;

typedef struct measurement {
    point point;
    verdict verdict;
    double time;
    const char *reason; /* kept for the default alone */
} measurement;

/* Another run on the same capture and device: an earlier one, or one that is under way. */
typedef struct peer {
    journal_reader reader; /* first, so that it can be cast back */
    size_t shard_index;    /* SIZE_MAX unless it shares the space as this run does */
    bool has_ended;
} peer;

typedef struct measurements {
    journal_writer journal;
    const char *setup;
    const char *prefix; /* of the names of this tuning's journals */
    table by_point, peers_by_path;
    LIST(measurement *) all;
    LIST(peer *) peers;
    double *last_seen; /* when each shard last showed life */
    size_t counts[VERDICT_COUNT], resumed;
    const char *first_reasons[VERDICT_COUNT];
    const measurement *best;
} measurements;

typedef struct tuner {
    const capture *capture;
    const tune_options *options;
    double start, deadline;
    kli_device device;
    const char *device_name; /* that its wisdom goes under */
    const char *wisdom_path;
    LIST(json_t *) earlier_records; /* for this device and size, as they were at the start */
    LIST(point) earlier_points;     /* those records' configurations */
    worker worker;
    pool pool;
    LIST(candidate) waiting;
    candidate running;
    bool keeps_order; /* so that nothing overtakes the baseline */
    struct pollfd *files;
    search *search;
    measurements measurements;
    point default_point, baseline; /* what was captured, or else the default */
    double baseline_time;          /* 0 until it is known */
    double shown_at, synced_at;
} tuner;

typedef struct tune_result {
    bool was_skipped;
    const char *config;
    double time, noise;
    double default_time, captured_time; /* 0 for one that cannot run */
} tune_result;

/* tuner.c. `seconds` is its share of the time. */
kl_status tune(const capture *c, const tune_options *options, double seconds, tune_result *result);

kl_status check_default_agrees(const tuner *t);
bool is_valid_point(const point *p, void *user);

#define INTERRUPTED() BAD_FILE("interrupted; the same command resumes from the journal")

/* points.c */
void config_at(const kli_model *model, const point *p, kli_value *config);
point point_of(const kli_model *model, const kli_value *config);
bool same_point(const point *a, const point *b);
const char *point_text(const kli_model *model, const point *p);
json_t *point_json(const kli_model *model, const point *p);
json_t *tunable_names(const kli_model *model);

/* False unless the space has these values. A tunable that `names` lacks takes its default. */
bool point_from_json(const kli_model *model, const json_t *names, const json_t *values, point *p);

/* pipeline.c */
void pipeline_submit(tuner *t, candidate c, bool plain);
size_t pipeline_load(const tuner *t);

/* Waits a moment at most. Sets `has_outcome` if a candidate got one. */
kl_status pipeline_step(tuner *t, point *p, outcome *o, bool *has_outcome);

/* Forgets the candidates that the worker has not begun. */
void pipeline_cancel(tuner *t);

/* measurements.c */
kl_status measurements_open(tuner *t);
void measurements_close(tuner *t);
const measurement *measurements_find(const tuner *t, const point *p);

/* Both journal the outcome. The first also counts it, and tells the search. */
kl_status measurements_add(tuner *t, const point *p, const outcome *o);
kl_status measurements_journal(tuner *t, const char *event, const point *p, const outcome *o);

/* Shows life, and takes in what others have measured since the last time. */
void measurements_sync(tuner *t);
bool is_own_point(const point *p, void *user);
bool has_live_peer(const tuner *t);

/* finals.c */
kl_status run_finals(tuner *t, tune_result *result);
double finals_duration(const tuner *t);

/* wisdom.c */

/* Sets `is_tuned` if there is usable wisdom for this very device, size and source. */
kl_status consult_wisdom(tuner *t, bool *is_tuned);
void start_from_wisdom(tuner *t);
kl_status write_wisdom(tuner *t, const point *winner, const tune_result *result);

void add_figures(json_t *json, const tune_result *result);

/* progress.c */
void show_start(const tuner *t);
void show_progress(tuner *t, bool has_improved);
void show_failures(const tuner *t);
void show_result(const tuner *t, const tune_result *result);
void clear_progress(void);
const char *duration_text(double milliseconds);

#endif
