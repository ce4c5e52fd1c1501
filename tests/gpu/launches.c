#include <pthread.h>

#include "fixture.h"
#include "native.h"

SUITE(launches);

Test(launches, wisdom_picks_the_binary_for_each_size) {
    write_file("fill.wisdom", FILL_HEADER RECORD("32, 2", "100", 1) RECORD("32, 3", "100000", 1)
                                  RECORD("32, 4", "100000", 2));
    int *out = on_device(NULL, 100000 * sizeof *out);
    OK(kl_launch_fill(NULL, 100000, out));
    check_filled(out, 100000, 4);
    OK(kl_launch_fill(NULL, 90, out));
    check_filled(out, 90, 2);
    OK(kl_launch_fill(NULL, 0, NULL));
    CUDA(cudaDeviceSynchronize());
}

Test(launches, in_stream_order_with_the_runtimes_own) {
    cudaStream_t stream = new_stream();
    int *data = on_device(NULL, 50000 * sizeof *data);
    native_launch(stream, 200, 256, 50000, data);
    OK(kl_launch_reverse(stream, 50000, data));
    SAME(int_at(data, 0), 49999);
    SAME(int_at(data, 49999), 0);
    FAILS(kl_launch_reverse(stream, 1 << 20, data), KL_ERROR_SHAPE,
          "max_shared_memory_per_block_optin");
}

Test(launches, after_a_device_reset) {
    skip_in_green_context("reset");
    for (int round = 0; round < 3; round++) {
        int *out;
        /* Either the runtime or libkl may be the first to use the device again. */
        if (round == 1)
            CUDA(cudaFree(NULL));
        OK(kl_malloc((void **)&out, 1000 * sizeof *out));
        OK(kl_launch_fill(NULL, 1000, out));
        check_filled(out, 1000, 1);
        CUDA(cudaDeviceReset());
    }
}

Test(launches, in_a_streams_context_and_not_the_current_one) {
    CUcontext primary;
    CUcontext second;
    CUcontext current;
    CUstream stream;
    int *outs[2] = {on_device(NULL, 400)};
    CUDA(DRIVER(cuCtxGetCurrent, CUcontext *)(&primary));
    CUDA(DRIVER(cuCtxCreate, CUcontext *, void *, int, unsigned, CUdevice)(&second, NULL, 0, 0, 0));
    CUDA(DRIVER(cuStreamCreate, CUstream *, unsigned)(&stream, 0));
    OK(kl_malloc((void **)&outs[1], 400));
    OK(kl_launch_fill_with(POLICY(.has_device = true), 100, outs[0]));
    CUDA(DRIVER(cuCtxGetCurrent, CUcontext *)(&current));
    cr_assert_eq(current, second);
    CUDA(DRIVER(cuCtxSetCurrent, CUcontext)(primary));
    check_filled(outs[0], 100, 1);
    OK(kl_launch_fill_with(POLICY(.stream = stream, .config = "ITEMS=2"), 100, outs[1]));
    OK(kl_synchronize(stream));
    CUDA(DRIVER(cuCtxGetCurrent, CUcontext *)(&current));
    cr_assert_eq(current, primary);
    CUDA(DRIVER(cuCtxSetCurrent, CUcontext)(second));
    check_filled(outs[1], 100, 2);
}

static void *add_values(void *total) {
    for (int i = 0; i < 200; i++)
        if (kl_launch_baked_with(POLICY(.stream = cudaStreamPerThread, .max_binaries = 2),
                                 1 + i / 10 % 4, 0, total) != KL_OK)
            return (void *)text_of("%s", kl_last_error());
    return kl_synchronize(cudaStreamPerThread) == KL_OK ? NULL : "cannot wait";
}

Test(launches, from_many_threads) {
    int *total = on_device(NULL, sizeof *total);
    pthread_t threads[8];
    for (size_t i = 0; i < 8; i++)
        SAME(pthread_create(&threads[i], NULL, add_values, total), 0);
    for (size_t i = 0; i < 8; i++) {
        void *error;
        pthread_join(threads[i], &error);
        cr_assert_null(error, "%s", (const char *)error);
    }
    SAME(int_at(total, 0), 8 * 500);
}

Test(launches, a_graph_takes_a_first_launch_and_outlives_eviction) {
    cudaStream_t stream = new_stream();
    const kl_policy *policy = POLICY(.stream = stream, .max_binaries = 1);
    int *total = on_device(NULL, sizeof *total);
    OK(kl_launch_baked_with(policy, 1, 0, total));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(kl_launch_baked_with(policy, 1000, 0, total));
    cudaGraphExec_t graph = end_capture(stream);
    for (int value = 2; value <= 4; value++)
        OK(kl_launch_baked_with(policy, value, 0, total));
    CUDA(cudaGraphLaunch(graph, stream));
    CUDA(cudaGraphLaunch(graph, stream));
    SAME(int_at(total, 0), 2010);
}

