#include "tuner/worker.h"

#include <math.h>
#include <stdlib.h>

#include "addons/common/clock.h"
#include "compile/image.h"
#include "diagnostics.h"
#include "replay/turn.h"
#include "spec/config.h"
#include "statistics.h"

enum {
    LOADED_BINARIES = 8,
    MOST_SAMPLES = 1000
};

/* Milliseconds. Events cost a few microseconds, which a batch this long hides. */
#define BATCH_TIME 0.2
/* A first launch this long is not slow for being the first. */
#define LONG_LAUNCH 20.0

typedef struct message {
    enum {
        READY,
        BROKEN,
        NEWS,    /* for the user, as the outcome's reason */
        WAITING, /* for its turn, until ALIVE */
        ALIVE,
        DONE,
        DONE_FOR_GOOD
    } kind;
    const kli_backend *backend; /* a worker is a fork, so its constants lie where ours do */
    union {
        kli_device device;
        outcome outcome;
    };
} message;

static void tell(int socket, const message *m) {
    if (!send_bytes(socket, m, sizeof *m))
        _Exit(0);
}

static kl_status take_samples(replay *r, int socket, const kl_policy *policy, const trial *t,
                              double first, outcome *o) {
    static double samples[MOST_SAMPLES];
    size_t wanted = t->samples < MOST_SAMPLES ? t->samples : MOST_SAMPLES;
    double latest = first;
    if (first > t->cutoff && first > LONG_LAUNCH)
        samples[o->samples++] = first;
    while (!o->samples || (o->samples < wanted && samples[0] <= t->cutoff)) {
        size_t copies = (size_t)fmin(ceil(BATCH_TIME / latest), (double)r->copies);
        if (latest > 1)
            tell(socket, &(message){.kind = ALIVE});
        KLI_TRY(replay_time(r, policy, copies, false, &latest));
        /* The first launch was slow for other reasons, and the batch too short. */
        bool is_short = copies < r->copies && latest * (double)copies < BATCH_TIME / 4;
        if (!is_short)
            samples[o->samples++] = latest;
    }
    summary s = summarise(samples, o->samples);
    o->time = s.median;
    o->noise = s.noise;
    return KL_OK;
}

static kl_status launch_and_time(replay *r, int socket, const kl_policy *policy, const trial *t,
                                 outcome *o) {
    double first;
    const char *flaw = NULL;
    KLI_TRY(replay_time(r, policy, 1, true, &first));
    KLI_TRY(replay_verify(r, &flaw));
    if (!flaw) {
        KLI_TRY(take_samples(r, socket, policy, t, first, o));
        /* A race may show only in a later launch. */
        KLI_TRY(replay_verify(r, &flaw));
    }
    if (flaw)
        set_failure(o, WRONG, flaw);
    return KL_OK;
}

static message run_trial(replay *r, int socket, kli_arena *arena, const trial *t,
                         const kli_image *image) {
    const capture *c = r->capture;
    message m = {.kind = DONE, .outcome = {.verdict = MEASURED}};
    kl_policy policy = c->policy;
    policy.device = r->tools_policy.device;
    policy.has_device = true;
    policy.max_binaries = LOADED_BINARIES;
    policy.config = must(kli_config_text(arena, c->model, t->config));
    kli_kernel_give_image(c->kernel, image);
    kl_status status = kl_kernel_prepare(c->kernel, &policy, r->args[0], c->arguments.count);
    if (status != KL_OK) {
        set_failure(&m.outcome, status == KL_ERROR_COMPILE ? NOT_COMPILED : UNFIT, kl_last_error());
        return m;
    }
    if (launch_and_time(r, socket, &policy, t, &m.outcome) != KL_OK) {
        set_failure(&m.outcome, FAULTED, kl_last_error());
        r->needs_full_restore = true;
        bool was_refused = r->backend->queues_launches && r->backend->wait(NULL) == KL_OK;
        m.outcome.verdict = was_refused ? UNFIT : FAULTED;
    }
    if (m.outcome.verdict == FAULTED || (m.outcome.verdict == WRONG && !replay_is_intact(r)))
        m.kind = DONE_FOR_GOOD;
    return m;
}

static void report_status(int socket, kl_status status, const replay *r) {
    message m = {.kind = READY, .backend = r->backend, .device = r->device};
    if (status != KL_OK) {
        m.kind = BROKEN;
        set_failure(&m.outcome, FAULTED, kl_last_error());
    }
    tell(socket, &m);
    if (status != KL_OK)
        _Exit(1);
}

