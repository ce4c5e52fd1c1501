/* The points that were proposed or reported, and their times. */
#ifndef KLTUNE_SEARCH_HISTORY_H
#define KLTUNE_SEARCH_HISTORY_H

#include "common.h"

typedef struct trial {
    point point;
    double time;
    size_t number; /* from 1, in the order of first reports; 0 while it is pending */
} trial;

typedef KLI_LIST(trial *) trials;

/* Empty when all but `arena` and `space` is zero. */
typedef struct history {
    kli_arena *arena;
    const space *space;
    trials pending, reported; /* oldest first */
    trials ranked;            /* the reported ones, fastest first */
    trial **slots;
    size_t slot_count;
} history;

const trial *history_find(const history *h, const point *p);

/* Adds a new point, as pending. */
trial *history_add(history *h, const point *p);
void history_report(history *h, const point *p, double time);

/* Whether a valid point may be proposed now. */
bool history_is_open(const history *h, const point *p);

/* The same, of a point that may be invalid. */
bool history_allows(const history *h, const point *p);

#endif
