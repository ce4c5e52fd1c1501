/* Chooses which configurations to measure. It knows nothing of kernels or devices. */
#ifndef KLTUNE_SEARCH_H
#define KLTUNE_SEARCH_H

#include "spec/model.h"

/* For each tunable, the index of its value; zeros after the last. */
typedef struct point {
    uint16_t at[KLI_MAX_TUNABLES];
} point;

typedef struct space {
    const kli_tunable *axes;
    size_t axis_count;
    uint64_t block_axes; /* a bit for each that the block size reads */

    /* Always gives the same answer for one point. */
    bool (*is_valid)(const point *p, void *user);

    /* Whether this search may propose the point now; may be NULL. Several searches share a space
     * this way, and one's share grows when another ends. */
    bool (*is_mine)(const point *p, void *user);
    void *user;
} space;

#define STRATEGY_NAMES "auto bayes random exhaustive block"

typedef struct search search;

/* `budget` is how many evaluations are planned, or SIZE_MAX. The same seed and the same calls give
 * the same proposals. */
search *search_create(const space *s, const char *strategy, size_t budget, uint64_t seed);
void search_destroy(search *s);

/* The strategy that runs: never "auto". */
const char *search_strategy(const search *s);

/* How many points are valid. `is_exact` is false for an estimate. */
double search_size(const search *s, bool *is_exact);

/* A point to propose before the strategy's own, in the order given. An invalid one is ignored. */
void search_start_from(search *s, const point *p);

/* A valid point that was neither proposed nor reported before. Earlier proposals need not have
 * been reported yet. False if none is found now; a later call may find one, if the share grew. */
bool search_propose(search *s, point *p);

/* A time, or INFINITY for a failure. The point need not have been proposed, and a second report of
 * it replaces the first. */
void search_report(search *s, const point *p, double time);

/* Results without a gain of 2%, after which a search of recorded spaces seldom found one. */
enum {
    USUAL_PATIENCE = 130
};

/* Whether the last `patience` results have brought no such gain. Results from before the first
 * proposal do not count, since the space may have grown; nor does a run of nearly all failures. */
bool search_has_settled(const search *s, size_t patience);

#endif
