/* Mutexes that are safe across fork: a fork waits until no thread holds one. */
#ifndef KLI_LOCK_H
#define KLI_LOCK_H

#include <pthread.h>
#include <stdbool.h>

void kli_lock(pthread_mutex_t *mutex);
bool kli_try_lock(pthread_mutex_t *mutex);
void kli_unlock(pthread_mutex_t *mutex);

#endif
