/* Kernels on the host location, against plain C loops that are split over the same cores. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"
#include "host.kl.h"

enum {
    ITEMS = 1 << 24,
    SIDE = 512,
    ROUNDS = 9
};

typedef struct share {
    const float *a, *b;
    float *c;
    size_t first, end;
} share;

static void *axpy_loop(void *given) {
    const share s = *(share *)given;
    for (size_t i = s.first; i < s.end; i++)
        s.c[i] += 2 * s.a[i];
    return NULL;
}

static void *product_loop(void *given) {
    const share s = *(share *)given;
    for (size_t row = s.first; row < s.end; row++) {
        for (size_t column = 0; column < SIDE; column++) {
            float sum = 0;
            for (size_t i = 0; i < SIDE; i++)
                sum += s.a[row * SIDE + i] * s.b[i * SIDE + column];
            s.c[row * SIDE + column] = sum;
        }
    }
    return NULL;
}

static kl_status axpy_kernel(share s) {
    return kl_launch_axpy(NULL, ITEMS, 2, s.a, s.c);
}

static kl_status product_kernel(share s) {
    return kl_launch_product(NULL, SIDE, s.a, s.b, s.c);
}

static size_t count_cores(void) {
    cpu_set_t allowed;
    MUST(sched_getaffinity(0, sizeof allowed, &allowed));
    return (size_t)CPU_COUNT(&allowed);
}

static void split(void *(*loop)(void *), share whole) {
    static pthread_t threads[CPU_SETSIZE];
    static share shares[CPU_SETSIZE];
    size_t cores = count_cores();
    for (size_t i = 0; i < cores; i++) {
        shares[i] = whole;
        shares[i].first = whole.end * i / cores;
        shares[i].end = whole.end * (i + 1) / cores;
        MUST(pthread_create(&threads[i], NULL, loop, &shares[i]));
    }
    for (size_t i = 0; i < cores; i++)
        MUST(pthread_join(threads[i], NULL));
}

/* Small whole numbers, so that every sum is exact. */
static float *numbers(void) {
    float *array = malloc(ITEMS * sizeof *array);
    MUST(!array);
    for (size_t i = 0; i < ITEMS; i++)
        array[i] = (float)(scattered_size(i) % 7);
    return array;
}

static void compare(const char *name, kl_status (*kernel)(share), void *(*loop)(void *),
                    size_t range, int target) {
    float *input = numbers();
    share by_kernel = {input, input + 1, numbers(), 0, range};
    share by_loop = {input, input + 1, numbers(), 0, range};
    double kernel_ms[ROUNDS];
    double loop_ms[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double start = now_ns();
        MUST(kernel(by_kernel));
        double middle = now_ns();
        split(loop, by_loop);
        kernel_ms[round] = (middle - start) / 1e6;
        loop_ms[round] = (now_ns() - middle) / 1e6;
    }
    for (size_t i = 0; i < ITEMS; i++)
        MUST(by_kernel.c[i] != by_loop.c[i]);
    double first = kernel_ms[0];
    double ours = median(kernel_ms, ROUNDS);
    double plain = median(loop_ms, ROUNDS);
    printf("%-22s %8.2f ms, the C loop %8.2f ms: %5.2fx (target %dx); with its compile %4.0f ms\n",
           name, ours, plain, ours / plain, target, first);
    free(input);
    free(by_kernel.c);
    free(by_loop.c);
}

int main(void) {
    enter_bench_folder();
    kl_configure_location(KL_LOCATION_HOST);
    printf("On the host, with %zu cores; medians of %d\n", count_cores(), ROUNDS);
    compare("axpy of 2^24 floats", axpy_kernel, axpy_loop, ITEMS, 3);
    compare("tiled 512^3 product", product_kernel, product_loop, SIDE, 30);
    return 0;
}
