#include <kl/parallel_for.h>
#include <math.h>

#include <stdlib.h>

#include "fixture.h"
#include "native.h"

SUITE(control);

#define REQUEST(...) (&(kl_shape_request){.size = sizeof(kl_shape_request), __VA_ARGS__})

static int device_attribute(enum cudaDeviceAttr name) {
    int value;
    CUDA(cudaDeviceGetAttribute(&value, name, 0));
    return value;
}

static void need_clusters(void) {
    if (device_attribute(cudaDevAttrComputeCapabilityMajor) < 9)
        cr_skip_test("this needs compute capability 9.0");
}

static size_t linear_bytes(int64_t threads, void *sizes) {
    return ((size_t *)sizes)[0] + ((size_t *)sizes)[1] * (size_t)threads;
}

static void compare_best_block(int kernel, size_t fixed, size_t per_thread) {
    kl_shape shape;
    size_t sizes[2] = {fixed, per_thread};
    kl_status status = kl_shape_build(
        REQUEST(.function = native_function(kernel), .block_rule = KL_BLOCK_AUTO,
                .grid_rule = KL_GRID_SATURATE, .shared_memory_for = linear_bytes, .user = sizes),
        &shape);
    int grid;
    int block;
    CUDA(native_best_block(kernel, fixed, per_thread, &grid, &block));
    grid = grid / device_attribute(cudaDevAttrMultiProcessorCount) * multiprocessors();
    cr_assert(block ? status == KL_OK && shape.block.x == block && shape.grid.x == grid
                    : status == KL_ERROR_SHAPE,
              "kernel %d, %zu + %zu a thread: %d x %d, not %d x %d", kernel, fixed, per_thread,
              (int)shape.grid.x, (int)shape.block.x, grid, block);
}

Test(control, occupancy_equals_the_runtimes) {
    static const size_t fixed[] = {0, 1000, 8192, 30000, 49152, 70000, 120000, 200000};
    static const size_t per_thread[] = {0, 4, 48, 100, 333, 2000};
    for (int kernel = 0; kernel < NATIVE_KERNELS; kernel++) {
        kl_kernel *wrapped;
        OK(kl_kernel_wrap(native_function(kernel), &wrapped));
        for (size_t f = 0; f < sizeof fixed / sizeof *fixed; f++) {
            for (size_t p = 0; p < sizeof per_thread / sizeof *per_thread; p++)
                compare_best_block(kernel, fixed[f], per_thread[p]);
            for (int threads = 32; threads <= 192 && fixed[f] < 50000; threads += 40) {
                int ours;
                int theirs;
                unsigned flags = (unsigned)threads / 8 % 2;
                OK(kl_kernel_max_active_blocks(wrapped, NULL, KL_NO_ARGS, threads, fixed[f], flags,
                                               &ours));
                CUDA(native_active_blocks(kernel, threads, fixed[f], flags, &theirs));
                SAME(ours, theirs);
            }
        }
        kl_kernel_destroy(wrapped);
    }
}

Test(control, a_wrapped_function_launches_with_a_built_shape) {
    kl_kernel *kernel;
    kl_shape shape;
    int *out = on_device(NULL, 5000 * sizeof *out);
    OK(kl_kernel_wrap(native_function(0), &kernel));
    OK(kl_shape_for_items(kernel, NULL, KL_NO_ARGS, 5000, &shape));
    OK(kl_kernel_launch(kernel, POLICY(.shape = &shape), KL_ARGS(5000, out)));
    SAME(int_at(out, 4999), 4999);
    FAILS(kl_kernel_launch(kernel, POLICY(.shape = &shape), KL_ARGS(5000LL, out)),
          KL_ERROR_ARGUMENT, "has 4 bytes");
    FAILS(kl_kernel_launch(kernel, NULL, KL_ARGS(5000, out)), KL_ERROR_SHAPE, "no block size");
    kl_kernel_destroy(kernel);
    OK(kl_shape_build(REQUEST(.function = native_function(4), .block_rule = KL_BLOCK_MAX,
                              .overall = {1000, 1, 1}),
                      &shape));
    cr_assert(shape.block.x == 200 && shape.grid.x == 5);
}