static void pass_on(const char *news, void *socket) {
    message m = {.kind = news ? NEWS : WAITING};
    if (news)
        set_failure(&m.outcome, MEASURED, news);
    tell(*(const int *)socket, &m);
}

static void serve(int socket, void *user) {
    const worker *w = user;
    replay r;
    char go;
    report_status(socket, replay_open(&r, w->capture, w->options), &r);
    if (!receive_bytes(socket, &go, sizeof go))
        return;
    turn on_device = {.device = &r.device, .listen = pass_on, .user = &socket};
    turn_take(&on_device);
    kl_status status = replay_load(&r);
    turn_end(&on_device);
    report_status(socket, status, &r);
    for (trial t; receive_bytes(socket, &t, sizeof t);) {
        kli_arena arena = {0};
        kli_image image;
        char *bytes = must(kli_alloc(&arena, t.image_size + 1, 1));
        if (!receive_bytes(socket, bytes, t.image_size) ||
            !kli_image_decode(&arena, bytes, t.image_size, t.key, &image))
            return;
        if (turn_take(&on_device))
            tell(socket, &(message){.kind = ALIVE});
        message m = run_trial(&r, socket, &arena, &t, &image);
        turn_end(&on_device);
        tell(socket, &m);
        kli_arena_free(&arena);
    }
}

/* Whether it was a message that more will follow. */
static bool take_interim(worker *w, const message *m) {
    if (m->kind == NEWS)
        report((place){0}, "warning", "%s", m->outcome.reason);
    else
        w->deadline = m->kind == WAITING ? INFINITY : kli_seconds() + w->time_limit;
    return m->kind == NEWS || m->kind == WAITING || m->kind == ALIVE;
}

static kl_status hear_of_start(worker *w, message *m) {
    bool is_alive = receive_bytes(w->child.socket, m, sizeof *m);
    if (is_alive && (m->kind == READY || take_interim(w, m)))
        return KL_OK;
    const char *end = child_stop(&w->child);
    w->state = WORKER_STOPPED;
    return is_alive ? BAD_FILE("%s", m->outcome.reason)
                    : BAD_FILE("the worker ended as it started: %s", end);
}

kl_status worker_start(worker *w, kli_device *device) {
    message m;
    child_start(&w->child, serve, w);
    KLI_TRY(hear_of_start(w, &m));
    *device = m.device;
    w->backend = m.backend;
    return KL_OK;
}

kl_status worker_find_device(const replay_options *options, kli_device *device) {
    worker w = {.options = options};
    kl_status status = worker_start(&w, device);
    worker_stop(&w);
    return status;
}

void worker_load(worker *w) {
    send_bytes(w->child.socket, "", 1);
    w->state = WORKER_LOADING;
}

void worker_stop(worker *w) {
    child_stop(&w->child);
    w->state = WORKER_STOPPED;
}

void worker_send(worker *w, const trial *t, const void *image, double time_limit) {
    if (send_bytes(w->child.socket, t, sizeof *t))
        send_bytes(w->child.socket, image, t->image_size);
    w->state = WORKER_BUSY;
    w->time_limit = time_limit;
    w->deadline = kli_seconds() + time_limit;
}

static kl_status restart(worker *w) {
    kli_device device;
    worker_stop(w);
    KLI_TRY(worker_start(w, &device));
    worker_load(w);
    return KL_OK;
}

kl_status worker_step(worker *w, bool is_readable, outcome *o, bool *has_outcome) {
    message m = {.kind = DONE_FOR_GOOD};
    *has_outcome = false;
    if (is_readable && w->state == WORKER_IDLE)
        return restart(w);
    if (is_readable && w->state == WORKER_LOADING) {
        KLI_TRY(hear_of_start(w, &m));
        w->state = m.kind == READY ? WORKER_IDLE : WORKER_LOADING;
        return KL_OK;
    }
    if (w->state != WORKER_BUSY || (!is_readable && kli_seconds() < w->deadline))
        return KL_OK;
    if (!is_readable) {
        set_failure(&m.outcome, TIMED_OUT, FORMAT("a launch took over %.3g s", w->time_limit));
    } else if (!receive_bytes(w->child.socket, &m, sizeof m)) {
        m = (message){.kind = DONE_FOR_GOOD};
        set_failure(&m.outcome, FAULTED, FORMAT("it ended the process: %s", child_stop(&w->child)));
    }
    if (take_interim(w, &m))
        return KL_OK;
    *o = m.outcome;
    *has_outcome = true;
    w->state = WORKER_IDLE;
    return m.kind == DONE ? KL_OK : restart(w);
}
