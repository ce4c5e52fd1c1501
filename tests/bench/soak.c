/* Usage: bench_soak [LAUNCHES]
 * 16 threads in two contexts launch with ever new sizes. Every launch must be counted on the GPU,
 * and memory must stay flat after the first tenth. With LAUNCHES, memory is only reported: that is
 * for a run under compute-sanitizer, whose own memory is in the same process. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

enum {
    THREADS = 16,
    MOST_GROWTH_KIB = 4096
};

typedef struct launcher {
    CUstream stream;
    unsigned long long *total, expected;
    size_t next, end;
} launcher;

static void *launch(void *data) {
    launcher *l = data;
    for (; l->next < l->end; l->next += THREADS) {
        int n = scattered_size(l->next);
        MUST(kl_launch_tally(l->stream, n, l->total));
        l->expected += (unsigned)n;
    }
    MUST(kl_synchronize(l->stream));
    return NULL;
}

static void run_until(launcher *all, size_t end) {
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        all[i].end = end;
        MUST(pthread_create(&threads[i], NULL, launch, &all[i]));
    }
    for (size_t i = 0; i < THREADS; i++)
        MUST(pthread_join(threads[i], NULL));
}

static long device_kib(void) {
    size_t available;
    size_t total;
    MUST(DRIVER(cuMemGetInfo)(&available, &total));
    return (long)((total - available) / 1024);
}

static kl_policy on(CUstream stream) {
    return (kl_policy){.size = sizeof(kl_policy), .stream = stream};
}

int main(int argc, char **argv) {
    size_t launches = argc > 1 ? strtoul(argv[1], NULL, 10) : 10000000;
    enter_bench_folder();
    MUST(kl_synchronize(NULL));
    launcher all[THREADS] = {0};
    for (size_t i = 0; i < THREADS; i++) {
        CUcontext second;
        /* As of CUDA 12.0, which driver_entry asks for. */
        if (i == THREADS / 2)
            MUST(((CUresult(*)(CUcontext *, void *, int, unsigned, CUdevice))driver_entry(
                "cuCtxCreate"))(&second, NULL, 0, 0, 0));
        all[i].next = i;
        MUST(DRIVER(cuStreamCreate)(&all[i].stream, CU_STREAM_NON_BLOCKING));
        MUST(kl_malloc((void **)&all[i].total, sizeof *all[i].total));
        MUST(kl_memcpy(all[i].total, &all[i].expected, sizeof *all[i].total));
    }
    double start = now_ns();
    run_until(all, launches / 10);
    long host = resident_kib();
    long device = device_kib();
    run_until(all, launches);
    host = resident_kib() - host;
    device = device_kib() - device;
    size_t right = 0;
    for (size_t i = 0; i < THREADS; i++) {
        unsigned long long total;
        kl_policy policy = on(all[i].stream);
        MUST(kl_memcpy_with(&policy, &total, all[i].total, sizeof total));
        right += total == all[i].expected;
    }
    printf("%zu launches in %.0f s: %zu of %d totals are right; after the first tenth, host memory "
           "grew by %ld KiB and device memory by %ld\n",
           launches, (now_ns() - start) / 1e9, right, THREADS, host, device);
    bool has_grown = host > MOST_GROWTH_KIB || device > MOST_GROWTH_KIB;
    return right != THREADS || (argc == 1 && has_grown);
}
