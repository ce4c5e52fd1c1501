/* Host time of a warm launch, against cuLaunchKernel of the very same functions and shapes. Batches
 * alternate, and the device is waited for outside the timing. */
#include <cuda_runtime_api.h>
#include <kl/parallel_for.h>
#include <stdio.h>
#include <stdlib.h>

#include "../gpu/native.h"
#include "bench.h"

enum {
    BATCH = 200,
    BATCHES = 1001,
    MILLION_SIZES = (1 << 20) / BATCH + 1
};

typedef struct call {
    int sizes[3];
    kl_function function;
    unsigned grid[3], block;
} call;

static __typeof__(cuLaunchKernel) *launch_kernel;
static kl_stream stream;
static kl_policy policy, limited;
static kl_kernel *created;
static int *out;
static call calls[BATCH];
static bool is_3d;

static int by_driver(call *c) {
    void *args[] = {&c->sizes[0], is_3d ? (void *)&c->sizes[1] : &out, &c->sizes[2], &out};
    return (int)launch_kernel(c->function, c->grid[0], c->grid[1], c->grid[2], c->block, 1, 1, 0,
                              stream, args, NULL);
}

static int by_chevrons(call *c) {
    native_launch(stream, c->grid[0], c->block, c->sizes[0], out);
    return 0;
}

static int by_stub(call *c) {
    return (int)kl_launch_count(stream, c->sizes[0], out);
}

static int by_conditional(call *c) {
    return (int)kl_launch_conditional(stream, c->sizes[0], out);
}

static int by_stub_3d(call *c) {
    return (int)kl_launch_count_3d(stream, c->sizes[0], c->sizes[1], c->sizes[2], out);
}

static int by_baked(call *c) {
    return (int)kl_launch_baked(stream, c->sizes[0], out);
}

static int by_limited(call *c) {
    return (int)kl_launch_baked_with(&limited, c->sizes[0] + 1000, out);
}

static int by_automatic(call *c) {
    return (int)kl_launch_automatic(stream, c->sizes[0], out);
}

static int by_created(call *c) {
    return (int)kl_kernel_launch(created, &policy, KL_ARGS(c->sizes[0], out));
}

static int by_loop(call *c) {
    kl_status status;
    KL_PARALLEL_FOR(status, &policy, i, 0, c->sizes[0], (out), { out[i] = (int)i; });
    return (int)status;
}

typedef enum sizes {
    SAME,
    TWO_IN_TURN,
    ALWAYS_NEW
} sizes;

static void plan_batch(kl_kernel *kernel, sizes kind, size_t batch) {
    for (size_t i = 0; i < BATCH; i++) {
        int n = kind == ALWAYS_NEW ? scattered_size(batch * BATCH + i)
                                   : 256 - (kind == TWO_IN_TURN && i % 2);
        call c = {.sizes = {is_3d ? 1 + n % 1024 : n, 1 + n / 1024 % 32, 1 + n / 32768}};
        kl_arg args[] = {KL_ARG(c.sizes[0]), is_3d ? KL_ARG(c.sizes[1]) : KL_ARG(out),
                         KL_ARG(c.sizes[2]), KL_ARG(out)};
        kl_selection chosen;
        MUST(kl_kernel_selection(kernel, NULL, args, is_3d ? 4 : 2, &chosen));
        /* Taking a baked kernel's function would exempt it from eviction, and so from that work. */
        MUST(kl_kernel_function(kernel == kl_handle_baked() ? kl_handle_count()
                                : kernel == created         ? kl_handle_automatic()
                                                            : kernel,
                                kernel != kl_handle_baked()
                                    ? NULL
                                    : &(kl_policy){.config = n % 2 ? "ITEMS=1" : "ITEMS=2"},
                                args, is_3d ? 4 : 2, &c.function));
        c.grid[0] = (unsigned)chosen.shape.grid.x;
        c.grid[1] = (unsigned)chosen.shape.grid.y;
        c.grid[2] = (unsigned)chosen.shape.grid.z;
        c.block = (unsigned)chosen.shape.block.x;
        calls[i] = c;
    }
}

static double time_batch(int (*launch)(call *)) {
    int failed = 0;
    MUST(kl_synchronize(stream));
    double start = now_ns();
    for (size_t i = 0; i < BATCH; i++)
        failed |= launch(&calls[i]);
    double ns = (now_ns() - start) / BATCH;
    MUST(failed);
    return ns;
}

static void compare(const char *name, kl_kernel *kernel, int (*launch)(call *), sizes kind) {
    static double floors[MILLION_SIZES];
    static double ratios[MILLION_SIZES];
    size_t batches = kind == ALWAYS_NEW ? MILLION_SIZES : BATCHES;
    long settled_kib = 0;
    for (size_t batch = 0; batch < batches; batch++) {
        if (batch == 0 || kind == ALWAYS_NEW)
            plan_batch(kernel, kind, batch);
        double first = time_batch(batch % 2 ? launch : by_driver);
        double second = time_batch(batch % 2 ? by_driver : launch);
        floors[batch] = batch % 2 ? second : first;
        ratios[batch] = batch % 2 ? first / second : second / first;
        settled_kib = batch == batches / 10 ? resident_kib() : settled_kib;
    }
    printf("%-40s %6.3fx of %4.0f ns, memory %+ld KiB\n", name, median(ratios, batches),
           median(floors, batches), resident_kib() - settled_kib);
}

