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

static inline bool on_host(void) {
    return kl_policy_location(NULL) == KL_LOCATION_HOST;
}

static inline const char *location(void) {
    return on_host() ? "on the CPU" : "on the GPU";
}

/* From the command line, or else a size that suits the location. */
static inline int size_argument(int argc, char **argv, int index, int for_gpu, int for_cpu) {
    long size = index < argc ? strtol(argv[index], NULL, 10) : on_host() ? for_cpu : for_gpu;
    if (size < 1 || size > INT32_MAX) {
        fputs("error: a size must be a positive integer\n", stderr);
        exit(2);
    }
    return (int)size;
}

/* Times the selected configuration and the default in turn, and prints the best round of each. */
static inline void report_gain(const char *what, kl_status (*launch)(const kl_policy *),
                               kl_kernel *kernel, const kl_arg *args, size_t count) {
    const kl_policy defaults = {.config = ""};
    const int rounds = on_host() ? 2 : 7, repeats = on_host() ? 1 : 20;
    double least[2] = {INFINITY, INFINITY};
    for (int round = 0; round < 2 * rounds; round++) {
        double start = seconds();
        for (int i = 0; i < repeats; i++)
            check(launch(round % 2 ? &defaults : NULL));
        check(kl_synchronize(NULL));
        least[round % 2] = fmin(least[round % 2], 1000 * (seconds() - start) / repeats);
    }
    kl_selection chosen;
    check(kl_kernel_selection(kernel, NULL, args, count, &chosen));
    printf("%s: {%s} from %s takes %.4f ms %s; the default takes %.4f ms (%.2fx)\n", what,
           chosen.config, chosen.file ? chosen.file : "the spec's defaults", least[0], location(),
           least[1], least[1] / least[0]);
}

/* Counts a result that is not within `tolerance` of plain C's. NaN never is. */
static inline size_t differs(double result, double expected, double tolerance) {
    return !(fabs(result - expected) <= tolerance);
}

static inline int verdict(const char *what, size_t wrong, size_t count) {
    printf("%s: %zu of %zu results %s match plain C\n", what, count - wrong, count, location());
    return wrong != 0;
}

#endif
