/* Grids, symbols, memory, threads and processes. */
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

SUITE(running);

/* Some threads leave before the first barrier, and some between two. */
static const char census[] =
    "__global__ void k(int *out) {\n"
    "    int t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);\n"
    "    int *own = out + blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);\n"
    "    atomicAdd(own, 1);\n"
    "    if (t % 3 == 0) return;\n"
    "    int present = __syncthreads_count(1);\n"
    "    if (t % 3 == 1) return;\n"
    "    present += __syncthreads_count(1);\n"
    "    if (t == 2) atomicAdd(own, 10000 * present);\n"
    "}\n";

static void check_census(kl_kernel *kernel, kl_dim3 grid, kl_dim3 block) {
    int counts[512] = {0};
    int *results = counts;
    kl_shape shape = {.grid = grid, .block = block};
    OK(kl_kernel_launch(kernel, POLICY(.shape = &shape), KL_ARGS(results)));
    int64_t threads = block.x * block.y * block.z;
    int64_t present = threads > 2 ? (threads + 1) / 3 + 2 * (threads / 3) : 0;
    for (int i = 0; i < 512; i++)
        SAME(counts[i], i < grid.x * grid.y * grid.z ? threads + 10000 * present : 0);
}

static int64_t up_to(uint64_t most) {
    return 1 + (int64_t)random_below(most);
}

Test(running, every_thread_of_any_shape_runs_once) {
    kl_kernel *kernel = KERNEL(census, .function = "k");
    check_census(kernel, (kl_dim3){3, 1, 1}, (kl_dim3){1024, 1, 1});
    for (int i = 0; i < 100; i++)
        check_census(kernel, (kl_dim3){up_to(8), up_to(8), up_to(4)},
                     (kl_dim3){up_to(40), up_to(5), up_to(5)});
}

static void *launch_often(void *kernel) {
    for (int i = 0; i < 50; i++)
        check_census(kernel, (kl_dim3){9, 2, 1}, (kl_dim3){70, 1, 1});
    return NULL;
}

Test(running, threads_launch_at_once) {
    kl_kernel *kernel = KERNEL(census, .function = "k");
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++)
        SAME(pthread_create(&threads[i], NULL, launch_often, kernel), 0);
    for (size_t i = 0; i < 4; i++)
        SAME(pthread_join(threads[i], NULL), 0);
}

/* ThreadSanitizer ends a process that starts threads after forking from one that had some. */
#ifndef __SANITIZE_THREAD__
Test(running, the_child_of_a_fork_has_workers_of_its_own) {
    kl_kernel *kernel =
        KERNEL("#include <cooperative_groups.h>\n"
               "__global__ void k(int *out) {\n"
               "    atomicAdd(out, 1);\n"
               "    cooperative_groups::this_grid().sync();\n"
               "    out[1 + blockIdx.x] = *out;\n"
               "}\n",
               .block_size = {"auto"}, .grid_size = {"saturate"}, .cooperative = true);
    OK(run(kernel));
    int threads = out[1];
    cr_assert(threads >= 1024 && threads == out[0]);
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        _exit(run(kernel) != KL_OK || out[1] != threads);
    }
    int ending;
    SAME(waitpid(child, &ending, 0), child);
    SAME(ending, 0);
}
#endif

Test(running, blocks_that_fit_the_device_may_spin_on_each_other) {
    kl_kernel *kernel = KERNEL("struct Gate { volatile int count; };\n"
                               "template <class T> __device__ auto pass(T *gate) -> int {\n"
                               "    atomicAdd((int *)&gate->count, 1);\n"
                               "    for (; gate->count < gridDim.x * blockDim.x;);\n"
                               "    return gate->count / gridDim.x;\n"
                               "}\n"
                               "__global__ void k(int *out) { out[1] = pass((Gate *)out); }\n",
                               .block_size = {"2"}, .grid_size = {"saturate"});
    for (int i = 0; i < 3; i++) {
        OK(run(kernel));
        SAME(out[1], 2);
    }
}

Test(running, a_spin_lets_a_later_warp_run) {
    OK(run(KERNEL("__device__ int load(int *at) { return *(volatile int *)at; }\n"
                  "__device__ void by_cast(int *at) { while (!*(volatile int *)at); }\n"
                  "__global__ void k(int *out) {\n"
                  "    int warp = threadIdx.x / 32, *flag = out + warp + 1;\n"
                  "    if (warp == 0) by_cast(flag);\n"
                  "    if (warp == 1) while (!load(flag));\n"
                  "    if (warp == 2) while (!*flag) __threadfence();\n"
                  "    if (warp == 3) while (!__any_sync(~0u, *flag));\n"
                  "    out[warp] = 5;\n"
                  "}",
                  .block_size = {"160"})));
    SAME(out[0], 5);
}

Test(running, symbols_reach_every_baked_value) {
    kl_kernel *kernel = KERNEL(
        "namespace n { __constant__ int table[3]; }\n"
        "__global__ void k(int *out, int) { *out = n::table[INDEX]; }",
        .symbols = KL_LIST(kl_symbol, {"n::table", 3 * sizeof(int), .use = KL_SYMBOL_REQUIRED}),
        .defines = KL_LIST(kl_definition, {"INDEX", "index"}),
        .parameters = KL_LIST(kl_parameter, {.name = "out", .type = KL_TYPE_POINTER},
                              {.name = "index", .type = KL_TYPE_INT32}));
    int *results = out;
    for (int round = 0; round < 4; round++) {
        const int table[] = {round, 10 * round, 100 * round};
        OK(kl_kernel_set_symbol(kernel, NULL, "n::table", table, sizeof table));
        OK(kl_kernel_launch(kernel, POLICY(.max_binaries = 2), KL_ARGS(results, round % 3)));
        SAME(out[0], table[round % 3]);
    }
}

Test(running, printf_reaches_the_programs_output) {
    cr_assert(freopen("printed", "w", stdout));
    OK(run(KERNEL("__global__ void k(int *) { printf(\"%d:%.1f \", threadIdx.x, 0.5f); }",
                  .block_size = {"2"})));
    fflush(stdout);
    cr_assert_str_eq(read_file("printed"), "0:0.5 1:0.5 ");
}

Test(running, memory_is_aligned_and_freed_only_once) {
    void *memory;
    OK(kl_malloc(&memory, 100));
    SAME((uintptr_t)memory % 256, 0);
    FAILS(kl_free((char *)memory + 1), KL_ERROR_ARGUMENT, "is not from kl_malloc");
    OK(kl_free(memory));
    FAILS(kl_free(memory), KL_ERROR_ARGUMENT, "freed already");
    FAILS(kl_malloc(&memory, SIZE_MAX - 100), KL_ERROR_MEMORY, "cannot allocate");
}
