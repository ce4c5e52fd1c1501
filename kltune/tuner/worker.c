#include "tuner/worker.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "addons/common/clock.h"
#include "compile/image.h"
#include "diagnostics.h"
#include "replay/turn.h"
#include "spec/config.h"
#include "statistics.h"

enum {
    MOST_SAMPLES = 1000,
    SLOWEST_FACTOR = 50 /* of a probe's candidate to its default */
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
        AT_DEFAULT, /* in a probe, as is the next; the outcome has the default's time */
        AT_CANDIDATE,
        DONE,
        DONE_FOR_GOOD
    } kind;
    const kli_backend *backend; /* a worker is a fork, so its constants lie where ours do */
    bool can_tell;
    union {
        kli_device device;
        outcome outcome;
    };
} message;

static void tell(int socket, const message *m) {
    if (!send_bytes(socket, m, sizeof *m))
        _Exit(0);
}

static kl_status take_times(replay *r, int socket, const kl_policy *policy, const timing_job *t,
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

static kl_status launch_and_time(replay *r, int socket, const kl_policy *policy,
                                 const timing_job *t, outcome *o) {
    double first;
    const char *flaw = NULL;
    KLI_TRY(replay_time(r, policy, 1, true, &first));
    KLI_TRY(replay_verify(r, &flaw));
    if (!flaw) {
        KLI_TRY(take_times(r, socket, policy, t, first, o));
        /* A race may show only in a later launch. */
        KLI_TRY(replay_verify(r, &flaw));
    }
    if (flaw)
        set_failure(o, WRONG, flaw);
    return KL_OK;
}

static message run_trial(replay *r, int socket, kli_arena *arena, const timing_job *t,
                         const kli_image *image) {
    const capture *c = r->capture;
    message m = {.kind = DONE, .outcome = {.verdict = MEASURED}};
    kl_policy policy = replay_policy(arena, r, t->config);
    kli_kernel_give_image(c->kernel, image);
    kl_status status = replay_prepare(r, t->config, &policy);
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
    message m = {
        .kind = READY, .backend = r->backend, .can_tell = r->can_tell, .device = r->device};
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

static void announce(bool is_candidate, double milliseconds, void *socket) {
    tell(*(const int *)socket, &(message){.kind = is_candidate ? AT_CANDIDATE : AT_DEFAULT,
                                          .outcome.time = milliseconds});
}

/* Made-up launches trip a kernel's assertions, and each thread would print its own. */
static void silence_output(void) {
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere < 0)
        return;
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
}

/* On the CPU, a launch that fails and returns has harmed nothing. */
static message run_probe_job(probe_bench *bench, const probe_job *job) {
    if (bench->replay->backend->queues_launches)
        silence_output();
    message m = {.kind = DONE, .outcome = run_probe(bench, job)};
    if (bench->replay->backend->wait(NULL) != KL_OK)
        m.kind = DONE_FOR_GOOD;
    return m;
}

static void *receive_block(int socket, kli_arena *arena, size_t size) {
    char *bytes = must(kli_alloc(arena, size + 1, 1));
    if (!receive_bytes(socket, bytes, size))
        _Exit(0);
    return bytes;
}

static void send_image(int socket, encoded_image image) {
    if (send_bytes(socket, &image, sizeof image))
        send_bytes(socket, image.bytes, image.size);
}

static void receive_image(int socket, kli_arena *arena, kli_image *image) {
    const encoded_image *head = receive_block(socket, arena, sizeof *head);
    if (!kli_image_decode(arena, receive_block(socket, arena, head->size), head->size, head->key,
                          image))
        _Exit(0);
}

static probe_job *receive_probe(int socket, kli_arena *arena, const subject *s) {
    probe_job *job = receive_block(socket, arena, sizeof *job);
    job->values = receive_block(socket, arena, s->knobs.count * sizeof *job->values);
    job->handlings = receive_block(socket, arena, s->buffers.count * sizeof(handling));
    for (size_t side = 0; side < 1U + job->has_candidate; side++)
        receive_image(socket, arena, &job->images[side]);
    return job;
}

static void serve(int socket, void *user) {
    const worker *w = user;
    replay r;
    char go;
    report_status(socket, replay_open(&r, w->capture, w->options), &r);
    if (!receive_bytes(socket, &go, sizeof go))
        return;
    turn on_device = {.device = &r.device,
                      .listen = pass_on,
                      .user = &socket,
                      .is_shared = w->options->expects_company};
    /* Copies to a GPU take seconds for a large capture, and hardly disturb another's kernels. */
    bool uploads_in_turn = !r.backend->queues_launches;
    kl_status status = uploads_in_turn ? KL_OK : replay_upload(&r);
    turn_take(&on_device);
    status = uploads_in_turn ? replay_upload(&r) : status;
    status = status == KL_OK ? replay_load(&r) : status;
    turn_end(&on_device);
    report_status(socket, status, &r);
    probe_bench bench = {&r, w->subject, announce, .user = &socket};
    for (bool is_probe; receive_bytes(socket, &is_probe, sizeof is_probe);) {
        kli_arena arena = {0};
        kli_image image;
        const probe_job *job = is_probe ? receive_probe(socket, &arena, w->subject) : NULL;
        const timing_job *t = is_probe ? NULL : receive_block(socket, &arena, sizeof *t);
        if (t)
            receive_image(socket, &arena, &image);
        if (turn_take(&on_device))
            tell(socket, &(message){.kind = ALIVE});
        message m = t ? run_trial(&r, socket, &arena, t, &image) : run_probe_job(&bench, job);
        turn_end(&on_device);
        tell(socket, &m);
        kli_arena_free(&arena);
    }
}

/* Whether it was a message that more will follow. */
static bool take_interim(worker *w, const message *m) {
    bool is_launch = m->kind == AT_DEFAULT || m->kind == AT_CANDIDATE;
    double more = is_launch ? SLOWEST_FACTOR * m->outcome.time / 1000 : 0;
    if (is_launch)
        w->is_at_candidate = m->kind == AT_CANDIDATE;
    if (m->kind == NEWS)
        report((place){0}, "warning", "%s", m->outcome.reason);
    else
        w->deadline = m->kind == WAITING ? INFINITY : kli_seconds() + w->time_limit + more;
    return m->kind == NEWS || m->kind == WAITING || m->kind == ALIVE || is_launch;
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

static void begin(worker *w, bool is_probe, double time_limit) {
    send_bytes(w->child.socket, &is_probe, sizeof is_probe);
    w->state = WORKER_BUSY;
    w->is_at_candidate = false;
    w->time_limit = time_limit;
    w->deadline = kli_seconds() + time_limit;
}

void worker_send(worker *w, const timing_job *t, encoded_image image, double time_limit) {
    begin(w, false, time_limit);
    send_bytes(w->child.socket, t, sizeof *t);
    send_image(w->child.socket, image);
}

void worker_send_probe(worker *w, const probe_job *job, const encoded_image images[2],
                       double time_limit) {
    begin(w, true, time_limit);
    send_bytes(w->child.socket, job, sizeof *job);
    send_bytes(w->child.socket, job->values, w->subject->knobs.count * sizeof *job->values);
    send_bytes(w->child.socket, job->handlings, w->subject->buffers.count * sizeof(handling));
    for (size_t side = 0; side < 1U + job->has_candidate; side++)
        send_image(w->child.socket, images[side]);
}

kl_status worker_restart(worker *w) {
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
        return worker_restart(w);
    if (is_readable && w->state == WORKER_LOADING) {
        KLI_TRY(hear_of_start(w, &m));
        w->state = m.kind == READY ? WORKER_IDLE : WORKER_LOADING;
        w->can_tell = m.can_tell;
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
    w->has_ended = m.kind != DONE;
    return w->has_ended ? worker_restart(w) : KL_OK;
}
