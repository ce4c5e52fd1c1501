/* What the examples share: error handling, a clock and test data. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <kl/kl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* The exit status of an example that could not launch for lack of a GPU. */
#define NOT_LAUNCHED 77

static inline void check(kl_status status) {
    if (status == KL_ERROR_NO_DEVICE) {
        printf("nothing was launched: %s\n", kl_last_error());
        exit(NOT_LAUNCHED);
    }
    if (status != KL_OK) {
        fprintf(stderr, "error: %s\n", kl_last_error());
        exit(1);
    }
}

static inline void *host_array(size_t count, size_t size) {
    void *array = calloc(count, size);
    if (!array) {
        fputs("error: out of memory\n", stderr);
        exit(1);
    }
    return array;
}

static inline void *device_copy(const void *host, size_t bytes) {
    void *device;
    check(kl_malloc(&device, bytes));
    check(kl_memcpy(device, host, bytes));
    return device;
}

/* The same numbers from -1 to 1 on every run. */
static inline float *random_floats(size_t count) {
    static uint32_t state = 1;
    float *array = host_array(count, sizeof *array);
    for (size_t i = 0; i < count; i++) {
        state = state * 1664525 + 1013904223;
        array[i] = (float)(state >> 8) / (1 << 23) - 1;
    }
    return array;
}

static inline double seconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Counts a result that is not within `tolerance` of the CPU's. NaN never is. */
static inline size_t differs(double result, double expected, double tolerance) {
    return !(fabs(result - expected) <= tolerance);
}

static inline int verdict(const char *what, size_t wrong, size_t count) {
    printf("%s: %zu of %zu results match the CPU\n", what, count - wrong, count);
    return wrong != 0;
}

#endif
