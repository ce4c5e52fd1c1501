/* The ways in which two points can differ, as the model sees them. */
#ifndef KLTUNE_SEARCH_TRAITS_H
#define KLTUNE_SEARCH_TRAITS_H

#include <math.h>

#include "common.h"

/* Gives a level to each value of one axis. Two values are as far apart as their levels, and at
 * most 1. */
typedef struct trait {
    size_t axis;
    const float *levels;
    float usual_weight; /* before there is evidence */
    bool marks_powers;  /* the level is 1 for a power of two, else 0 */
} trait;

enum {
    MOST_TRAITS = 3 * KLI_MAX_TUNABLES
};

static inline float level_at(const trait *t, const point *p) {
    return t->levels[p->at[t->axis]];
}

static inline float apart(float level, float other) {
    return fminf(fabsf(level - other), 1);
}

typedef struct traits {
    trait items[MOST_TRAITS];
    size_t count;
    uint16_t *sorted[KLI_MAX_TUNABLES]; /* for each axis, its values' indices, smallest first */
    uint16_t *ranks[KLI_MAX_TUNABLES];  /* and the inverse of that */
} traits;

const traits *traits_of(kli_arena *arena, const space *s);

/* By the usual weights. */
float usual_distance(const traits *t, const point *a, const point *b);

/* Of the axes that mix powers of two with other values, how many have one at this point. */
float count_powers(const traits *t, const point *p);

#endif
