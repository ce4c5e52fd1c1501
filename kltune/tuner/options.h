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
    bool no_pch, is_one_of_many;
    replay_options replay;
    shard shard; /* among those that share one capture */
} tune_options;

/* `more` are the command's own flags, and may be NULL. Returns the other arguments. */
kli_strings read_tune_options(int argc, char **argv, const flag *more, const char *usage,
                              tune_options *options);

#endif
