/* Shows the other tuners of a job that a capture is in hand. A claim is a file that only one of
 * them can create; to replace one, they create the next in its series. */
#ifndef KLTUNE_CLAIM_H
#define KLTUNE_CLAIM_H

#include <time.h>

#include "child.h"

typedef enum claim_state {
    CLAIM_FREE,
    CLAIM_HELD, /* by a tuner that may have died, unless `touched` changes */
    CLAIM_DONE
} claim_state;

/* Set the stem of the series' paths. */
typedef struct claim {
    const char *stem;
    size_t number; /* those before it no longer count */
    struct timespec touched;
    child toucher; /* runs while this process holds it */
} claim;

/* Moves on to the latest of the series. */
claim_state claim_look(claim *c);

/* False if another was first. Where no claim can be written, it succeeds without one. */
bool claim_take(claim *c);

/* Does nothing unless this process holds it. One that is not done is free again. */
void claim_end(claim *c, bool is_done);

#endif
