/* What the journals say of one kernel, size and setup, over all runs and shards. */
#ifndef KLTUNE_REPORT_TUNING_H
#define KLTUNE_REPORT_TUNING_H

#include <stdio.h>
#include <time.h>

#include "json.h"
#include "outcome.h"

/* A value's place in its parameter's list. */
typedef uint32_t value_index;

/* The first in each list is null: the parameter had been taken out of the space. */
typedef struct parameter {
    const char *name;
    json_t *values;
    table indices;
    size_t column;             /* in the tuning's configurations */
    size_t last_run;           /* the newest that has it */
    value_index default_value; /* that run's default */
} parameter;

typedef struct reading {
    value_index *config; /* NULL if there is no reading */
    verdict verdict;
    double time, noise, compile_time; /* as in an outcome */
    double elapsed;                   /* seconds */
    const char *reason;               /* equal texts are one pointer; NULL after a success */
} reading;

typedef LIST(reading) readings;

/* One journal. Its configurations are in the order of its own parameters. */
typedef struct tuning_run {
    json_t *start;
    time_t date;
    struct timespec changed;
    size_t shard_index, shard_count;
    LIST(parameter *) parameters;
    value_index *default_config; /* may be NULL */
    readings measured, finals;
    reading winner;
    json_t *verdict_on_winner; /* its line; may be NULL */
    double default_time;       /* beside the winner; else 0 */
    double duration;
    bool has_ended;
    size_t stage; /* shards that ran side by side share one */
} tuning_run;

/* A configuration, with the reading that stands. */
typedef struct row {
    reading reading; /* in the tuning's columns, and on its clock */
    size_t stage;
    double final_time, final_noise; /* 0 unless it was in the finals that decided */
} row;

typedef struct improvement {
    double elapsed, time;
    const row *row;
} improvement;

typedef struct tuning {
    const char *key, *size, *setup;
    int64_t problem[3];
    table parameters_by_name;
    LIST(tuning_run *) runs;

    /* The rest is made by combine_runs. */
    const char *device_name;
    bool on_host, was_interrupted;
    bool is_automatic;               /* it searched the automatic tunables */
    const json_t *verdict_on_winner; /* of the run that decided; may be NULL */
    LIST(parameter *) parameters;
    LIST(row *) rows;
    table rows_by_config;
    LIST(improvement) improvements;
    double duration;
    const row *best, *default_row; /* either may be NULL */
    bool has_finals;               /* which then gave the times of those two */
} tuning;

typedef LIST(tuning *) tunings;

/* Sorted by kernel, size, kind and date. Journals that are of no use are skipped with a warning. */
tunings read_tunings(const kli_strings *journals);
void combine_runs(tuning *t);

json_t *value_at(const tuning *t, const row *r, size_t column);

/* All but the configurations. */
json_t *tuning_summary(const tuning *t);

void write_json(const tunings *all, FILE *out);
void write_csv(const tunings *all, FILE *out);
void write_page(const tunings *all, FILE *out);

#endif
