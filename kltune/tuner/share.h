/* Which captures a tuner takes: its own, and then those of tuners that did not come or have died.
 */
#ifndef KLTUNE_SHARE_H
#define KLTUNE_SHARE_H

#include "tuner/batch.h"

typedef struct share {
    placement where;
    LIST(struct portion) portions; /* one for each capture */
    struct portion *current;
    double start;
} share;

/* Also tells the user what the share is, and why. */
share share_open(const batch *items, const tune_options *options, placement where);

/* Ends the capture before, and gives the next with this tuner's place among those that share it.
 * False if none is left, or on an interrupt. */
bool share_next(share *s, size_t *capture_index, shard *within);

#endif
