/* The state of the block that a system thread runs, for block.c, waits.c and faults.c alone. */
#ifndef KLI_HOST_RUNNER_H
#define KLI_HOST_RUNNER_H

#include "addons/host/fiber.h"
#include "addons/host/run.h"

enum {
    LANES = 32,
    SHARED_MARGIN = 4096,
    NO_THREAD = KLI_HOST_MOST_THREADS
};

typedef struct fiber {
    kli_fiber context;
    unsigned thread; /* the one that has waited in it */
    struct fiber *next_idle;
} fiber;

/* Each member but `values` is a mask of lanes. */
typedef struct warp {
    uint32_t live, ready;
    uint32_t waiting[KLI_WAIT_SPIN + 1];
    unsigned long long values[LANES];
} warp;

struct kli_runner {
    kli_block block;
    kli_job *job;
    unsigned threads, warp_count;
    unsigned started; /* threads begin in order */
    bool has_waited;  /* until then, the warps are not filled in */
    unsigned turn, steps, votes;
    uint32_t stepped; /* the lanes that have moved in this turn */
    fiber *running, *idle;
    size_t fiber_count;
    kli_fiber home;
    warp warps[KLI_HOST_MOST_THREADS / LANES];
    kli_wait *waits[KLI_HOST_MOST_THREADS];
    fiber *owners[KLI_HOST_MOST_THREADS];
    fiber fibers[KLI_HOST_MOST_THREADS + 1];
    _Alignas(1024) char shared[SHARED_MARGIN + KLI_HOST_MOST_SHARED + SHARED_MARGIN];
};

#define EACH_LANE(lane, mask)                                                                      \
    for (uint32_t left_ = (mask), lane; left_ && (lane = lowest(left_), true); left_ &= left_ - 1)

static inline unsigned lowest(uint32_t mask) {
    return (unsigned)__builtin_ctz(mask);
}

static inline bool is_same_call(const kli_wait *a, const kli_wait *b) {
    return a->kind == b->kind && a->key == b->key &&
           (a->place.name == b->place.name || kli_equal(a->place.name, b->place.name));
}

/* waits.c */

/* For the warp whose turn it is, once none of its lanes is ready. False if its turn is over. */
bool kli_advance_warp(kli_runner *r, warp *w);

/* Once every warp has had its turn. False if the block has ended or failed. */
bool kli_advance_block(kli_runner *r);

/* faults.c: both fail the launch. */

/* `detail` follows the place's name in the message. */
void kli_report_fault(kli_runner *r, unsigned thread, const kli_place *place, const char *detail);

/* Names a thread that the waiter needs, and that waits elsewhere. */
void kli_report_deadlock(kli_runner *r, unsigned waiter);

#endif
