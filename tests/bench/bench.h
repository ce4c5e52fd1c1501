/* What the benchmarks share. */
#ifndef TESTS_BENCH_H
#define TESTS_BENCH_H

#include <cuda.h>

#include "bench.kl.h"

/* Ends the program if a libkl or CUDA call fails; with status 77 if there is no GPU. */
#define MUST(call) must((int)(call), #call)
_Noreturn void give_up(int status, const char *call);

static inline void must(int status, const char *call) {
    if (status != 0)
        give_up(status, call);
}

double now_ns(void);
double median(double *values, size_t count);
long resident_kib(void);

/* Moves to an empty folder that holds the cache and 30 wisdom records for each tuned kernel. */
void enter_bench_folder(void);

/* Visits each of 1 to 2^20 once, in a scattered order. */
static inline int scattered_size(size_t step) {
    return 1 + (int)(step * 648391 % (1 << 20));
}

void (*driver_entry(const char *name))(void);
#define DRIVER(name) ((__typeof__(name) *)driver_entry(#name))

#endif
