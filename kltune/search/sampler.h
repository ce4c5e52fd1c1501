/* Finds valid points by walking through the combinations in a shuffled order, as far as needed. */
#ifndef KLTUNE_SEARCH_SAMPLER_H
#define KLTUNE_SEARCH_SAMPLER_H

#include "history.h"

typedef struct sampler sampler;

/* Varies the axes whose bits are set in `axes`, and keeps the others as in `base`. It lives in the
 * history's arena. */
sampler *sampler_create(const history *h, uint64_t axes, const point *base, uint64_t seed);

/* How many points are valid. */
double sampler_size(const sampler *s, bool *is_exact);

/* A point that may be proposed now. One that is not proposed comes round again. */
bool sampler_next(sampler *s, point *p);

/* Up to `most` such points, each once, for a small and bounded effort. Returns how many. */
size_t sampler_some(sampler *s, point *points, size_t most);

/* A point that may be proposed now, drawn by the priors. False if the space has none, or once they
 * have led to no new point. */
bool sampler_by_priors(sampler *s, point *p);

#endif