Test(control, settings_and_attributes_reach_the_driver) {
    kl_kernel *kernel = kl_handle_fill();
    kl_function function;
    kl_attributes attributes;
    int value;
    OK(kl_kernel_function(kernel, NULL, KL_NO_ARGS, &function));
    OK(kl_kernel_set_cache_config(kernel, KL_CACHE_PREFER_L1));
    OK(kl_kernel_set_shared_mem_config(kernel, KL_SHARED_MEM_FOUR_BYTE_BANKS));
    OK(kl_kernel_set_attribute(kernel, KL_ATTRIBUTE_SHARED_MEMORY_CARVEOUT, 50));
    CUDA(DRIVER(cuFuncGetAttribute, int *, CUfunction_attribute,
                CUfunction)(&value, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, function));
    SAME(value, 50);
    OK(kl_kernel_attributes(kernel, POLICY(.config = "ITEMS=4"), KL_NO_ARGS, &attributes));
    cr_assert(attributes.shared_memory_carveout == 50 && attributes.registers > 0 &&
              attributes.max_threads == 1024);
    SAME(attributes.binary_version, 10 * device_attribute(cudaDevAttrComputeCapabilityMajor) +
                                        device_attribute(cudaDevAttrComputeCapabilityMinor));
}

Test(control, the_specs_rules_shape_real_launches) {
    int *out = on_device(NULL, 7 * sizeof *out);
    int blocks;
    OK(kl_launch_saturating(NULL, 1, out));
    OK(kl_kernel_max_active_blocks(kl_handle_saturating(), NULL, KL_NO_ARGS, 1024, 0, 0, &blocks));
    SAME(int_at(out, 0), blocks * multiprocessors());
    SAME(int_at(out, 3), 1024);
    OK(kl_launch_auto_shape(NULL, 100000, out));
    SAME(int_at(out, 0), (100000 - 1) / int_at(out, 3) + 1);
    OK(kl_launch_free_shape(NULL, (kl_dim3){10, 20, 30}, (kl_dim3){4, 4, 4}, 1, out));
    cr_assert(int_at(out, 0) == 3 && int_at(out, 1) == 5 && int_at(out, 2) == 8 &&
              int_at(out, 5) == 4);
}

Test(control, clusters_share_memory) {
    need_clusters();
    int *out = on_device(NULL, 4096 * sizeof *out);
    OK(kl_launch_neighbours(NULL, 7, out));
    for (size_t block = 0; block < 7; block++)
        SAME(int_at(out, block), block / 4 * 4 + (block + 1) % 4);
}

Test(control, large_clusters_need_an_attribute) {
    need_clusters();
    skip_in_green_context("room for a cluster of 16");
    int *out = on_device(NULL, 4096 * sizeof *out);
    kl_shape shape;
    kl_shape_request request = {.kernel = kl_handle_neighbours(),
                                .block = {1024, 1, 1},
                                .grid_rule = KL_GRID_SATURATE,
                                .cluster = {16, 1, 1}};
    FAILS(kl_shape_build(&request, &shape), KL_ERROR_SHAPE, "non_portable_cluster_size");
    OK(kl_kernel_set_attribute(request.kernel, KL_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE, 1));
    OK(kl_shape_build(&request, &shape));
    OK(kl_launch_neighbours_with(POLICY(.shape = &shape), 4096, out));
    cr_assert(int_at(out, 14) == 15 && int_at(out, 15) == 0);
}

static kl_kernel *create(const char *source) {
    kl_spec spec = {.name = "k",
                    .sources = KL_LIST(kl_source, {"k.cu", source}),
                    .grid_size = {"1"},
                    .block_size = {"1"}};
    kl_kernel *kernel;
    OK(kl_kernel_create(&spec, &kernel));
    return kernel;
}

