/* This process's place among the tuners of a job. */
#ifndef KLTUNE_SHARD_H
#define KLTUNE_SHARD_H

#include <stdbool.h>
#include <stddef.h>

/* Seconds. A shard that is silent for longer is taken for dead, and others take its share. */
#define LONGEST_SILENCE 10.0

/* In the journals' folder. */
#define CLAIMS_FOLDER ".claims"

typedef struct shard {
    size_t index, count;
} shard;

typedef struct placement {
    shard shard;
    size_t local_index, local_count; /* on this node */
    const char *source;              /* what the shard was concluded from */
    const char *array_job;           /* its id, or NULL */
    bool is_inferred;                /* from variables, so the others may not be what they seem */
    bool takes_over;                 /* the captures that no other has begun */
} placement;

/* From --shard, which may be NULL, or else from what a launcher and a job array have set. */
placement find_placement(const char *given, const char *journals);

/* For one that has all the work, on the GPU and the cores of its rank. */
placement place_alone(void);

/* False if the capture is left to others. Otherwise `within` is this tuner's place among those
 * that share it. */
bool shard_takes(shard own, size_t capture, size_t capture_count, shard *within);

#endif
