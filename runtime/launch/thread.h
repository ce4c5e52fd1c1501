/* Each thread's own state, which lets a warm launch go without a lock.
 *
 * A thread reads shared lists inside a read section. What a writer takes out of a list is
 * retired, and freed only once every section that may have seen it has ended. */
#ifndef KLI_THREAD_H
#define KLI_THREAD_H

#include <stdatomic.h>

#include "base/hash.h"

enum {
    KLI_ANSWER_SLOTS = 64
};

/* A remembered occupancy answer. */
typedef struct kli_answer {
    kli_hash question;
    int value;
} kli_answer;

typedef struct kli_thread {
    _Alignas(64) _Atomic uint64_t epoch; /* when the read section began; 0 outside one */
    KLI_LIST(struct kli_memo *) memos;   /* by kernel slot */
    kli_arena arena;
    struct kli_thread *next;
    kli_answer answers[KLI_ANSWER_SLOTS];
} kli_thread;

extern _Thread_local kli_thread *kli_this_thread __attribute__((tls_model("initial-exec")));
extern _Atomic uint64_t kli_epoch;

kli_thread *kli_thread_create(void);

/* Of the living threads that have used libkl. */
bool kli_is_only_thread(void);

/* NULL if out of memory. */
static inline kli_thread *kli_thread_get(void) {
    return KLI_LIKELY(kli_this_thread) ? kli_this_thread : kli_thread_create();
}

static inline void kli_read_begin(kli_thread *thread) {
    atomic_store(&thread->epoch, atomic_load(&kli_epoch));
}

static inline void kli_read_end(kli_thread *thread) {
    atomic_store_explicit(&thread->epoch, 0, memory_order_release);
}

/* The first member of whatever can be retired. */
typedef struct kli_retired {
    kli_arena arena; /* holds the object itself, and all that it owns */
    struct kli_retired *next;
    uint64_t epoch;
    void (*destroy)(struct kli_retired *retired);
} kli_retired;

/* Zeroed; NULL if out of memory. */
void *kli_retirable_new(size_t size);
void kli_retired_free(kli_retired *retired);

/* Adds to a list whose changes the caller serialises, and destroys what in it no other thread can
 * still see. The caller itself must be done with all of it. */
void kli_retire(kli_retired **list, kli_retired *retired, void (*destroy)(kli_retired *));

/* Destroys what was retired before that epoch. */
void kli_reclaim(kli_retired **list, uint64_t epoch);

#endif
