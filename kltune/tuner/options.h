/* The flags that `kltune` and `kltune run` share. */
#ifndef KLTUNE_OPTIONS_H
#define KLTUNE_OPTIONS_H

#include "flags.h"
#include "replay/replay.h"
#include "tuner/shard.h"

typedef struct tune_options {
    const char *output, *data_folder, *journals, *strategy, *conflict, *devices;
    double time, timeout; /* seconds; a timeout of 0 follows the kernel's own time */
    size_t evaluations, iterations, jobs, seed;
    size_t patience; /* a search ends after so many results without a gain; 0 for never */
    bool has_time;   /* --time was given, and is to be used */
    bool no_pch, is_one_of_many;
    bool renews; /* the records that were never probed, since the capture is of the current code */
    replay_options replay;
    shard shard; /* among those that share one capture */
} tune_options;

extern const flag tune_flags[];

/* What those flags have set. Values that are out of bounds are a wrong call. */
tune_options given_tune_options(void);

#endif
