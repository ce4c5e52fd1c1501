/* Preparing many kernels at once, on threads of our own. */
#include <sched.h>
#include <signal.h>
#include <stdlib.h>

#include "launch/kernel.h"
#include "launch/policy.h"

enum {
    MOST_THREADS = 16
};

typedef struct batch {
    const kl_preparation *items;
    size_t count;
    const kl_policy *policy;
    kli_site site; /* the caller's */
    atomic_size_t next;

    pthread_mutex_t lock; /* of the earliest failure in the list: */
    size_t failed;
    kl_status status;
    char *message;
} batch;

static kl_status prepare_wisdom(kli_call *call, void *user) {
    (void)user;
    return call->env.args || call->match == KL_MATCH_PINNED ? KL_OK : kli_select_all(call);
}

static void *work(void *data) {
    batch *b = data;
    for (size_t i; (i = b->next++) < b->count;) {
        const kl_preparation *item = &b->items[i];
        kl_status status =
            kli_with_call_at(&b->site, item->kernel, b->policy,
                             (kli_typed_args){item->args, item->count}, true, prepare_wisdom, NULL);
        pthread_mutex_lock(&b->lock);
        if (status != KL_OK && i < b->failed) {
            free(b->message);
            b->message = strdup(kl_last_error());
            b->failed = i;
            b->status = status;
        }
        pthread_mutex_unlock(&b->lock);
    }
    return NULL;
}

/* They take none of the program's signals. Returns how many have started. */
static size_t start_threads(batch *b, pthread_t threads[MOST_THREADS]) {
    cpu_set_t cores;
    size_t wanted = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return 0;
    pthread_attr_setstacksize(&attributes, KLI_COMPILER_STACK);
    sigset_t all;
    sigset_t callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    size_t started = 0;
    while (started < wanted && started < b->count && started < MOST_THREADS &&
           pthread_create(&threads[started], &attributes, work, b) == 0)
        started++;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

kl_status kl_kernel_prepare_many(const kl_policy *policy, const kl_preparation *items,
                                 size_t count) {
    if (!count)
        return KL_OK;
    if (!items)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "kl_kernel_prepare_many is given NULL");
    kl_policy copy;
    KLI_TRY(kli_policy_read(&policy, &copy));
    batch b = {.items = items, .count = count, .policy = policy, .failed = count};
    KLI_TRY(kli_policy_site(policy, &b.site));
    b.site.backend->settle(&b.site);

    pthread_mutex_init(&b.lock, NULL);
    pthread_t threads[MOST_THREADS];
    size_t started = start_threads(&b, threads);
    if (!started)
        work(&b);
    while (started)
        pthread_join(threads[--started], NULL);
    pthread_mutex_destroy(&b.lock);
    if (b.status != KL_OK)
        kli_set_error("%s", b.message ? b.message : "out of host memory");
    free(b.message);
    return b.status;
}
