/* One probe on the device. It runs in the worker process. */
#ifndef KLTUNE_PROBE_RUN_H
#define KLTUNE_PROBE_RUN_H

#include "outcome.h"
#include "probe/subject.h"

/* How far a buffer's contents may be changed. */
typedef enum treatment {
    CAREFULLY, /* integers may be indices */
    FREELY,
    ON_TRIAL,  /* integers reach past every buffer, to see whether they are indices */
    NOT_AT_ALL /* it has the captured ones */
} treatment;

/* What the survey has found of a buffer. */
typedef struct handling {
    treatment treatment;
    bool is_output;
} handling;

/* In each pair, the default comes first. */
typedef struct probe_job {
    kli_value configs[2][KLI_MAX_TUNABLES];
    bool has_candidate; /* else it only asks whether the probe would count */
    data_style style;
    uint64_t seed;
    const double *values;
    const handling *handlings; /* of each buffer */
    kli_image images[2];
} probe_job;

/* The kernel runs in `working`, between wide margins that catch what it writes astray. */
typedef struct probe_memory {
    char *allocations[3];
    char *working, *reference, *before;
    size_t capacity;
} probe_memory;

/* Set the first four. */
typedef struct probe_bench {
    replay *replay;
    const subject *subject;
    /* Hears of each launch beforehand, and how long the default's took, since it may be the last.
     */
    void (*announce)(bool is_candidate, double milliseconds, void *user);
    void *user;
    probe_memory memory;
} probe_bench;

/* The verdict is MEASURED if both agree, WRONG if they do not, UNFIT if the probe does not count,
 * and FAULTED if the launch that was announced last has failed. The time is the default's. */
outcome run_probe(probe_bench *bench, const probe_job *job);

#endif
