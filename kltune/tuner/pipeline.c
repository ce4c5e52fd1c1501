/* Moves candidates through the compilers to the worker. */
#include <math.h>

#include "tuner/tuner.h"

enum {
    POLL_MILLISECONDS = 100
};

/* Seconds for one launch, unless --timeout says otherwise. */
#define FIRST_TIME_LIMIT 600.0
#define LEAST_TIME_LIMIT 2.0
#define SLOWEST_FACTOR 50.0

void pipeline_submit(tuner *t, candidate c, bool plain) {
    kli_value config[KLI_MAX_TUNABLES];
    config_at(t->capture->model, &c.point, config);
    if (pool_request(&t->pool, config, plain, &c.binary) != KL_OK)
        c.flaw = FORMAT("%s", kl_last_error());
    PUSH(t->waiting, c);
}

size_t pipeline_load(const tuner *t) {
    return t->waiting.count + (t->worker.state == WORKER_BUSY);
}

static candidate take(tuner *t, candidate *c) {
    candidate taken = *c;
    memmove(c, c + 1, (size_t)(t->waiting.items + --t->waiting.count - c) * sizeof *c);
    return taken;
}

static void conclude(tuner *t, candidate c, point *p, outcome *o) {
    *p = c.point;
    if (!c.binary)
        return;
    o->compile_time = c.binary->compile_time;
    c.binary->compile_time = 0;
    pool_release(&t->pool, c.binary);
}

static bool take_failure(tuner *t, point *p, outcome *o) {
    EACH (c, t->waiting) {
        if (c->binary && c->binary->state != BINARY_FAILED)
            continue;
        *o = (outcome){0};
        set_failure(o, c->binary ? NOT_COMPILED : UNFIT, c->binary ? c->binary->failure : c->flaw);
        conclude(t, take(t, c), p, o);
        return true;
    }
    return false;
}

double launch_time_limit(const tuner *t) {
    if (t->options->timeout > 0)
        return t->options->timeout;
    double known = t->baseline_time > 0   ? t->baseline_time
                   : t->measurements.best ? t->measurements.best->time
                                          : -1;
    return known < 0 ? FIRST_TIME_LIMIT : LEAST_TIME_LIMIT + SLOWEST_FACTOR * known / 1000;
}

static void feed_worker(tuner *t) {
    EACH (c, t->waiting) {
        if (t->worker.state != WORKER_IDLE || (t->keeps_order && c != t->waiting.items))
            return;
        if (!c->binary || c->binary->state != BINARY_READY)
            continue;
        t->running = take(t, c);
        const binary *b = t->running.binary;
        const measurement *best = t->measurements.best;
        timing_job next = {.samples = t->options->iterations,
                           .cutoff =
                               t->running.may_be_dropped && best ? 1.5 * best->time : INFINITY};
        config_at(t->capture->model, &t->running.point, next.config);
        worker_send(&t->worker, &next, (encoded_image){b->key, b->image, b->size},
                    launch_time_limit(t));
    }
}

kl_status pipeline_wait(tuner *t, outcome *o, bool *has_outcome) {
    *has_outcome = false;
    t->files[0] = (struct pollfd){t->worker.child.socket, POLLIN, 0};
    pool_watch(&t->pool, t->files + 1);
    if (poll(t->files, 1 + t->pool.size, POLL_MILLISECONDS) < 0 || is_interrupted())
        return is_interrupted() ? INTERRUPTED() : KL_OK;
    KLI_TRY(pool_step(&t->pool, t->files + 1));
    KLI_TRY(worker_step(&t->worker, t->files[0].revents, o, has_outcome));
    measurements_sync(t);
    return KL_OK;
}

kl_status pipeline_step(tuner *t, point *p, outcome *o, bool *has_outcome) {
    feed_worker(t);
    if ((*has_outcome = take_failure(t, p, o)))
        return KL_OK;
    KLI_TRY(pipeline_wait(t, o, has_outcome));
    if (*has_outcome)
        conclude(t, t->running, p, o);
    return KL_OK;
}

kl_status mend_worker(tuner *t) {
    bool is_needed = t->may_be_damaged;
    t->may_be_damaged = false;
    return is_needed ? worker_restart(&t->worker) : KL_OK;
}

void pipeline_cancel(tuner *t) {
    EACH (c, t->waiting)
        if (c->binary)
            pool_release(&t->pool, c->binary);
    t->waiting.count = 0;
    pool_cancel(&t->pool);
}
