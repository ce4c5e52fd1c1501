/* Proposes the point from which a model of the times so far expects most. */
#ifndef KLTUNE_SEARCH_BAYES_H
#define KLTUNE_SEARCH_BAYES_H

#include "sampler.h"

typedef struct bayes bayes;

/* It lives in the history's arena. */
bayes *bayes_create(const history *h, sampler *points, uint64_t seed);

/* False if it comes across no open point, though there may be one. */
bool bayes_propose(bayes *b, point *p);

#endif
