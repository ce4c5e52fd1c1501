/* Spreads a grid's blocks over system threads. Launches take turns, as on one stream, and the
 * thread that launches works too. */
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "addons/common/threads.h"
#include "addons/host/run.h"
#include "base/lock.h"
#include "base/log.h"

enum {
    BATCHES_FOR_A_WORKER = 16
};

typedef struct worker {
    kli_runner *runner;
    bool has_thread;
    struct worker *next;
} worker;

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER; /* held for a whole launch */
static kli_runner *own_runner;
static worker *workers;

static struct pool {
    pthread_mutex_t lock;
    pthread_cond_t has_work, has_changed;
    kli_job *job;
    uint64_t wanted, working;
} pool = {
    PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, 0, 0};

int kli_host_cores(void) {
    static atomic_int known;
    if (!known)
        known = (int)kli_core_count();
    return known;
}

void kli_job_fail(kli_job *job, kl_status status, const char *format, ...) {
    pthread_mutex_lock(&pool.lock);
    if (job->status == KL_OK) {
        va_list values;
        va_start(values, format);
        vsnprintf(job->message, sizeof job->message, format, values);
        va_end(values);
        job->status = status;
    }
    pthread_cond_broadcast(&pool.has_changed);
    pthread_mutex_unlock(&pool.lock);
}

bool kli_job_meet(kli_job *job) {
    pthread_mutex_lock(&pool.lock);
    uint64_t round = job->round;
    if (++job->arrived == job->blocks) {
        job->arrived = 0;
        job->round++;
        pthread_cond_broadcast(&pool.has_changed);
    }
    while (job->round == round && !job->finished && job->status == KL_OK)
        pthread_cond_wait(&pool.has_changed, &pool.lock);
    bool has_met = job->round != round;
    pthread_mutex_unlock(&pool.lock);
    return has_met;
}

/* Blocks are handed out in order, so one may spin on an earlier one. */
static void work(kli_runner *runner, kli_job *job) {
    kli_runner_begin(runner, job);
    for (uint64_t first; job->status == KL_OK &&
                         (first = atomic_fetch_add(&job->next_block, job->batch)) < job->blocks;) {
        kli_runner_run(runner, first,
                       job->batch < job->blocks - first ? first + job->batch : job->blocks);
        if (!job->shape->cooperative)
            continue;
        pthread_mutex_lock(&pool.lock);
        job->finished++;
        pthread_cond_broadcast(&pool.has_changed);
        pthread_mutex_unlock(&pool.lock);
    }
    kli_runner_end(runner);
}

static void *serve(void *runner) {
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        while (!pool.wanted)
            pthread_cond_wait(&pool.has_work, &pool.lock);
        kli_job *job = pool.job;
        pool.wanted--;
        pool.working++;
        pthread_mutex_unlock(&pool.lock);
        work(runner, job);
        pthread_mutex_lock(&pool.lock);
        if (--pool.working == 0)
            pthread_cond_broadcast(&pool.has_changed);
    }
    return NULL;
}

/* The program's signals are not for our threads, but a kernel's faults are. */
static int start_thread(worker *w) {
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPROF};
    for (size_t i = 0; i < KLI_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, serve, w->runner);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        return error;
    pthread_setname_np(thread, "kl-host");
    pthread_detach(thread);
    w->has_thread = true;
    return 0;
}

/* Blocks that wait for each other need them all. Others make do with the threads that there are. */
static kl_status hire(uint64_t count, bool needs_all) {
    if (!own_runner)
        KLI_NEED(own_runner = kli_runner_create());
    for (worker **at = &workers; count; count--, at = &(*at)->next) {
        if (!*at)
            KLI_NEED(*at = calloc(1, sizeof **at));
        if (!(*at)->runner)
            KLI_NEED((*at)->runner = kli_runner_create());
        int error = (*at)->has_thread ? 0 : start_thread(*at);
        if (error && needs_all)
            return KLI_FAIL(
                KL_ERROR_MEMORY,
                "cannot start a thread for each of the blocks that must run at once: %s",
                strerror(error));
        if (error)
            break;
    }
    return KL_OK;
}

void kli_job_spin(kli_job *job) {
    if (job->next_block < job->blocks &&
        job->blocks <= (uint64_t)kli_host_cores() * KLI_HOST_BLOCKS_PER_CORE &&
        !atomic_exchange(&job->has_all_workers, true)) {
        pthread_mutex_lock(&pool.lock);
        kl_status status = pool.job ? hire(job->blocks - 1, true) : KL_OK;
        if (pool.job && pool.working < job->blocks)
            pool.wanted = job->blocks - 1 - pool.working;
        pthread_cond_broadcast(&pool.has_work);
        pthread_mutex_unlock(&pool.lock);
        if (status != KL_OK)
            kli_job_fail(job, status, "%s", kl_last_error());
    }
    sched_yield();
}

/* The child of a fork has none of the threads, and starts its own when it needs them. */
static void forget_threads(void) {
    pool = (struct pool){
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, 0, 0};
    for (worker *w = workers; w; w = w->next)
        w->has_thread = false;
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_threads);
}

static pthread_mutex_t *take_turn(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    return kli_lock(&turn);
}

void kli_host_drain(void) {
    pthread_mutex_t *held = take_turn();
    kli_unlock(&held);
}

static void run_with_helpers(kli_job *job, uint64_t helpers) {
    pthread_mutex_lock(&pool.lock);
    pool.job = job;
    pool.wanted = helpers;
    for (uint64_t i = 0; i < helpers; i++)
        pthread_cond_signal(&pool.has_work);
    pthread_mutex_unlock(&pool.lock);
    work(own_runner, job);
    pthread_mutex_lock(&pool.lock);
    pool.job = NULL;
    pool.wanted = 0;
    while (pool.working)
        pthread_cond_wait(&pool.has_changed, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}

kl_status kli_host_launch(const kli_context_ref *ref, kl_function function, const kl_shape *shape,
                          const kli_launch_extras *extras, kl_stream stream,
                          const void *const *args) {
    (void)ref, (void)extras, (void)stream;
    kli_job job = {.module = (const kli_host_module *)function, .shape = shape, .args = args};
    job.blocks = (uint64_t)shape->grid.x * (uint64_t)shape->grid.y * (uint64_t)shape->grid.z;
    if (!job.blocks)
        return KL_OK;
    uint64_t cores = (uint64_t)kli_host_cores();
    uint64_t threads = shape->cooperative || job.blocks < cores ? job.blocks : cores;
    job.batch = 1 + job.blocks / threads / BATCHES_FOR_A_WORKER;
    pthread_mutex_t *held = take_turn();
    kl_status status = hire(threads - 1, shape->cooperative);
    if (status == KL_OK)
        run_with_helpers(&job, threads - 1);
    kli_unlock(&held);
    KLI_TRY(status);
    if (job.has_warning)
        kli_log(KL_LOG_WARNING, "%s:%d: %s, so the host's result may differ from a GPU's",
                job.warning.file, job.warning.line, job.warning.name);
    return job.status == KL_OK ? KL_OK : KLI_FAIL(job.status, "%s", job.message);
}
