#include "addons/background/jobs.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include "addons/auto/compile.h"
#include "addons/common/threads.h"
#include "base/settings.h"
#include "compile/cache.h"
#include "compile/image.h"
#include "launch/addons.h"

enum {
    LOADER_POLLS = 5000,
    POLL_MICROSECONDS = 100
};

typedef struct worker {
    pthread_t thread;
    bool is_started, has_ended;
} worker;

pthread_mutex_t kli_jobs_lock = PTHREAD_MUTEX_INITIALIZER;
kli_job *kli_jobs;

static worker workers[KLI_MOST_THREADS];
static atomic_bool was_used, is_ending, is_in_first_compile, is_asking_loader;

/* NVRTC's destructors must not run beneath a compile. */
static void end_workers(void) {
    if (atomic_exchange(&is_ending, true) || !was_used)
        return;
    pthread_mutex_t *held = kli_lock(&kli_jobs_lock);
    kli_unlock(&held);
    for (worker *w = workers; w < workers + KLI_MOST_THREADS; w++)
        if (w->is_started)
            pthread_join(w->thread, NULL);
}

/* NVRTC registers exit handlers during its first compile, and those run before any earlier one of
 * ours. The destructors of the thread that calls exit() run before them all. */
static void at_end_of_thread(void *unused) {
    (void)unused;
    if (gettid() == getpid())
        end_workers();
    while (is_in_first_compile && !is_ending)
        usleep(POLL_MICROSECONDS);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C library's */
int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *in_library);

void kli_watch_for_exit(void) {
    static _Thread_local bool is_watched;
    if (!is_watched)
        is_watched = __cxa_thread_atexit_impl(at_end_of_thread, NULL, workers) == 0;
}

/* A fork has waited for the running jobs, since their threads hold a lock. */
static void forget_workers(void) {
    memset(workers, 0, sizeof workers);
    is_in_first_compile = is_asking_loader = false;
    kli_generation++;
}

__attribute__((constructor)) static void watch_process(void) {
    kli_watch_for_exit();
    pthread_atfork(NULL, NULL, forget_workers);
}

static void *ask_loader(void *unused) {
    dladdr(workers, &(Dl_info){0});
    is_asking_loader = false;
    return unused;
}

bool kli_loader_is_free(void) {
    pthread_t asker;
    if (atomic_exchange(&is_asking_loader, true))
        return false;
    if (!kli_start_thread(&asker, ask_loader, NULL))
        return is_asking_loader = false;
    pthread_detach(asker);
    for (int i = 0; i < LOADER_POLLS && is_asking_loader; i++)
        usleep(POLL_MICROSECONDS);
    return !is_asking_loader;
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
    kli_job *job = is_ending ? NULL : kli_jobs;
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
    for (kli_job *job; (job = begin_next(self));) {
        if ((job->status = compile(job)) != KL_OK)
            job->log = kli_strdup(&job->output, kl_last_error());
        bool is_variant = job->variant;
        kli_arena_free(&job->input);
        atexit(end_workers);
        is_in_first_compile = false;
        job->stage = KLI_FINISHED;
        kli_unlock(&(pthread_mutex_t *){&job->running});
        if (is_variant) {
            kli_awaits_idle = true;
            kli_generation++;
        }
    }
    is_in_first_compile = false;
    return NULL;
}

bool kli_jobs_resume(void) {
    size_t wanted = 0;
    size_t running = 0;
    for (const kli_job *job = kli_jobs; job; job = job->next)
        wanted += job->stage != KLI_FINISHED;
    is_in_first_compile |= !atomic_exchange(&was_used, true);
    /* One core is left to the program. */
    size_t cores = kli_core_count();
    size_t most = cores > KLI_MOST_THREADS ? KLI_MOST_THREADS : cores - (cores > 1);
    for (const worker *w = workers; w < workers + KLI_MOST_THREADS; w++)
        running += w->is_started && !w->has_ended;
    for (worker *w = workers; w < workers + most && running < wanted && !is_ending; w++) {
        if (w->is_started && !w->has_ended)
            continue;
        if (w->is_started)
            pthread_join(w->thread, NULL);
        w->has_ended = false;
        running += w->is_started = kli_start_thread(&w->thread, work, w);
    }
    if (!running)
        is_in_first_compile = false;
    return running && !is_ending;
}

bool kli_job_submit(kli_job *job) {
    KLI_HOLD(&kli_jobs_lock);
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

static kli_job *unlink_job(const kli_state *state, kli_hash key) {
    KLI_HOLD(&kli_jobs_lock);
    kli_job **link = &kli_jobs;
    while (*link &&
           (!kli_hash_equal((*link)->key, key) || ((*link)->state && (*link)->state != state)))
        link = &(*link)->next;
    kli_job *job = *link;
    if (job)
        *link = job->next;
    return job;
}

kli_job *kli_job_take(const kli_state *state, kli_hash key) {
    kli_job *job = was_used ? unlink_job(state, key) : NULL;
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
