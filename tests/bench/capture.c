/* A capture that writes 1 GiB, against copying as much to pinned memory and writing it. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "bench.h"

enum {
    ROUNDS = 5,
    BUFFER = 256 << 20, /* two inputs, and an output before and after */
    STAGING = 8 << 20
};

static const char source[] =
    "__global__ void mix(int seed, unsigned *out, const unsigned *a, const unsigned *b) {"
    "unsigned i = blockIdx.x * blockDim.x + threadIdx.x; out[i] = (a[i] + b[i] + i + seed) * "
    "2654435761u; }";

static double bare(void *const buffers[3], void *staging) {
    __typeof__(cuMemcpy) *copy = DRIVER(cuMemcpy);
    double start = now_ns();
    for (int i = 0; i < 4; i++) {
        int file = open((char[]){'d', (char)('0' + i), 0}, O_WRONLY | O_CREAT, 0600);
        for (size_t at = 0; at < BUFFER; at += STAGING) {
            MUST(copy((CUdeviceptr)staging, (CUdeviceptr)buffers[i % 3] + at, STAGING));
            MUST(write(file, staging, STAGING) != STAGING);
        }
        MUST(close(file));
    }
    return now_ns() - start;
}

static double launch(kl_kernel *kernel, int seed, void *out, void *const buffers[3]) {
    double start = now_ns();
    MUST(kl_kernel_launch(kernel, NULL, KL_ARGS(seed, out, buffers[1], buffers[2])));
    MUST(kl_synchronize(NULL));
    return now_ns() - start;
}

static long peak_kib(void) {
    struct rusage usage;
    MUST(getrusage(RUSAGE_SELF, &usage));
    return usage.ru_maxrss;
}

int main(void) {
    enter_bench_folder();
    kl_parameter buffer = {
        .type = KL_TYPE_POINTER, .element_type = KL_TYPE_UINT32, .length = "problem_size.x"};
    kl_parameter parameters[5] = {{.name = "seed", .type = KL_TYPE_INT32}, buffer, buffer, buffer};
    parameters[1].name = "out";
    parameters[2].name = "a";
    parameters[3].name = "b";
    kl_spec spec = {.size = sizeof spec,
                    .name = "mix",
                    .sources = KL_LIST(kl_source, {"mix.cu", source}),
                    .parameters = parameters,
                    .problem_size = {"64 << 20"},
                    .block_size = {"256"}};
    kl_kernel *kernel;
    void *buffers[3];
    void *staging;
    MUST(kl_kernel_create(&spec, &kernel));
    for (int i = 0; i < 3; i++)
        MUST(kl_malloc(&buffers[i], BUFFER));
    for (int i = 0; i < 3; i++)
        launch(kernel, i, buffers[i], buffers);
    MUST(DRIVER(cuMemHostAlloc)(&staging, STAGING, 0));
    /* Resets the peak, which compiling has raised. */
    MUST(system("echo 5 > /proc/$PPID/clear_refs"));
    long before = resident_kib();
    double times[2][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        times[0][round] = bare(buffers, staging);
        MUST(system("rm d?") || kl_kernel_capture_next(kernel));
        times[1][round] = launch(kernel, 10 + round, buffers[0], buffers);
        MUST(system("test \"$(cat mix_*.bin | wc -c)\" = 1073741824 && rm mix_*"));
    }
    double floor = median(times[0], ROUNDS);
    double capture = median(times[1], ROUNDS);
    printf("a capture of 1 GiB: %.0f ms, %.2fx a bare copy and write (%.0f ms), with %.1f MiB more "
           "host memory at the peak\n",
           capture / 1e6, capture / floor, floor / 1e6, (double)(peak_kib() - before) / 1024);
    return 0;
}