Test(control, a_programmatic_launch_overlaps_the_previous_kernel) {
    need_clusters();
    /* The first kernel sees the second's flag only if both run at once. */
    kl_kernel *waits = create("__global__ void k(volatile int *flag) { asm "
                              "volatile(\"griddepcontrol.launch_dependents;\");"
                              "for (long long t = clock64(); !flag[0] && clock64() - t < "
                              "400000000;); flag[1] = flag[0]; }");
    kl_kernel *sets = create("__global__ void k(volatile int *flag) { flag[0] = 1; }");
    cudaStream_t stream = new_stream();
    OK(kl_kernel_prepare(sets, NULL, KL_NO_ARGS));
    for (int overlap = 0; overlap < 2; overlap++) {
        int *flag = on_device(NULL, 2 * sizeof *flag);
        OK(kl_kernel_launch(waits, POLICY(.stream = stream), KL_ARGS(flag)));
        OK(kl_kernel_launch(sets, POLICY(.stream = stream, .programmatic_launch = overlap),
                            KL_ARGS(flag)));
        SAME(int_at(flag, 1), overlap && !getenv("CUDA_LAUNCH_BLOCKING"));
    }
    kl_kernel_destroy(waits);
    kl_kernel_destroy(sets);
}

Test(control, a_graph_outlives_a_destroyed_kernel) {
    kl_kernel *kernel = create("__global__ void k(int value, int *out) { *out += value; }");
    cudaStream_t stream = new_stream();
    int *out = on_device(NULL, sizeof *out);
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(kl_kernel_launch(kernel, POLICY(.stream = stream), KL_ARGS(21, out)));
    cudaGraphExec_t graph = end_capture(stream);
    kl_kernel_destroy(kernel);
    CUDA(cudaGraphLaunch(graph, stream));
    SAME(int_at(out, 0), 21);
}

enum {
    LOOP_ITEMS = 100001
};

static void run_loop(kl_location location, double *result) {
    const kl_policy *policy = POLICY(.location = location);
    const int64_t first = (INT64_C(1) << 33) - 5;
    const float scale = 0.1F;
    const bool skips = true;
    double *values;
    kl_status status;
    OK(kl_malloc_with(policy, (void **)&values, LOOP_ITEMS * sizeof *values));
    KL_PARALLEL_FOR(status, policy, i, first, first + LOOP_ITEMS, (values, first, scale, skips), {
        float x = (float)(i % 1000) * scale + scale;
        values[i - first] = INFINITY;
        if (skips && i % 7 == 0)
            continue;
        /* NOLINTNEXTLINE(performance-type-promotion-in-math-fn): the promotion is under test */
        values[i - first] = sqrt(x) + (double)(i >> 20);
    });
    OK(status);
    OK(kl_memcpy_with(policy, result, values, LOOP_ITEMS * sizeof *values));
    OK(kl_free_with(policy, values));
}

Test(control, a_loop_gives_the_same_bits_on_both_locations) {
    static double on_host[LOOP_ITEMS];
    static double on_gpu[LOOP_ITEMS];
    run_loop(KL_LOCATION_HOST, on_host);
    run_loop(KL_LOCATION_DEVICE, on_gpu);
    cr_assert_gt(on_host[LOOP_ITEMS - 1], 8192);
    cr_assert_arr_eq(on_host, on_gpu, sizeof on_host);
}

Test(control, a_loop_covers_a_range_past_the_largest_grid) {
    const int64_t step = INT64_C(1) << 30;
    int *marks = on_device(NULL, 6 * sizeof *marks);
    kl_status status;
    KL_PARALLEL_FOR(status, POLICY(.block_size = {2, 1, 1}), i, 0, 5 * step + 1, (marks, step), {
        if ((i & (step - 1)) == 0)
            marks[i >> 30] += 1;
    });
    OK(status);
    for (size_t i = 0; i < 6; i++)
        SAME(int_at(marks, i), 1);
}

Test(control, a_kernel_found_by_name_follows_reloaded_wisdom) {
    int *out = on_device(NULL, 100 * sizeof *out);
    kl_kernel *kernel = kl_kernel_find("fill");
    OK(kl_kernel_launch(kernel, NULL, KL_ARGS(100, out)));
    check_filled(out, 100, 1);
    write_file("fill.wisdom", FILL_HEADER RECORD("32, 2", "100", 1));
    kl_wisdom_reload();
    kl_selection chosen;
    OK(kl_kernel_selection(kernel, NULL, KL_ARGS(100, out), &chosen));
    cr_assert_str_eq(chosen.config, "threads=32, ITEMS=2");
    OK(kl_kernel_launch(kernel, NULL, KL_ARGS(100, out)));
    check_filled(out, 100, 2);
}
