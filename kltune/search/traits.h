/* The ways in which two points can differ, as the model sees them. */
#ifndef KLTUNE_SEARCH_TRAITS_H
#define KLTUNE_SEARCH_TRAITS_H

#include "common.h"

/* Gives a level to each value of one axis. Two values are as far apart as their levels, and at
 * most 1. */
typedef struct trait {
    size_t axis;
    const float *levels;
    float usual_weight; /* before there is evidence */
} trait;

enum {
    MOST_TRAITS = 3 * KLI_MAX_TUNABLES
};

typedef struct traits {
    trait items[MOST_TRAITS];
    size_t count;
    uint16_t *sorted[KLI_MAX_TUNABLES]; /* for each axis, its values' indices, smallest first */
    uint16_t *ranks[KLI_MAX_TUNABLES];  /* and the inverse of that */
} traits;

const traits *traits_of(kli_arena *arena, const space *s);

#endif
