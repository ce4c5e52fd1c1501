#include "wisdom/ranking.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "spec/config.h"
#include "spec/limits.h"

enum {
    SAME_NAME = -1,
    SAME_CAPABILITY = 0,
    ANY_DEVICE = 1 << 20,
    UNVERIFIED = 1 << 21, /* added to any of those */
    OTHER_BAKED_COST = 4
};

kli_size kli_size_of(const int64_t problem[3]) {
    kli_size size = {.volume = 1};
    for (size_t axis = 0; axis < 3; axis++) {
        size.volume *= size.axes[axis] = (double)problem[axis];
        size.inverses[axis] = 1 / size.axes[axis];
    }
    return size;
}

/* A sum of logs orders as the product of the ratios does, which needs no logarithm. A smaller
 * record counts as further away: where the data fits in the cache, winners are poor guides to
 * larger sizes. */
double kli_size_distance(const kli_size *record, const kli_size *wanted) {
    double distance = 1;
    double growth = 1;
#pragma GCC unroll 3
    for (size_t axis = 0; axis < 3; axis++) {
        double above = wanted->axes[axis] * record->inverses[axis];
        distance *= MAX(above, record->axes[axis] * wanted->inverses[axis]);
        growth *= above;
    }
    return distance * MAX(growth * growth * growth, 1);
}

/* Lower is better. Of two capabilities equally near, the older wins. */
static int device_class(const kli_record *record, const kli_device *device) {
    if (kli_equal(record->device_name, device->name))
        return SAME_NAME;
    if (!record->capability)
        return ANY_DEVICE;
    int newer_by = record->capability - (int)device->attributes[KLI_COMPUTE_CAPABILITY];
    return 2 * abs(newer_by) + (newer_by > 0);
}

/* Another architecture fuses other operations, so a variant's bits are not proven there. */
static bool may_serve(const kli_record *record, const kli_device *device) {
    return kli_equal(record->location, device->location) &&
           (!record->automatic || !record->capability ||
            device_class(record, device) <= SAME_CAPABILITY);
}

/* How much of the problem one block covers; 1 where that is not known before a launch. */
static void find_tile(const kli_model *model, kli_env env, int64_t tile[3]) {
    int64_t block[3];
    if (model->block.axes[0] && !(model->block.reads & KLI_READS_LAUNCH) &&
        kli_eval_size(&model->block, &env, block) == KL_OK)
        env.block = block;
    unsigned unknown = KLI_READS_LAUNCH | (env.block ? 0 : KLI_READS_BLOCK);
    const kli_size_exprs *size = model->divisor.axes[0] ? &model->divisor : &model->block;
    bool tiled = size->axes[0] && !model->grid.axes[0] && model->grid.rule == KL_GRID_GIVEN;
    for (size_t axis = 0; axis < 3; axis++)
        if (!tiled || (size->axes[axis]->reads & unknown) ||
            kli_eval_integer(size->axes[axis], &env, &tile[axis]) != KL_OK || tile[axis] < 1)
            tile[axis] = 1;
}

#define ORDER_BY(a, b)                                                                             \
    do {                                                                                           \
        if ((a) != (b))                                                                            \
            return (a) < (b) ? -1 : 1;                                                             \
    } while (0)

/* Time comes after size and device, since times compare only within those. */
static int compare_candidates(const void *left, const void *right) {
    const kli_candidate *a = left;
    const kli_candidate *b = right;
    ORDER_BY(a->size.volume, b->size.volume);
    for (size_t axis = 0; axis < 3; axis++)
        ORDER_BY(a->record->problem[axis], b->record->problem[axis]);
    ORDER_BY(strcmp(a->record->device_name, b->record->device_name), 0);
    ORDER_BY(b->standing, a->standing);
    ORDER_BY(a->record->time, b->record->time);
    ORDER_BY(a->record, b->record);
    return 0;
}

/* Keeps the usable records of the best class, which it returns in `best`. */
static kl_status gather(kli_wisdom *wisdom, const kli_device *device, kli_ranking *ranking,
                        int *best) {
    const kli_record *first_dropped = NULL;
    const char *first_cause = NULL;
    size_t dropped = 0;
    KLI_EACH (record, wisdom->records) {
        if (!may_serve(record, device))
            continue;
        const kli_expr *condition;
        if (kli_is_of_other_code(wisdom, record)) {
            if (!ranking->of_other_code && kli_is_stale(wisdom, record))
                ranking->of_other_code = record;
        } else if (record->is_unverified && wisdom->strict) {
            return kli_wisdom_complain(wisdom, record->file, record->line,
                                       "this record was never verified; tune its launch again");
        } else if (kli_record_check(wisdom, record, device, &condition) == KL_OK) {
            int own = device_class(record, device) + (record->is_unverified ? UNVERIFIED : 0);
            ranking->count = own < *best ? 0 : ranking->count;
            if (own <= *best)
                ranking->candidates[ranking->count++] =
                    (kli_candidate){.record = record, .condition = condition};
            *best = MIN(own, *best);
        } else if (dropped++ == 0) {
            first_dropped = record;
            KLI_NEED(first_cause = kli_strdup(wisdom->arena, kl_last_error()));
        }
    }
    if (!first_dropped)
        return KL_OK;
    kli_set_error("%zu record%s dropped that this spec or device cannot run; in this one, %s",
                  dropped, dropped == 1 ? "" : "s", first_cause);
    wisdom->complaints = 0;
    return kli_wisdom_complain(wisdom, first_dropped->file, first_dropped->line, kl_last_error());
}

