/* Runs one block's threads on one system thread. They run as a plain loop until one has to wait;
 * that one keeps the fiber, and the loop goes on in another. A warp runs as far as it can before
 * the next has its turn. */
#include <stdio.h>
#include <stdlib.h>

#include "addons/host/fiber.h"
#include "addons/host/run.h"

enum {
    LANES = 32,
    /* A warp that has taken this many steps in one turn may be spinning on another thread. */
    STEPS_IN_A_TURN = 4096,
    STEPS_FOR_A_POLL = 128, /* a step whose value is not 0 has found memory unchanged */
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

static unsigned lowest(uint32_t mask) {
    return (unsigned)__builtin_ctz(mask);
}

static void report(kli_runner *r, unsigned thread, const kli_place *place, const char *detail) {
    const unsigned *index = r->block.index;
    const unsigned *size = r->block.size;
    kli_job_fail(r->job, KL_ERROR_DRIVER, "%s:%d: block (%u, %u, %u), thread (%u, %u, %u): %s%s",
                 place->file, place->line, index[0], index[1], index[2], thread % size[0],
                 thread / size[0] % size[1], thread / size[0] / size[1], place->name, detail);
}

static void release(warp *w, kli_wait_kind kind, uint32_t lanes) {
    w->waiting[kind] &= ~lanes;
    w->ready |= lanes;
}

static bool is_same_call(const kli_wait *a, const kli_wait *b) {
    return a->kind == b->kind && a->key == b->key &&
           (a->place.name == b->place.name || kli_equal(a->place.name, b->place.name));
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

/* None of its lanes is ready. False if its turn is over. */
static bool advance_warp(kli_runner *r, warp *w) {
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

static bool is_live(const kli_runner *r, unsigned thread) {
    return r->warps[thread / LANES].live >> thread % LANES & 1;
}

static bool is_awaited(const kli_wait *wait, unsigned waiter, unsigned thread) {
    if (wait->kind == KLI_WAIT_WARP)
        return thread / LANES == waiter / LANES && wait->key >> thread % LANES & 1;
    return wait->kind != KLI_WAIT_TILE || thread / wait->key == waiter / wait->key;
}

static void report_deadlock(kli_runner *r, unsigned waiter) {
    const kli_wait *wait = r->waits[waiter];
    const unsigned *size = r->block.size;
    char detail[512] = " can never be met";
    for (unsigned i = 0; i < r->threads; i++) {
        const kli_wait *other = r->waits[i];
        if (!is_live(r, i) || !is_awaited(wait, waiter, i) || is_same_call(wait, other) ||
            (wait->kind == KLI_WAIT_BLOCK && other->kind == KLI_WAIT_BLOCK))
            continue;
        char mask[32] = "";
        if (other->kind == KLI_WAIT_WARP)
            snprintf(mask, sizeof mask, " with mask 0x%08x", other->key);
        snprintf(detail, sizeof detail,
                 " can never be met, as thread (%u, %u, %u) waits in %s%s at %s:%d", i % size[0],
                 i / size[0] % size[1], i / size[0] / size[1], other->place.name, mask,
                 other->place.file, other->place.line);
        break;
    }
    report(r, waiter, &wait->place, detail);
}

/* Every warp has had its turn. False if the block is over, for better or worse. */
static bool advance_block(kli_runner *r) {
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
        report(r, first, &wait->place, " can never be met, as another block has ended");
        return false;
    }
    if (pass_tiles_and_spins(r))
        return true;
    report_deadlock(r, first);
    return false;
}

static void run_threads(void *runner);

/* NULL if out of memory. */
static fiber *new_fiber(kli_runner *r) {
    fiber *f = r->idle;
    if (f) {
        r->idle = f->next_idle;
    } else if (kli_fiber_create(&(f = &r->fibers[r->fiber_count])->context)) {
        r->fiber_count++;
    } else {
        kli_job_fail(r->job, KL_ERROR_MEMORY, "out of host memory for the stacks of %u threads",
                     r->threads);
        return NULL;
    }
    f->thread = NO_THREAD;
    kli_fiber_reset(&f->context, run_threads, r);
    return f;
}

/* NULL when the block is over. */
static fiber *next_fiber(kli_runner *r) {
    for (;;) {
        warp *w = &r->warps[r->turn];
        if (w->ready) {
            unsigned lane = lowest(w->ready);
            w->ready &= w->ready - 1;
            return r->owners[r->turn * LANES + lane];
        }
        if (r->started < r->threads && r->started / LANES == r->turn)
            return new_fiber(r);
        if (advance_warp(r, w))
            continue;
        r->steps = r->stepped = 0;
        if (++r->turn < r->warp_count)
            continue;
        r->turn = 0;
        if (!advance_block(r))
            return NULL;
    }
}

static void switch_to(kli_runner *r, fiber *next) {
    fiber *self = r->running;
    r->running = next;
    if (next != self)
        kli_fiber_switch(&self->context, next ? &next->context : &r->home);
}

/* The threads that the loop has passed, up to `end`, ran to their end without waiting. */
static void note_exits(kli_runner *r, unsigned end) {
    for (; r->started < end; r->started++)
        r->warps[r->started / LANES].live &= ~(1U << r->started % LANES);
}

static void run_threads(void *runner) {
    kli_runner *r = runner;
    fiber *self = r->running;
    r->job->module->entry->run(&r->block, r->started);
    if (self->thread != NO_THREAD)
        r->warps[self->thread / LANES].live &= ~(1U << self->thread % LANES);
    else if (r->has_waited)
        note_exits(r, r->threads);
    fiber *next = r->has_waited ? next_fiber(r) : NULL;
    self->next_idle = r->idle;
    r->idle = self;
    switch_to(r, next);
}

static void fill_warps(kli_runner *r) {
    for (unsigned i = 0; i < r->warp_count; i++) {
        unsigned lanes = r->threads - i * LANES;
        warp *w = &r->warps[i];
        w->live = lanes < LANES ? (1U << lanes) - 1 : UINT32_MAX;
        w->ready = 0;
        memset(w->waiting, 0, sizeof w->waiting);
    }
    r->turn = r->steps = r->stepped = r->votes = 0;
    r->has_waited = true;
}

static void fail_thread(kli_block *block, unsigned thread, const kli_place *place) {
    kli_runner *r = (kli_runner *)block;
    report(r, thread, place, "");
    switch_to(r, NULL);
}

static int warn(kli_block *block, const kli_place *place) {
    kli_job *job = ((kli_runner *)block)->job;
    if (job->has_warning || atomic_exchange(&job->has_warning, true))
        return false;
    job->warning = *place;
    return true;
}

static void wait_in_thread(kli_block *block, unsigned thread, kli_wait *wait) {
    kli_runner *r = (kli_runner *)block;
    uint32_t lane = 1U << thread % LANES;
    if (wait->kind == KLI_WAIT_WARP && !(wait->key & lane)) {
        report(r, thread, &wait->place, " has a mask that leaves out the thread that calls it");
        switch_to(r, NULL);
        return;
    }
    if (r->running->thread == NO_THREAD) {
        if (!r->has_waited)
            fill_warps(r);
        note_exits(r, thread);
        r->started++;
        r->running->thread = thread;
        r->owners[thread] = r->running;
    }
    r->waits[thread] = wait;
    r->warps[thread / LANES].waiting[wait->kind] |= lane;
    r->votes += wait->kind == KLI_WAIT_BLOCK && wait->value;
    switch_to(r, next_fiber(r));
}

kli_runner *kli_runner_create(void) {
    kli_runner *r = aligned_alloc(_Alignof(kli_runner), sizeof *r);
    return r ? memset(r, 0, sizeof *r) : NULL;
}

void kli_runner_begin(kli_runner *r, kli_job *job) {
    const kl_shape *s = job->shape;
    r->job = job;
    r->block = (kli_block){
        .size = {(unsigned)s->block.x, (unsigned)s->block.y, (unsigned)s->block.z},
        .grid = {(unsigned)s->grid.x, (unsigned)s->grid.y, (unsigned)s->grid.z},
        .shared_size = (unsigned)s->shared_memory,
        .is_cooperative = s->cooperative,
        .shared = r->shared + SHARED_MARGIN,
        .args = job->args,
        .wait = wait_in_thread,
        .fail = fail_thread,
        .warn = warn,
    };
    r->threads = r->block.size[0] * r->block.size[1] * r->block.size[2];
    r->warp_count = (r->threads + LANES - 1) / LANES;
    if (job->module->is_sanitized) {
        kli_asan->poison(r->shared, sizeof r->shared);
        kli_asan->unpoison(r->block.shared, s->shared_memory);
        kli_host_guard_shared(job->module, true);
    }
}

void kli_runner_run(kli_runner *r, uint64_t first_block, uint64_t end) {
    unsigned *index = r->block.index;
    const unsigned *grid = r->block.grid;
    for (uint64_t number = first_block; number < end && r->job->status == KL_OK; number++) {
        if (number == first_block || ++index[0] == grid[0]) {
            index[0] = (unsigned)(number % grid[0]);
            index[1] = (unsigned)(number / grid[0] % grid[1]);
            index[2] = (unsigned)(number / grid[0] / grid[1]);
        }
        r->started = 0;
        r->has_waited = false;
        if ((r->running = new_fiber(r)))
            kli_fiber_switch(&r->home, &r->running->context);
    }
}

void kli_runner_end(kli_runner *r) {
    if (r->job->module->is_sanitized) {
        kli_asan->unpoison(r->shared, sizeof r->shared);
        kli_host_guard_shared(r->job->module, false);
    }
    if (r->job->status == KL_OK)
        return;
    r->idle = NULL;
    for (fiber *f = r->fibers; f < r->fibers + r->fiber_count; f++) {
        kli_fiber_abandon(&f->context);
        f->next_idle = r->idle;
        r->idle = f;
    }
}
