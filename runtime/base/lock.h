/* Mutexes that are safe across fork: a fork waits until no thread holds one. */
#ifndef KLI_LOCK_H
#define KLI_LOCK_H

#include <pthread.h>
#include <stdbool.h>

#include "base/error.h"

/* Holds the mutex until the block ends. */
#define KLI_HOLD(mutex) KLI_AT_BLOCK_END(kli_unlock) pthread_mutex_t *held_ = kli_lock(mutex)

/* Returns the mutex, for kli_unlock. */
pthread_mutex_t *kli_lock(pthread_mutex_t *mutex);
void kli_unlock(pthread_mutex_t **held);

#endif
