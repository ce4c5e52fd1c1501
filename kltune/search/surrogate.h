/* A Gaussian process that predicts a point's score from the scores of others. */
#ifndef KLTUNE_SEARCH_SURROGATE_H
#define KLTUNE_SEARCH_SURROGATE_H

#include "traits.h"

enum {
    MOST_SCORED = 256,
    MOST_PENDING = 64,
    MOST_ROWS = MOST_SCORED + MOST_PENDING
};

/* The first `scored` points have scores. The others are being measured: they are taken to score
 * as predicted, which leaves less to learn near them. */
typedef struct evidence {
    const point *points[MOST_ROWS];
    float scores[MOST_SCORED];
    size_t scored, count;
} evidence;

typedef struct surrogate surrogate;

surrogate *surrogate_create(kli_arena *arena, const traits *t);

/* Learns how much each trait matters, and the noise. surrogate_condition must follow. */
void surrogate_fit(surrogate *m, const evidence *e);

/* Quick if the points start with the same pointers as last time. */
void surrogate_condition(surrogate *m, const evidence *e);

/* By how much each point is expected to beat the highest score. */
void surrogate_gains(surrogate *m, const point *points, size_t count, float *gains);

#endif
