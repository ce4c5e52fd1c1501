#include "model/ranking.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "model/config.h"
#include "model/limits.h"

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
        if (record->on_host)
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
    return KL_OK;
}

static inline bool is_before(kli_rank a, kli_rank b) {
    if (a.cost != b.cost)
        return a.cost < b.cost;
    if (a.candidate->current != b.candidate->current)
        return a.candidate->current;
    return a.candidate < b.candidate;
}

typedef struct search {
    const int64_t *problem;
    double size[3], inverse[3];
    kli_rank after, best;
} search;

static inline double larger(double a, double b) {
    return a > b ? a : b;
}

/* A sum of |log ratio| orders as the product of the ratios does, which needs no logarithm. */
static inline void consider(search *s, const kli_candidate *candidate) {
    kli_rank rank = {candidate, 1};
    for (size_t axis = 0; axis < 3; axis++)
        rank.cost *= larger(s->size[axis] * candidate->inverse[axis],
                            candidate->size[axis] * s->inverse[axis]);
    if (rank.cost < 1.000001 &&
        memcmp(s->problem, candidate->record->problem, 3 * sizeof(int64_t)) == 0) {
        rank.cost = 0;
    } else {
        if (rank.cost > s->best.cost)
            return;
        for (size_t axis = 0; axis < 3; axis++) {
            int64_t tile = candidate->tile[axis];
            int64_t excess = tile == 1 ? 0 : s->problem[axis] % tile;
            if (excess)
                rank.cost *= 1 + (double)(tile - excess) * s->inverse[axis];
        }
    }
    if ((!s->after.candidate || is_before(s->after, rank)) &&
        (!s->best.candidate || is_before(rank, s->best)))
        s->best = rank;
}

bool kli_ranking_next(const kli_ranking *ranking, const int64_t problem[3], kli_rank *rank) {
    if (!ranking->count)
        return false;
    search s = {.problem = problem, .after = *rank, .best = {NULL, INFINITY}};
    double volume = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        s.size[axis] = (double)problem[axis];
        s.inverse[axis] = 1 / s.size[axis];
        volume *= s.size[axis];
    }
    const kli_candidate *all = ranking->candidates;
    size_t middle = 0;
    for (size_t span = ranking->count; span > 1; span -= span / 2)
        middle += all[middle + span / 2].volume <= volume ? span / 2 : 0;

    /* The ratio of volumes is a lower bound of the cost, so each walk outwards can stop early. */
    const double slack = 1 + 1e-9;
    for (size_t i = middle + 1; i-- > 0;) {
        if (all[i].volume * larger(s.best.cost, 1) * slack < volume)
            break;
        consider(&s, &all[i]);
    }
    for (size_t i = middle + 1; i < ranking->count; i++) {
        if (volume * larger(s.best.cost, 1) * slack < all[i].volume)
            break;
        consider(&s, &all[i]);
    }
    *rank = s.best;
    return s.best.candidate != NULL;
}