static bool is_same_size(const kli_candidate *a, const kli_candidate *b) {
    return memcmp(a->record->problem, b->record->problem, sizeof a->record->problem) == 0;
}

/* An embedded record that is faster than a folder's, on one device and size, does not tie with it.
 */
static void mark_yielding(kli_ranking *ranking) {
    for (size_t i = ranking->count; i-- > 0;) {
        kli_candidate *own = &ranking->candidates[i];
        const kli_candidate *slower = own + 1;
        own->yields = own->record->is_embedded &&
                      (i + 1 == ranking->count || slower->yields || !is_same_size(own, slower) ||
                       !kli_equal(own->record->device_name, slower->record->device_name));
    }
}

kl_status kli_ranking_build(kli_wisdom *wisdom, const kli_device *device, kli_ranking *ranking) {
    int best = INT_MAX;
    *ranking =
        (kli_ranking){.candidates = KLI_NEW(wisdom->arena, kli_candidate, wisdom->records.count)};
    KLI_NEED(ranking->candidates);
    KLI_TRY(gather(wisdom, device, ranking, &best));
    best -= best > ANY_DEVICE ? UNVERIFIED : 0;
    ranking->device_match = best == SAME_NAME         ? KL_MATCH_SIZE
                            : best == SAME_CAPABILITY ? KL_MATCH_CAPABILITY
                                                      : KL_MATCH_OTHER;
    for (kli_candidate *c = ranking->candidates; c < ranking->candidates + ranking->count; c++) {
        c->size = kli_size_of(c->record->problem);
        c->standing = kli_record_standing(c->record, wisdom->source_hash);
        find_tile(wisdom->model, (kli_env){.config = c->record->config, .device = device}, c->tile);
    }
    qsort(ranking->candidates, ranking->count, sizeof(kli_candidate), compare_candidates);
    mark_yielding(ranking);
    return KL_OK;
}

static inline bool is_before(kli_rank a, kli_rank b) {
    if (a.cost != b.cost)
        return a.cost < b.cost;
    if (a.candidate->standing != b.candidate->standing)
        return a.candidate->standing > b.candidate->standing;
    if (a.candidate->yields != b.candidate->yields)
        return b.candidate->yields;
    return a.candidate < b.candidate;
}

static bool hides(const kli_candidate *other, const kli_candidate *own) {
    return memcmp(other->tile, own->tile, sizeof own->tile) == 0 && !other->condition &&
           other->record->baked == own->record->baked && !other->record->policy &&
           is_before((kli_rank){.candidate = other}, (kli_rank){.candidate = own});
}

bool kli_ranking_can_select(const kli_ranking *ranking, const kli_model *model, size_t candidate) {
    const kli_candidate *all = ranking->candidates;
    const kli_candidate *own = &all[candidate];
    if (model->has_launch_restrictions)
        return true;
    for (size_t i = candidate; i-- > 0 && is_same_size(&all[i], own);)
        if (hides(&all[i], own))
            return false;
    for (size_t i = candidate + 1; i < ranking->count && is_same_size(&all[i], own); i++)
        if (hides(&all[i], own))
            return false;
    return true;
}

/* Covers rounding, in a bound that is worked out in another way than the cost. */
#define SLACK 1.001

/* `best` stays the first in the order that comes after `after`. */
static inline void consider(const kli_candidate *candidate, const int64_t problem[3],
                            const kli_size *size, kli_rank after, kli_rank *best) {
    kli_rank rank = {candidate, kli_size_distance(&candidate->size, size), after.baked};
    double padding = 1;
#pragma GCC unroll 3
    for (size_t axis = 0; axis < 3; axis++)
        padding *= MAX((double)candidate->tile[axis] * size->inverses[axis], 1);
    if (rank.cost > SLACK && rank.cost * padding > best->cost * SLACK)
        return;
    for (size_t axis = 0; axis < 3; axis++) {
        int64_t tile = candidate->tile[axis];
        if (tile > 1)
            rank.cost *= 1 + (double)(tile - 1 - (problem[axis] - 1) % tile) * size->inverses[axis];
    }
    if (memcmp(problem, candidate->record->problem, sizeof candidate->record->problem) == 0)
        rank.cost = 0;
    if (candidate->record->baked && candidate->record->baked != after.baked)
        rank.cost = MAX(rank.cost, 1) * OTHER_BAKED_COST;
    if ((!after.candidate || is_before(after, rank)) &&
        (!best->candidate || is_before(rank, *best)))
        *best = rank;
}

static inline double least_distance(double growth) {
    return growth * growth * growth * growth;
}

/* Walks outwards from the problem's volume. The ratio of volumes bounds the cost from below, so
 * each walk can stop early. */
bool kli_ranking_next(const kli_ranking *ranking, const int64_t problem[3], kli_rank *rank) {
    if (!ranking->count)
        return false;
    const kli_candidate *all = ranking->candidates;
    const kli_size size = kli_size_of(problem);
    kli_rank best = {NULL, INFINITY, rank->baked};
    size_t middle = 0;
    for (size_t span = ranking->count; span > 1; span -= span / 2)
        middle += all[middle + span / 2].size.volume <= size.volume ? span / 2 : 0;
    for (size_t i = middle;
         i < ranking->count && all[i].size.volume <= size.volume * MAX(best.cost, 1) * SLACK; i++)
        consider(&all[i], problem, &size, *rank, &best);
    for (size_t i = middle;
         i-- > 0 && least_distance(size.volume / all[i].size.volume) <= MAX(best.cost, 1) * SLACK;)
        consider(&all[i], problem, &size, *rank, &best);
    *rank = best;
    return best.candidate != NULL;
}
