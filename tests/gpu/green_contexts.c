/* Launches on a share of the device. */
#include "fixture.h"
#include "green.h"

SUITE(green);

enum {
    SHARE = 16
};

static CUcontext green_context(CUstream *stream) {
    CUcontext context = new_green_context(SHARE, stream);
    if (!context)
        cr_skip_test("the driver has no green contexts");
    return context;
}

static void check_saturated(const int *out) {
    int per_multiprocessor;
    OK(kl_kernel_max_active_blocks(kl_handle_saturating(), NULL, KL_NO_ARGS, int_at(out, 3), 0, 0,
                                   &per_multiprocessor));
    SAME(int_at(out, 0), SHARE * per_multiprocessor);
}

Test(green, a_cooperative_grid_fills_the_current_share) {
    int *out = on_device(NULL, 7 * sizeof *out);
    CUDA(DRIVER(cuCtxSetCurrent, CUcontext)(green_context(NULL)));
    kl_preparation all[] = {{kl_handle_saturating(), KL_ARGS(0, out)},
                            {kl_handle_fill(), KL_NO_ARGS},
                            {kl_handle_lookup(), KL_NO_ARGS}};
    OK(kl_kernel_prepare_many(NULL, all, 3));
    size_t binaries = occurrences(logged(), ": {") + occurrences(logged(), ": compiled {");
    OK(kl_launch_saturating(NULL, 0, out));
    SAME(occurrences(logged(), ": {") + occurrences(logged(), ": compiled {"), binaries);
    check_saturated(out);
}

Test(green, a_stream_brings_its_share) {
    int *out = on_device(NULL, 7 * sizeof *out);
    CUstream stream;
    green_context(&stream);
    OK(kl_launch_saturating(stream, 0, out));
    OK(kl_synchronize(stream));
    check_saturated(out);

    kl_shape shape;
    OK(kl_shape_build(&(kl_shape_request){.size = sizeof(kl_shape_request),
                                          .policy = POLICY(.stream = stream),
                                          .kernel = kl_handle_neighbours(),
                                          .block = {1024, 1, 1},
                                          .grid_rule = KL_GRID_SATURATE},
                      &shape));
    cr_assert(shape.grid.x >= 4 && shape.grid.x <= 2L * SHARE, "%d blocks", (int)shape.grid.x);
}

Test(green, has_the_symbols_of_the_primary_context) {
    int *out = on_device(NULL, sizeof *out);
    CUstream stream;
    green_context(&stream);
    for (int value = 5; value <= 6; value++) {
        OK(kl_set_lookup_table(NULL, &value, 1));
        OK(kl_synchronize(NULL));
        OK(kl_launch_lookup(stream, 0, out));
        OK(kl_synchronize(stream));
        SAME(int_at(out, 0), 100 + value);
    }
}

Test(green, a_first_launch_goes_into_a_graph) {
    int *out = on_device(NULL, 7 * sizeof *out);
    CUstream stream;
    green_context(&stream);
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(kl_launch_saturating(stream, 0, out));
    CUDA(cudaGraphLaunch(end_capture(stream), stream));
    OK(kl_synchronize(stream));
    check_saturated(out);
}