Test(launches, eviction_waits_for_running_and_queued_launches) {
    cudaStream_t stream = new_stream();
    int *total = on_device(NULL, sizeof *total);
    for (int value = 1; value <= 3; value++)
        for (int i = 0; i < 2; i++)
            OK(kl_launch_baked_with(POLICY(.stream = stream, .max_binaries = 1), value, 200000000,
                                    total));
    SAME(int_at(total, 0), 12);
}

Test(launches, symbols_are_set_in_stream_order_for_every_binary) {
    cudaStream_t stream = new_stream();
    int *out = on_device(NULL, 5 * sizeof *out);
    int values[2] = {1, 2};
    OK(kl_set_lookup_table(stream, values, 2));
    OK(kl_prepare_lookup(0, out));
    OK(kl_launch_baked(stream, 0, 100000000, out + 4));
    OK(kl_launch_lookup(stream, 1, out));
    values[1] = 7;
    OK(kl_set_lookup_table(stream, values, 2));
    values[1] = 8;
    OK(kl_set_lookup_bias(stream, &(int){200}, 1));
    OK(kl_launch_lookup(stream, 1, out + 1));
    OK(kl_launch_lookup_with(POLICY(.stream = stream, .config = "VARIANT=2"), 1, out + 2));
    SAME(int_at(out, 0), 102);
    SAME(int_at(out, 1), 207);
    SAME(int_at(out, 2), 2207);
}

Test(launches, a_graph_sets_its_own_symbols) {
    cudaStream_t stream = new_stream();
    int *out = on_device(NULL, 2 * sizeof *out);
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(kl_set_lookup_table(stream, &(int){1}, 1));
    OK(kl_launch_lookup(stream, 0, out));
    OK(kl_set_lookup_table(stream, &(int){2}, 1));
    OK(kl_prepare_lookup_with(POLICY(.config = "VARIANT=1"), 0, out));
    OK(kl_launch_lookup_with(POLICY(.stream = stream, .config = "VARIANT=1"), 0, out + 1));
    cudaGraphExec_t graph = end_capture(stream);
    OK(kl_set_lookup_table(stream, &(int){9}, 1));
    CUDA(cudaGraphLaunch(graph, stream));
    SAME(int_at(out, 0), 101);
    SAME(int_at(out, 1), 1102);
}

static const char *supply(const char *name, void *text) {
    return strcmp(name, "extra.h") == 0 ? text : NULL;
}

Test(launches, a_policy_adds_code_and_launch_attributes) {
    int *out = on_device(NULL, 3 * sizeof *out);
    write_file("first.h", "#define EXTRA 30");
    OK(kl_launch_extensible_with(POLICY(.options = KL_STRINGS("-DWITH_EXTRA"),
                                        .source_callback = supply,
                                        .source_user = "#define EXTRA 20"),
                                 1, out));
    OK(kl_launch_extensible_with(POLICY(.headers = KL_STRINGS("first.h")), 1, out + 1));
    SAME(int_at(out, 0), 21);
    SAME(int_at(out, 1), 31);

    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    cudaGraphNode_t node;
    size_t count = 1;
    cudaLaunchAttributeValue priority;
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(kl_launch_extensible_with(POLICY(.stream = stream, .priority = -2), 1, out + 2));
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphGetNodes(graph, &node, &count));
    CUDA(cudaGraphKernelNodeGetAttribute(node, cudaLaunchAttributePriority, &priority));
    SAME(priority.priority, -2);
}

Test(launches, capturing_and_profiling_leave_a_graph_whole) {
    int *out = on_device(NULL, 1000 * sizeof(int));
    cudaStream_t stream = new_stream();
    OK(kl_configure_capture("fill"));
    OK(kl_configure_profile("profiles"));
    OK(kl_launch_fixed_block(stream, 1000, out));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(kl_launch_fill(stream, 1000, out));
    CUDA(cudaGraphLaunch(end_capture(stream), stream));
    CUDA(cudaStreamSynchronize(stream));
    check_filled(out, 1000, 1);
    CONTAINS(logged(), "not captured, since its stream is in a graph");
    OK(kl_launch_fill(stream, 1000, out));
    CONTAINS(read_file("fill_1000.json"), "\"key\": \"fill\"");
    skip_in_green_context("reset");
    /* The profile's events go with the context. */
    OK(kl_launch_fixed_block(stream, 1000, out));
    CUDA(cudaDeviceReset());
    OK(kl_launch_fixed_block(NULL, 1000, on_device(NULL, 1000 * sizeof(int))));
    OK(kl_configure_profile(NULL));
}
