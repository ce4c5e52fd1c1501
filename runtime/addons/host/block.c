/* Runs one block's threads on one system thread. They run as a plain loop until one has to wait;
 * that one keeps the fiber, and the loop goes on in another. A warp runs as far as it can before
 * the next has its turn. */
#include <stdlib.h>

#include "addons/host/runner.h"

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
        if (kli_advance_warp(r, w))
            continue;
        r->steps = r->stepped = 0;
        if (++r->turn < r->warp_count)
            continue;
        r->turn = 0;
        if (!kli_advance_block(r))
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
    kli_report_fault(r, thread, place, "");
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
        kli_report_fault(r, thread, &wait->place,
                         " has a mask that leaves out the thread that calls it");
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
