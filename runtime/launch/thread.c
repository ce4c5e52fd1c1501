#include "launch/thread.h"

#include <stdlib.h>

#include "base/lock.h"

_Thread_local kli_thread *kli_this_thread __attribute__((tls_model("initial-exec")));
_Atomic uint64_t kli_epoch = 1;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kli_thread *threads;
static pthread_key_t exit_key;

static void destroy_thread(void *state) {
    kli_thread *thread = state;
    KLI_HOLD(&lock);
    kli_thread **link = &threads;
    while (*link != thread)
        link = &(*link)->next;
    *link = thread->next;
    kli_arena_free(&thread->arena);
    free(thread);
    kli_this_thread = NULL;
}

KLI_COLD kli_thread *kli_thread_create(void) {
    static bool has_key; /* pthread_once would cost the first launch a system call */
    KLI_HOLD(&lock);
    has_key = has_key || pthread_key_create(&exit_key, destroy_thread) == 0;
    kli_thread *thread = aligned_alloc(_Alignof(kli_thread), sizeof *thread);
    if (!thread || !has_key || pthread_setspecific(exit_key, thread) != 0) {
        free(thread);
        return NULL;
    }
    *thread = (kli_thread){.next = threads};
    return kli_this_thread = threads = thread;
}

bool kli_is_only_thread(void) {
    KLI_HOLD(&lock);
    return threads == kli_this_thread && !threads->next;
}

void *kli_retirable_new(size_t size) {
    kli_arena arena = {0};
    kli_retired *object = kli_alloc(&arena, 1, size);
    if (object)
        object->arena = arena;
    return object;
}

void kli_retired_free(kli_retired *retired) {
    kli_arena_free(&retired->arena);
}

static uint64_t oldest_other_section(void) {
    uint64_t oldest = UINT64_MAX;
    KLI_HOLD(&lock);
    for (const kli_thread *thread = threads; thread; thread = thread->next) {
        uint64_t epoch = thread->epoch;
        if (thread != kli_this_thread && epoch && epoch < oldest)
            oldest = epoch;
    }
    return oldest;
}

KLI_COLD void kli_retire(kli_retired **list, kli_retired *retired, void (*destroy)(kli_retired *)) {
    *retired = (kli_retired){retired->arena, *list, atomic_fetch_add(&kli_epoch, 1), destroy};
    *list = retired;
    kli_reclaim(list, oldest_other_section());
}

void kli_reclaim(kli_retired **list, uint64_t epoch) {
    while (*list && (*list)->epoch >= epoch)
        list = &(*list)->next;
    for (kli_retired *retired; (retired = *list); retired->destroy(retired))
        *list = retired->next;
}
