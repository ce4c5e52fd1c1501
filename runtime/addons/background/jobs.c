#include "addons/background/jobs.h"

#include <stdlib.h>
#include <sys/param.h>

#include "addons/auto/compile.h"
#include "addons/common/compilers.h"
#include "addons/common/side_by_side.h"
#include "addons/common/threads.h"
#include "base/log.h"
#include "base/settings.h"
#include "compile/cache.h"
#include "compile/image.h"
#include "launch/addons.h"

typedef struct worker {
    pthread_t thread;
    bool is_started, has_ended;
} worker;

pthread_mutex_t kli_jobs_lock = PTHREAD_MUTEX_INITIALIZER;
kli_job *kli_jobs;

static worker workers[KLI_MOST_THREADS];
static atomic_bool was_used, is_stopped;

/* An exit or a fork waits for a variant, which the program wants, but not for a guess. */
static void stop(void) {
    is_stopped = true;
}

static void end_workers(void) {
    stop();
    if (!was_used)
        return;
    pthread_mutex_t *held = kli_lock(&kli_jobs_lock);
    kli_unlock(&held);
    for (worker *w = workers; w < workers + KLI_MOST_THREADS; w++)
        if (w->is_started)
            pthread_join(w->thread, NULL);
}

/* A fork has waited for the running jobs, since their threads hold a lock. */
static void forget_workers(void) {
    memset(workers, 0, sizeof workers);
    is_stopped = false;
    kli_generation++;
}

__attribute__((constructor)) static void watch_process(void) {
    pthread_atfork(stop, NULL, forget_workers);
    atexit(end_workers);
}

bool kli_jobs_may_run(void) {
    return !is_stopped && kli_can_compile_apart();
}

static kl_status compile(kli_job *job) {
    KLI_SCRATCH(arena);
    kli_image image;
    const char *log = "";
    /* Another context, or another rank, may have got there first. */
    if (!kli_cache_load(&arena, job->key, &image)) {
        KLI_TRY(job->variant
                    ? kli_auto_compile(&arena, job->variant, job->backend, &job->program,
                                       &job->device, &image, &log)
                    : job->backend->compile(&arena, &job->program, &job->device, &image, &log));
        kli_cache_store(job->key, &image);
    }
    KLI_NEED(job->log = kli_strdup(&job->output, log));
    job->result.arena = &job->output;
    return kli_image_encode(&image, job->key, &job->result);
}

/* Returns with the job's mutex held. */
static kli_job *begin_next(worker *w) {
    KLI_HOLD(&kli_jobs_lock);
    kli_job *job = kli_jobs_may_run() ? kli_jobs : NULL;
    while (job && job->stage != KLI_QUEUED)
        job = job->next;
    w->has_ended = !job;
    if (job) {
        job->stage = KLI_RUNNING;
        pthread_mutex_init(&job->running, NULL);
        kli_lock(&job->running);
    }
    return job;
}

static void *work(void *self) {
    static const atomic_bool never;
    for (kli_job *job; (job = begin_next(self));) {
        bool is_variant = job->variant;
        kli_is_abandoned = is_variant ? &never : &is_stopped;
        kli_own_environment = job->environment.items;
        if ((job->status = compile(job)) != KL_OK)
            kli_log(KL_LOG_DEBUG, "a compile in the background failed: %s", kl_last_error());
        kli_arena_free(&job->input);
        job->stage = KLI_FINISHED;
        kli_unlock(&(pthread_mutex_t *){&job->running});
        if (is_variant) {
            kli_awaits_idle = true;
            kli_generation++;
        }
    }
    /* Launches must now compile what is still queued. */
    if (!kli_jobs_may_run())
        kli_generation++;
    return NULL;
}

bool kli_jobs_resume(void) {
    if (!kli_jobs_may_run())
        return false;
    size_t wanted = 0;
    size_t running = 0;
    for (const kli_job *job = kli_jobs; job; job = job->next)
        wanted += job->stage != KLI_FINISHED;
    /* No core is left to the program, since it mostly waits for these. */
    size_t most = MIN(kli_core_count(), KLI_MOST_THREADS);
    for (const worker *w = workers; w < workers + KLI_MOST_THREADS; w++)
        running += w->is_started && !w->has_ended;
    for (worker *w = workers; w < workers + most && running < wanted; w++) {
        if (w->is_started && !w->has_ended)
            continue;
        if (w->is_started)
            pthread_join(w->thread, NULL);
        w->has_ended = false;
        running += w->is_started = kli_start_thread(&w->thread, work, w);
    }
    return running;
}

bool kli_job_submit(kli_job *job) {
    KLI_HOLD(&kli_jobs_lock);
    was_used = true;
    kli_job **link = &kli_jobs;
    while (*link && (!job->state || (*link)->state))
        link = &(*link)->next;
    job->next = *link;
    *link = job;
    if (kli_jobs_resume())
        return true;
    *link = job->next;
    return false;
}

static kli_job *unlink_job(const kli_call *call, kli_hash key) {
    KLI_HOLD(&kli_jobs_lock);
    kli_job **link = &kli_jobs;
    while (*link &&
           (!kli_hash_equal((*link)->key, key) || ((*link)->state && !kli_job_is_for(*link, call))))
        link = &(*link)->next;
    kli_job *job = *link;
    if (job)
        *link = job->next;
    return job;
}

kli_job *kli_job_take(const kli_call *call, kli_hash key) {
    kli_job *job = was_used ? unlink_job(call, key) : NULL;
    if (job && job->stage != KLI_QUEUED) {
        KLI_HOLD(&job->running);
    }
    return job;
}

void kli_job_destroy(kli_job *job) {
    kli_arena_free(&job->input);
    kli_arena_free(&job->output);
    free(job);
}
