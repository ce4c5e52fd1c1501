#include "wisdom/ranking.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "spec/config.h"
#include "spec/limits.h"

enum {
    SAME_NAME = -1,
    SAME_CAPABILITY = 0,
    ANY_DEVICE = INT_MAX - 1,
    UNUSABLE = INT_MAX
};

const char *kli_match_name(kl_match match) {
    static const char *const names[] = {"default",    "exact", "size",
                                        "capability", "other", "pinned"};
    return names[match];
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

/* How much of the problem one block covers; 1 where that is not known before a launch. */
static void find_tile(const kli_model *model, const kli_env *given, int64_t tile[3]) {
    kli_env env = *given;
    int64_t block[3];
    unsigned unknown = KLI_READS_LAUNCH | KLI_READS_BLOCK;
    if (model->block.axes[0] && !(model->block.reads & unknown) &&
        kli_eval_size(&model->block, &env, block) == KL_OK) {
        env.block = block;
        unknown = KLI_READS_LAUNCH;
    }
    const kli_size_exprs *size = model->divisor.axes[0] ? &model->divisor : &model->block;
    bool tiled = size->axes[0] && !model->grid.axes[0] && model->grid_rule == KL_GRID_GIVEN;
    for (size_t axis = 0; axis < 3; axis++)
        if (!tiled || (size->axes[axis]->reads & unknown) ||
            kli_eval_integer(size->axes[axis], &env, &tile[axis]) != KL_OK || tile[axis] < 1)
            tile[axis] = 1;
}

static kli_candidate make_candidate(const kli_model *model, const kli_record *record,
                                    const kli_device *device, const char *source_hash) {
    kli_candidate candidate = {
        .volume = 1,
        .current = record->source_hash && kli_equal(record->source_hash, source_hash),
        .record = record,
    };
    for (size_t axis = 0; axis < 3; axis++) {
        candidate.problem[axis] = record->problem[axis];
        candidate.size[axis] = (double)record->problem[axis];
        candidate.inverse[axis] = 1 / candidate.size[axis];
        candidate.volume *= candidate.size[axis];
    }
    find_tile(model, &(kli_env){.config = record->config, .device = device}, candidate.tile);
    return candidate;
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
    ORDER_BY(a->volume, b->volume);
    for (size_t axis = 0; axis < 3; axis++)
        ORDER_BY(a->record->problem[axis], b->record->problem[axis]);
    ORDER_BY(strcmp(a->record->device_name, b->record->device_name), 0);
    ORDER_BY(a->record->time, b->record->time);
    ORDER_BY(a->record, b->record);
    return 0;
}

static kl_status classify(kli_wisdom *wisdom, const kli_device *device, int *classes) {
    const kli_record *first_dropped = NULL;
    const char *first_cause = NULL;
    size_t dropped = 0;
    for (size_t i = 0; i < wisdom->records.count; i++) {
        const kli_record *record = &wisdom->records.items[i];
        classes[i] = UNUSABLE;
        if (record->on_host != device->is_host)
            continue;
        if (record->config && kli_config_check(wisdom->model, record->config, device) == KL_OK) {
            classes[i] = device_class(record, device);
        } else if (dropped++ == 0) {
            first_dropped = record;
            first_cause =
                record->config ? kli_strdup(wisdom->arena, kl_last_error()) : record->flaw;
            KLI_NEED(first_cause);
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
    return memcmp(a->problem, b->problem, sizeof a->problem) == 0;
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

/* The last group is filled up with copies of the last candidate. */
static kl_status make_groups(kli_arena *arena, kli_ranking *ranking) {
    size_t count = (ranking->count + KLI_GROUP - 1) / KLI_GROUP;
    ranking->is_linear = true;
    KLI_NEED(ranking->groups = KLI_NEW(arena, kli_group, count));
    for (size_t i = 0; i < count * KLI_GROUP; i++) {
        const kli_candidate *candidate =
            &ranking->candidates[i < ranking->count ? i : ranking->count - 1];
        kli_group *group = &ranking->groups[i / KLI_GROUP];
        for (size_t axis = 0; axis < 3; axis++) {
            group->size[axis][i % KLI_GROUP] = (float)candidate->size[axis];
            group->inverse[axis][i % KLI_GROUP] = (float)candidate->inverse[axis];
            group->tile[axis][i % KLI_GROUP] = (float)candidate->tile[axis];
            ranking->is_linear &=
                axis == 0 || (candidate->problem[axis] == 1 && candidate->tile[axis] == 1);
        }
    }
    return KL_OK;
}

kl_status kli_ranking_build(kli_wisdom *wisdom, const kli_device *device, const char *source_hash,
                            kli_ranking *ranking) {
    size_t total = wisdom->records.count;
    int *classes = KLI_NEW(wisdom->arena, int, total);
    KLI_NEED(classes);
    KLI_TRY(classify(wisdom, device, classes));
    int best = ANY_DEVICE;
    size_t count = 0;
    for (size_t i = 0; i < total; i++) {
        if (classes[i] < best) {
            best = classes[i];
            count = 0;
        }
        count += classes[i] == best;
    }
    *ranking = (kli_ranking){.device_match = best == SAME_NAME         ? KL_MATCH_SIZE
                                             : best == SAME_CAPABILITY ? KL_MATCH_CAPABILITY
                                                                       : KL_MATCH_OTHER};
    KLI_NEED(ranking->candidates = KLI_NEW(wisdom->arena, kli_candidate, count));
    for (size_t i = 0; i < total; i++)
        if (classes[i] == best)
            ranking->candidates[ranking->count++] =
                make_candidate(wisdom->model, &wisdom->records.items[i], device, source_hash);
    qsort(ranking->candidates, count, sizeof(kli_candidate), compare_candidates);
    mark_yielding(ranking);
    return make_groups(wisdom->arena, ranking);
}

static inline bool is_before(kli_rank a, kli_rank b) {
    if (a.cost != b.cost)
        return a.cost < b.cost;
    if (a.candidate->current != b.candidate->current)
        return a.candidate->current;
    if (a.candidate->yields != b.candidate->yields)
        return b.candidate->yields;
    return a.candidate < b.candidate;
}

static bool hides(const kli_candidate *other, const kli_candidate *own) {
    return memcmp(other->tile, own->tile, sizeof own->tile) == 0 &&
           is_before((kli_rank){other, 0}, (kli_rank){own, 0});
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

typedef struct search {
    const kli_ranking *ranking;
    const int64_t *problem;
    double size[3], inverse[3];
    kli_rank after, best;
} search;

#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))

/* Covers the rounding of floats in a lower bound. */
#define SLACK 1.001F

/* A sum of logs orders as the product of the ratios does, which needs no logarithm. A smaller
 * record counts as further away: where the data fits in the cache, winners are poor guides to
 * larger sizes. */
static inline void consider(search *s, size_t axes, const kli_candidate *candidate) {
    kli_rank rank = {candidate, 1};
    double growth = 1;

    int64_t difference = 0;
#pragma GCC unroll 3
    for (size_t axis = 0; axis < axes; axis++) {
        int64_t tile = candidate->tile[axis];
        int64_t padding = tile - 1 - (s->problem[axis] - 1) % tile;
        double above = s->size[axis] * candidate->inverse[axis];
        double below = candidate->size[axis] * s->inverse[axis];
        rank.cost *= LARGER(above, below) * (1 + (double)padding * s->inverse[axis]);
        growth *= above;
        difference |= s->problem[axis] ^ candidate->problem[axis];
    }
    double if_smaller = rank.cost * growth * growth * growth;
    rank.cost = LARGER(if_smaller, rank.cost);

    if (!difference)
        rank.cost = 0;
    if ((!s->after.candidate || is_before(s->after, rank)) &&
        (!s->best.candidate || is_before(rank, s->best)))
        s->best = rank;
}

/* The loops over a group have a fixed length and no branch, so that compilers vectorise them. */
static inline void bound_costs(const search *s, size_t axes, const kli_group *group,
                               float bounds[KLI_GROUP]) {
    float size[3];
    float inverse[3];
    float inverse_volume = 1;
    for (size_t axis = 0; axis < axes; axis++) {
        size[axis] = (float)s->size[axis];
        inverse[axis] = (float)s->inverse[axis];
        inverse_volume *= inverse[axis];
    }
    for (size_t i = 0; i < KLI_GROUP; i++) {
        float ratio = 1;
        float growth = 1;
        float padding = inverse_volume;
#pragma GCC unroll 3
        for (size_t axis = 0; axis < axes; axis++) {
            float above = size[axis] * group->inverse[axis][i];
            float below = group->size[axis][i] * inverse[axis];
            float tile = group->tile[axis][i];
            ratio *= LARGER(above, below);
            growth *= above;
            padding *= LARGER(tile, size[axis]);
        }
        float if_larger = ratio * padding;
        float if_smaller = if_larger * growth * growth * growth;

        /* Padding does not count at the exact size: the gate lets it in only away from that. */
        float padded = LARGER(if_smaller, if_larger);

        float gate = (ratio - SLACK) * 1e6F;
        bounds[i] = SMALLER(padded, gate);
    }
}

static inline uint32_t at_most(const float bounds[KLI_GROUP], float limit) {
#define FOUR_BITS(n) 1U << (n), 2U << (n), 4U << (n), 8U << (n)
    static const uint32_t bits[KLI_GROUP] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),
                                             FOUR_BITS(12), FOUR_BITS(16), FOUR_BITS(20),
                                             FOUR_BITS(24), FOUR_BITS(28)};
    uint32_t set = 0;
    for (size_t i = 0; i < KLI_GROUP; i++)
        set |= bits[i] & -(uint32_t)(bounds[i] <= limit);
    return set;
}

static inline float least_of(const float bounds[KLI_GROUP]) {
    float eight[8];
    float four[4];
    for (size_t i = 0; i < 8; i++) {
        float first = SMALLER(bounds[i], bounds[i + 8]);
        float second = SMALLER(bounds[i + 16], bounds[i + 24]);
        eight[i] = SMALLER(first, second);
    }
    for (size_t i = 0; i < 4; i++)
        four[i] = SMALLER(eight[i], eight[i + 4]);
    float first = SMALLER(four[0], four[1]);
    float second = SMALLER(four[2], four[3]);
    return SMALLER(first, second);
}

/* Costs the most promising candidate exactly, and then only those that could still beat it. */
static inline void search_group(search *s, size_t axes, size_t index) {
    const kli_candidate *first = s->ranking->candidates + index * KLI_GROUP;
    size_t count = s->ranking->count - index * KLI_GROUP;
    uint32_t left = count < KLI_GROUP ? (1U << count) - 1 : UINT32_MAX;
    float bounds[KLI_GROUP];
    bound_costs(s, axes, &s->ranking->groups[index], bounds);
    uint32_t least = at_most(bounds, least_of(bounds)) & left;
    if (least)
        consider(s, axes, first + __builtin_ctz(least));
    left &= at_most(bounds, (float)s->best.cost * SLACK) & ~(least & -least);
    for (; left; left &= left - 1)
        consider(s, axes, first + __builtin_ctz(left));
}

static inline bool find_next(const kli_ranking *ranking, size_t axes, const int64_t problem[3],
                             kli_rank *rank) {
    search s = {.ranking = ranking, .problem = problem, .after = *rank, .best = {NULL, INFINITY}};
    double volume = 1;
#pragma GCC unroll 3
    for (size_t axis = 0; axis < axes; axis++) {
        s.size[axis] = (double)problem[axis];
        s.inverse[axis] = 1 / s.size[axis];
        volume *= s.size[axis];
    }

    const kli_candidate *all = ranking->candidates;
    size_t groups = (ranking->count + KLI_GROUP - 1) / KLI_GROUP;
    size_t middle = 0;
    for (size_t span = groups; span > 1; span -= span / 2)
        middle += all[(middle + span / 2) * KLI_GROUP].volume <= volume ? span / 2 : 0;

    /* The ratio of volumes is a lower bound of the cost, so each walk outwards can stop early. */
    size_t low = middle;
    size_t high = middle;
    for (size_t next = middle;;) {
        search_group(&s, axes, next);
        double reach = LARGER(s.best.cost, 1) * SLACK;
        if (low > 0 && all[low * KLI_GROUP - 1].volume * reach >= volume)
            next = --low;
        else if (high + 1 < groups && all[(high + 1) * KLI_GROUP].volume <= volume * reach)
            next = ++high;
        else
            break;
    }
    *rank = s.best;
    return s.best.candidate != NULL;
}

/* Flattened, so that each count of axes gets code of its own. */
__attribute__((flatten)) bool kli_ranking_next(const kli_ranking *ranking, const int64_t problem[3],
                                               kli_rank *rank) {
    if (!ranking->count)
        return false;
    bool is_linear = ranking->is_linear && problem[1] == 1 && problem[2] == 1;
    return is_linear ? find_next(ranking, 1, problem, rank) : find_next(ranking, 3, problem, rank);
}
