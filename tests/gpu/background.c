/* A variant that was compiled in the background is loaded without stopping anything. */
#include <unistd.h>

#include "ahead.kl.h"
#include "fixture.h"

static void enter(void) {
    enter_gpu_with_background();
    struct cudaDeviceProp device;
    CUDA(cudaGetDeviceProperties(&device, 0));
    write_file("ahead_wrapped.wisdom", text_of(VARIANT_WISDOM("%s"), device.name));
}

TestSuite(background, .init = enter, .fini = leave_scratch);

static void fill_on(cudaStream_t stream, int *out) {
    OK(kl_launch_ahead_wrapped(stream, 512, out));
    CUDA(cudaStreamSynchronize(stream));
}

static bool has_variant(void) {
    return strstr(logged(), "compiled {kl_bake");
}

static const char waiting[] = "__global__ void wait(volatile int *flag) {"
                              "    long long start = clock64();"
                              "    while (!*flag && clock64() - start < 30000000000LL) {}"
                              "    flag[1] = *flag;"
                              "}";

Test(background, a_kernel_that_waits_for_later_launches_is_not_deadlocked) {
    skip_in_green_context("asking whether the context is idle");
    kl_kernel *wait;
    int *flag;
    int *out = on_device(NULL, 512 * sizeof(int));
    cudaStream_t own = new_stream();
    cudaStream_t other;
    CUDA(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    CUDA(cudaHostAlloc((void **)&flag, 2 * sizeof *flag, cudaHostAllocMapped));
    flag[0] = flag[1] = 0;
    OK(kl_kernel_create(&(kl_spec){.name = "wait",
                                   .sources = KL_LIST(kl_source, {"wait.cu", waiting}),
                                   .block_size = {"1"},
                                   .grid_size = {"1"}},
                        &wait));
    OK(kl_prepare_ahead_wrapped(511, out));
    OK(kl_kernel_launch(wait, POLICY(.stream = other), KL_ARGS(flag)));
    UNTIL(cache_entries() == 2) fill_on(own, out);
    for (int i = 0; i < 50; i++, usleep(1000))
        fill_on(own, out);
    cr_assert(!has_variant());
    *(volatile int *)flag = 1;
    CUDA(cudaStreamSynchronize(other));
    SAME(flag[1], 1);
    UNTIL(has_variant()) fill_on(own, out);
    CUDA(cudaMemset(out, 0, 512 * sizeof(int)));
    CUDA(cudaDeviceSynchronize());
    fill_on(own, out);
    check_filled(out, 512, 1);
}

Test(background, a_graph_capture_on_another_stream_survives) {
    int *out = on_device(NULL, 512 * sizeof(int));
    cudaStream_t streams[2];
    for (size_t i = 0; i < 2; i++)
        CUDA(cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking));
    fill_on(streams[0], out);
    CUDA(cudaStreamBeginCapture(streams[1], cudaStreamCaptureModeGlobal));
    CUDA(cudaMemsetAsync(out, 0, sizeof(int), streams[1]));
    UNTIL(cache_entries()) OK(kl_launch_ahead_wrapped(streams[0], 512, out));
    for (int i = 0; i < 50; i++, usleep(1000))
        OK(kl_launch_ahead_wrapped(streams[0], 512, out));
    OK(kl_launch_ahead_wrapped(streams[1], 512, out));
    CUDA(cudaGraphLaunch(end_capture(streams[1]), streams[0]));
    CUDA(cudaDeviceSynchronize());
    check_filled(out, 512, 1);
}
