/* This process's place among the tuners of a job. */
#ifndef KLTUNE_SHARD_H
#define KLTUNE_SHARD_H

#include <stdbool.h>
#include <stddef.h>

typedef struct shard {
    size_t index, count;
} shard;

typedef struct placement {
    shard shard;
    size_t local_index, local_count; /* on this node */
} placement;

/* From --shard, which may be NULL, or else from what MPI's or Slurm's launcher has set. */
placement find_placement(const char *given);

/* False if the capture is left to others. Otherwise `within` is this tuner's place among those
 * that share it. */
bool shard_takes(shard own, size_t capture, size_t capture_count, shard *within);

#endif
