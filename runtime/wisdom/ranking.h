/* Selection: the records that suit one device, and their order for any problem size. */
#ifndef KLI_RANKING_H
#define KLI_RANKING_H

#include "wisdom/records.h"

/* A problem size, ready to be compared with others. */
typedef struct kli_size {
    double volume, axes[3], inverses[3];
} kli_size;

kli_size kli_size_of(const int64_t problem[3]);

/* How poor a guide a record of one size is for another; 1 for the same. */
double kli_size_distance(const kli_size *record, const kli_size *wanted);

typedef struct kli_candidate {
    kli_size size;
    int64_t tile[3];
    int standing;
    bool yields; /* embedded, so it loses a tie */
    const kli_record *record;
    const kli_expr *condition; /* may be NULL */
} kli_candidate;

typedef struct kli_ranking {
    kli_candidate *candidates; /* by volume */
    size_t count;
    kl_match device_match;           /* KL_MATCH_SIZE where the device is the same */
    const kli_record *of_other_code; /* the first that was passed over for that */
} kli_ranking;

/* Passes over records of other code. Drops what the spec or the device cannot run, with one
 * warning, and keeps the best class of device. The ranking lives in the wisdom's arena. */
kl_status kli_ranking_build(kli_wisdom *wisdom, const kli_device *device, kli_ranking *ranking);

/* A place in the order. Start from one that has only `baked`. */
typedef struct kli_rank {
    const kli_candidate *candidate;
    double cost;    /* 0 for the exact size; else the distance, times what its tile wastes */
    uint64_t baked; /* of the launch */
} kli_rank;

/* Moves to the next best candidate for a problem that is not empty; false after the last. */
bool kli_ranking_next(const kli_ranking *ranking, const int64_t problem[3], kli_rank *rank);

/* False if another candidate comes first for every launch. */
bool kli_ranking_can_select(const kli_ranking *ranking, const kli_model *model, size_t candidate);

static inline kl_match kli_rank_match(const kli_ranking *ranking, kli_rank rank) {
    bool exact = ranking->device_match == KL_MATCH_SIZE && rank.cost == 0;
    return exact ? KL_MATCH_EXACT : ranking->device_match;
}

#endif
