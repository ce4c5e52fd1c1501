/* Decides which waiting threads may go on: at a warp's exchanges and steps, and at barriers. */
#include "addons/host/runner.h"

enum {
    /* A warp that has taken this many steps in one turn may be spinning on another thread. */
    STEPS_IN_A_TURN = 4096,
    STEPS_FOR_A_POLL = 128 /* a step whose value is not 0 has found memory unchanged */
};

static void release(warp *w, kli_wait_kind kind, uint32_t lanes) {
    w->waiting[kind] &= ~lanes;
    w->ready |= lanes;
}

/* Lanes that have exited are not waited for, and their values read as 0. */
static void complete_exchanges(warp *w, kli_wait *const *waits) {
    for (uint32_t open = w->waiting[KLI_WAIT_WARP]; open;) {
        const kli_wait *first = waits[lowest(open)];
        uint32_t came = 0;
        EACH_LANE(lane, open & first->key)
        came |= (uint32_t)is_same_call(first, waits[lane]) << lane;
        open &= ~came;
        if (came != (first->key & w->live))
            continue;
        EACH_LANE(lane, came) {
            w->values[lane] = waits[lane]->value;
            waits[lane]->values = w->values;
            waits[lane]->result = came;
        }
        release(w, KLI_WAIT_WARP, came);
    }
}

/* The lanes that are earliest in the source go first, so that those that diverged meet again. */
static uint32_t take_step(warp *w, kli_wait *const *waits) {
    uint32_t together = 0;
    unsigned position = 0;
    EACH_LANE(lane, w->waiting[KLI_WAIT_STEP]) {
        unsigned key = waits[lane]->key;
        if (!together || key < position) {
            position = key;
            together = 0;
        }
        together |= (uint32_t)(key == position) << lane;
    }
    EACH_LANE(lane, together)
    waits[lane]->result = together;
    w->waiting[KLI_WAIT_STEP] &= ~together;
    return together;
}

bool kli_advance_warp(kli_runner *r, warp *w) {
    kli_wait *const *waits = &r->waits[(size_t)r->turn * LANES];
    complete_exchanges(w, waits);
    if (!w->ready && !w->waiting[KLI_WAIT_STEP])
        return false;
    if (!w->ready) {
        w->ready = take_step(w, waits);
        r->steps += waits[lowest(w->ready)]->value ? STEPS_FOR_A_POLL : 0;
    }
    r->stepped |= w->ready;
    if (++r->steps < STEPS_IN_A_TURN)
        return true;
    /* A pause loses nothing. Lanes that have waited all turn may be what the others spin on. */
    w->waiting[KLI_WAIT_SPIN] |= w->ready;
    w->ready = 0;
    while (w->waiting[KLI_WAIT_STEP] & ~r->stepped)
        w->waiting[KLI_WAIT_SPIN] |= take_step(w, waits);
    return false;
}

/* Releases these warps if all their live threads wait as `wait` does. */
static bool pass_barrier(kli_runner *r, unsigned first, unsigned end, const kli_wait *wait) {
    kli_wait_kind kind = wait->kind;
    for (unsigned i = first; i < end; i++) {
        if (r->warps[i].waiting[kind] != r->warps[i].live)
            return false;
        EACH_LANE(lane, kind == KLI_WAIT_TILE ? r->warps[i].live : 0)
        if (r->waits[i * LANES + lane]->key != wait->key)
            return false;
    }
    for (unsigned i = first; i < end; i++) {
        EACH_LANE(lane, kind == KLI_WAIT_BLOCK && r->votes ? r->warps[i].live : 0)
        r->waits[i * LANES + lane]->result = r->votes;
        release(&r->warps[i], kind, r->warps[i].live);
    }
    if (kind == KLI_WAIT_BLOCK)
        r->votes = 0;
    return true;
}

static bool pass_tiles_and_spins(kli_runner *r) {
    bool has_passed = false;
    bool is_spinning = false;
    for (unsigned i = 0; i < r->warp_count; i++) {
        warp *w = &r->warps[i];
        is_spinning |= w->waiting[KLI_WAIT_SPIN] != 0;
        release(w, KLI_WAIT_SPIN, w->waiting[KLI_WAIT_SPIN]);
        if (!w->waiting[KLI_WAIT_TILE])
            continue;
        const kli_wait *wait = r->waits[i * LANES + lowest(w->waiting[KLI_WAIT_TILE])];
        unsigned span = wait->key / LANES;
        unsigned first = i / span * span;
        has_passed |= pass_barrier(
            r, first, first + span < r->warp_count ? first + span : r->warp_count, wait);
    }
    if (is_spinning && !has_passed)
        kli_job_spin(r->job);
    return has_passed || is_spinning;
}

bool kli_advance_block(kli_runner *r) {
    unsigned i = 0;
    while (i < r->warp_count && !r->warps[i].live)
        i++;
    if (i == r->warp_count || r->job->status != KL_OK)
        return false;
    unsigned first = i * LANES + lowest(r->warps[i].live);
    const kli_wait *wait = r->waits[first];
    if (wait->kind <= KLI_WAIT_GRID && pass_barrier(r, 0, r->warp_count, wait)) {
        if (wait->kind == KLI_WAIT_BLOCK || kli_job_meet(r->job))
            return true;
        kli_report_fault(r, first, &wait->place, " can never be met, as another block has ended");
        return false;
    }
    if (pass_tiles_and_spins(r))
        return true;
    kli_report_deadlock(r, first);
    return false;
}
