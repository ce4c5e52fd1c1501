#ifndef KLI_CLOCK_H
#define KLI_CLOCK_H

#include <time.h>

/* Since some fixed moment. */
static inline double kli_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