static double gigabytes_per_second(bool by_hand, float *x, float *y, long long n) {
    const float a = 0.5F;
    kl_status status = KL_OK;
    MUST(kl_synchronize(stream));
    double start = now_ns();
    for (int repeat = 0; repeat < 10 && status == KL_OK; repeat++) {
        if (by_hand)
            status = kl_launch_saxpy(stream, n, a, x, y);
        else
            KL_PARALLEL_FOR(status, &policy, i, 0, n, (a, x, y), { y[i] += a * x[i]; });
    }
    MUST(status);
    MUST(kl_synchronize(stream));
    return 10 * 12 * (double)n / (now_ns() - start);
}

static void compare_bandwidth(void) {
    const long long n = 1 << 28;
    float *x;
    float *y;
    kl_status status;
    double rates[2][11];
    MUST(kl_malloc((void **)&x, (size_t)n * sizeof *x));
    MUST(kl_malloc((void **)&y, (size_t)n * sizeof *y));
    KL_PARALLEL_FOR(status, &policy, i, 0, n, (x, y), { x[i] = y[i] = (float)(i * 7919 % 10007); });
    MUST(status);
    for (size_t round = 0; round < 22; round++)
        rates[round % 2][round / 2] = gigabytes_per_second(round % 2, x, y, n);
    double by_hand = median(rates[1], 11);
    printf("%-40s %6.3fx of a hand-written kernel's %.0f GB/s\n", "KL_PARALLEL_FOR saxpy",
           median(rates[0], 11) / by_hand, by_hand);
    MUST(kl_free(x));
    MUST(kl_free(y));
}

static void bake_many_values(void) {
    size_t free_bytes[2] = {0};
    long host_kib[2] = {0};
    size_t total;
    for (int value = 1; value <= 600; value++) {
        MUST(kl_launch_baked_with(&(kl_policy){.size = sizeof policy, .max_binaries = 8}, value,
                                  out));
        if (value == 100 || value == 600) {
            MUST(cudaMemGetInfo(&free_bytes[value == 600], &total));
            host_kib[value == 600] = resident_kib();
        }
    }
    printf(
        "baked values 100 to 600, 8 binaries kept: host memory %+ld KiB, device memory %+ld KiB\n",
        host_kib[1] - host_kib[0], ((long)free_bytes[0] - (long)free_bytes[1]) / 1024);
}

int main(void) {
    enter_bench_folder();
    MUST(kl_malloc((void **)&out, 1024 * sizeof *out));
    launch_kernel = DRIVER(cuLaunchKernel);
    kl_spec spec = {
        .size = sizeof spec,
        .name = "created",
        .sources =
            KL_LIST(kl_source, {"created.cu", "__global__ void created(int n, int *out) { if "
                                              "(threadIdx.x < n) out[threadIdx.x] = n; }"}),
        .parameters = KL_LIST(kl_parameter, {.name = "n", .type = KL_TYPE_INT32},
                              {.name = "out", .type = KL_TYPE_POINTER}),
        .problem_size = {"n"},
        .block_size = {"256"},
    };
    MUST(kl_kernel_create(&spec, &created));

    puts("host time of a launch, as a ratio to cuLaunchKernel");
    compare("stub, default stream", kl_handle_count(), by_stub, SAME);
    compare("<<<>>>, default stream", kl_handle_count(), by_chevrons, SAME);
    MUST(cudaStreamCreate(&stream));
    policy = (kl_policy){.size = sizeof policy, .stream = stream};
    limited = (kl_policy){.size = sizeof limited, .stream = stream, .max_binaries = 4};
    compare("cuLaunchKernel itself (the noise)", kl_handle_count(), by_driver, SAME);
    compare("stub", kl_handle_count(), by_stub, SAME);
    compare("<<<>>>", kl_handle_count(), by_chevrons, SAME);
    compare("a record that has a condition", kl_handle_conditional(), by_conditional, SAME);
    compare("one baked value", kl_handle_baked(), by_baked, SAME);
    compare("two baked values in turn", kl_handle_baked(), by_baked, TWO_IN_TURN);
    compare("the same, under max_binaries", kl_handle_baked(), by_limited, TWO_IN_TURN);
    compare("block_size: auto, grid_size: saturate", kl_handle_automatic(), by_automatic, SAME);
    compare("kernel made at run time", created, by_created, SAME);
    compare("KL_PARALLEL_FOR", created, by_loop, SAME);
    compare("a million 1-D sizes, 30 records", kl_handle_count(), by_stub, ALWAYS_NEW);
    is_3d = true;
    compare("a million 3-D sizes, 30 records", kl_handle_count_3d(), by_stub_3d, ALWAYS_NEW);
    compare_bandwidth();
    bake_many_values();
    return 0;
}
