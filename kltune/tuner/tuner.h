/* Tunes one capture.
 *
 *   search -> pool (compilers) -> worker (verifies, times) -> measurements (journal) -> search
 *
 * and at the end the finals, whose winner becomes wisdom once the probes have shown where it is
 * right. */
#ifndef KLTUNE_TUNER_H
#define KLTUNE_TUNER_H

#include "probe/prober.h"
#include "search/search.h"
#include "store/journal.h"
#include "store/wisdom_file.h"
#include "tuner/options.h"
#include "tuner/pool.h"
#include "tuner/variants.h"
#include "tuner/worker.h"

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

/* How far a configuration is probed. */
typedef enum depth {
    SCREENING,     /* only with what has had others rejected */
    UNTIL_FAILURE, /* for one that must need no condition */
    IN_FULL
} depth;

typedef struct judgement {
    point point;
    depth depth;
    const finding *finding;
} judgement;

typedef struct tuner {
    const capture *capture;
    const tune_options *options;
    double start, deadline;
    kli_device device;
    const char *device_name; /* that its wisdom goes under */
    const char *wisdom_path;
    LIST(json_t *) earlier_records; /* for this device and size, as they were at the start */
    LIST(point) earlier_points;     /* those records' configurations */
    LIST(point) unproven_points;    /* of those that need only probes, to be written anew */
    bool has_settled, was_cut_short;
    bool needs_no_search; /* since one of them has passed */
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
    bool is_unsteady;              /* the baseline did not give the reference */
    bool blames_wisdom;            /* for a captured result that the default does not give */
    subject subject;
    prober prober;
    LIST(judgement) judged;
    size_t probe_count, rejections;
    double probe_seconds;
    bool may_be_damaged; /* the worker's memory, by a probe that went astray */
    double shown_at, synced_at;
} tuner;

typedef struct tune_result {
    bool was_skipped;
    bool was_cut_short;  /* by its time, while it was still gaining */
    bool has_settled;    /* it stopped by itself, before the end of the space */
    const char *why_not; /* no record was written; or NULL */
    const char *config;
    const kli_value *values; /* of that */
    const char *condition;   /* may be NULL */
    double time, noise;
    size_t evaluations;
    bool has_condition;                 /* that a reader of the summary should know of */
    bool has_bug;                       /* some values of the spec's tunables change the result */
    bool is_within_noise;               /* its gain over the captured configuration */
    bool is_unsteady;                   /* as the tuner's */
    const char *fallback;               /* for the launches that break it; may be NULL */
    double default_time, captured_time; /* 0 for one that cannot run */
} tune_result;

/* A configuration that becomes a record. */
typedef struct champion {
    point point;
    double time, noise;
    const finding *finding;
} champion;

/* Of a list of configurations, the first that is right, and the first after it that needs no
 * condition, if that one does. SIZE_MAX for none. */
typedef struct vetted {
    size_t best, fallback;
    const finding *finding; /* of the best */
} vetted;

/* tuner.c. `seconds` is its share of the time. */
kl_status tune(const capture *c, const tune_options *options, double seconds, tune_result *result);

/* automatic.c. First the spec's tunables, and then the automatic ones around their winner. `varied`
 * names the values that are not to be baked in. */
kl_status tune_all(const capture *c, const tune_options *options, kli_strings varied,
                   double seconds, tune_result *result);

/* For configurations that another tuner has measured. It writes no file. */
kl_status vet(const capture *c, const tune_options *options, const point *points, size_t count,
              vetted *v);

/* Whether the default gives the capture's reference, in a few launches. It writes no file. */
bool repeats_itself(const capture *c, const tune_options *options);

kl_status check_default_agrees(tuner *t);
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

/* The same, for one who gives the worker its work. */
kl_status pipeline_wait(tuner *t, outcome *o, bool *has_outcome);
double launch_time_limit(const tuner *t);

/* Before a measurement that follows probes. */
kl_status mend_worker(tuner *t);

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

/* probing.c. The worker must have no candidate. */

/* One that is rejected is recorded as wrong. The finding lasts. */
kl_status judge(tuner *t, const point *p, depth how, const finding **out);

/* Refuses a capture that can prove nothing. */
kl_status check_can_tell(tuner *t);
double probes_duration(const tuner *t);

/* Whether every configuration but the default would get a condition too. */
static inline bool binds_all(const tuner *t, const finding *f) {
    return f->unproven.count || t->subject.pins.count;
}

/* vetting.c. False in `is_right` if it fails on the captured launch itself. */
kl_status replay_once(tuner *t, const point *p, bool *is_right);
kl_status vet_in_order(tuner *t, const point *points, size_t count, vetted *v);

/* renewal.c */
kl_status renew_wisdom(tuner *t);
bool is_to_be_renewed(tuner *t, const wisdom_line *line, point *p);

/* Adds to a record the code that it was probed on, and its condition. */
void stamp_record(const capture *c, const finding *f, json_t *record);

/* wisdom.c */

/* False unless it is a record that this capture can run. */
bool point_of_line(tuner *t, const wisdom_line *line, point *p);

/* Sets `is_tuned` if there is usable wisdom for this very device, size and code. */
kl_status consult_wisdom(tuner *t, bool *is_tuned);
void start_from_wisdom(tuner *t);
kl_status write_wisdom(tuner *t, const champion *champions, size_t count, double default_time);

void add_figures(json_t *json, const champion *c, double default_time);

/* progress.c */
void show_start(const tuner *t);
void show_progress(tuner *t, bool has_improved);
void show_settled(const tuner *t);
void show_failures(const tuner *t);
void show_rejection(tuner *t, const point *p, const finding *f);
void show_finding(const tuner *t, const point *p, const finding *f);
void show_result(const tuner *t, const tune_result *result);
void clear_progress(void);
const char *duration_text(double milliseconds);

#endif
