/* Work on all cores, for compiling. */
#ifndef KLI_THREADS_H
#define KLI_THREADS_H

#include <stddef.h>

/* Those that this process may run on. */
size_t kli_core_count(void);

/* Calls `work` once for each index below `count`, and waits. Its threads have the deep stack that
 * NVRTC needs, and take none of the program's signals. */
void kli_for_each_in_parallel(size_t count, void (*work)(size_t index, void *user), void *user);

#endif
