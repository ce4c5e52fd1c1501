#include "addons/common/threads.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/sysinfo.h>

enum {
    MOST_THREADS = 16,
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

void kli_for_each_in_parallel(size_t count, void (*work)(size_t index, void *user), void *user) {
    queue q = {count, work, user, 0};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    sigset_t all;
    sigset_t callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    pthread_t threads[MOST_THREADS];
    size_t started = 0;
    while (started < kli_core_count() && started < count && started < MOST_THREADS &&
           pthread_create(&threads[started], &attributes, drain, &q) == 0)
        started++;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
    if (!started)
        drain(&q);
    while (started)
        pthread_join(threads[--started], NULL);
}
