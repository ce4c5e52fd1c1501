#include "addons/common/threads.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/sysinfo.h>

enum {
    STACK_SIZE = 64 << 20
};

typedef struct queue {
    size_t count;
    void (*work)(size_t index, void *user);
    void *user;
    atomic_size_t next;
} queue;

size_t kli_core_count(void) {
    cpu_set_t cores;
    return (size_t)(sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                                    : get_nprocs());
}

static void *drain(void *data) {
    queue *q = data;
    for (size_t index; (index = q->next++) < q->count;)
        q->work(index, q->user);
    return NULL;
}

bool kli_start_thread(pthread_t *thread, void *(*run)(void *user), void *user) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    sigset_t all;
    sigset_t callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    bool is_started = pthread_create(thread, &attributes, run, user) == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
    return is_started;
}

void kli_for_each_in_parallel(size_t count, void (*work)(size_t index, void *user), void *user) {
    queue q = {count, work, user, 0};
    pthread_t threads[KLI_MOST_THREADS];
    size_t started = 0;
    while (started < kli_core_count() && started < count && started < KLI_MOST_THREADS &&
           kli_start_thread(&threads[started], drain, &q))
        started++;
    if (!started)
        drain(&q);
    while (started)
        pthread_join(threads[--started], NULL);
}
