/* Work on all cores, for compiling. */
#ifndef KLI_THREADS_H
#define KLI_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    KLI_MOST_THREADS = 16
};

/* Those that this process may run on. */
size_t kli_core_count(void);

/* It has the deep stack that NVRTC needs, and takes none of the program's signals. */
bool kli_start_thread(pthread_t *thread, void *(*run)(void *user), void *user);

/* Calls `work` once for each index below `count` on such threads, and waits. */
void kli_for_each_in_parallel(size_t count, void (*work)(size_t index, void *user), void *user);

#endif
