#include "base/lock.h"

/* A thread's outermost lock reads this, and a fork writes it. */
static pthread_rwlock_t gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static _Thread_local size_t depth;

/* A log callback may fork, and then holds a lock itself. */
static void close_gate(void) {
    if (!depth)
        pthread_rwlock_wrlock(&gate);
}

static void open_gate(void) {
    if (!depth)
        pthread_rwlock_unlock(&gate);
}

/* Unlocking is for ThreadSanitizer. To the C library the child is another thread, and the parent's
 * waiting threads are still counted, so the gate is made anew. */
static void open_in_child(void) {
    open_gate();

    gate = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    if (depth)
        pthread_rwlock_rdlock(&gate);
}

/* First, so that the other handlers of a fork run before it waits. */
__attribute__((constructor(101))) static void watch_forks(void) {
    pthread_atfork(close_gate, open_gate, open_in_child);
}

KLI_APART pthread_mutex_t *kli_lock(pthread_mutex_t *mutex) {
    if (depth++ == 0)
        pthread_rwlock_rdlock(&gate);
    pthread_mutex_lock(mutex);
    return mutex;
}

KLI_APART void kli_unlock(pthread_mutex_t **held) {
    pthread_mutex_unlock(*held);
    if (--depth == 0)
        pthread_rwlock_unlock(&gate);
}
