/* What became of one configuration. */
#ifndef KLTUNE_OUTCOME_H
#define KLTUNE_OUTCOME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum verdict {
    MEASURED,
    NOT_COMPILED,
    UNFIT, /* the device refuses the launch */
    FAULTED,
    TIMED_OUT,
    WRONG,
    VERDICT_COUNT
} verdict;

/* As journals spell them. */
extern const char *const verdict_names[VERDICT_COUNT];

typedef struct outcome {
    verdict verdict;
    double time, noise; /* milliseconds, and a fraction of them */
    size_t samples;
    double compile_time; /* milliseconds */
    /* Of a probe: whether the default changed anything, and why it has not run. */
    bool has_changed, lacks_memory;
    /* A bit for each of the first buffers that it wrote to, and that is not all zeros then. */
    uint64_t written, not_zeroed;
    char reason[2000];
} outcome;

/* Cuts the reason short if needed. */
void set_failure(outcome *o, verdict v, const char *reason);

#endif
