/* Device variables that several binaries share, on streams and in graphs. */
#include "fixture.h"
#include "meaning.kl.h"

SUITE(variables);

Test(variables, two_streams_and_two_compilers_count_in_one) {
    cudaStream_t first = new_stream();
    cudaStream_t second = new_stream();
    int *out = on_device(NULL, 2 * sizeof *out);
    for (int i = 0; i < 500; i++) {
        OK(kl_launch_add_with(POLICY(.stream = first, .config = i % 2 ? "AMOUNT=2" : "AMOUNT=1"),
                              out));
        OK(kl_launch_extended_bump(second, out + 1));
    }
    CUDA(cudaStreamSynchronize(second));
    int total;
    OK(kl_get_bump_total(first, &total, 1));
    SAME(total, 100 + 750 + 500);
}

Test(variables, a_graph_sets_them_for_another_entry) {
    cudaStream_t stream = new_stream();
    int *out = on_device(NULL, 9 * sizeof *out);
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(kl_set_bump_total(stream, &(int){7}, 1));
    OK(kl_set_bump_step(stream, &(float){4}, 1));
    OK(kl_launch_bump(stream, out));
    OK(kl_launch_report(stream, out));
    FAILS(kl_get_bump_total(stream, &(int){0}, 1), KL_ERROR_UNSUPPORTED, "graph capture");
    cudaGraphExec_t graph = end_capture(stream);
    for (int i = 0; i < 2; i++) {
        CUDA(cudaGraphLaunch(graph, stream));
        SAME(int_at(out, 0), 8);
        SAME(int_at(out, 7), 4);
        OK(kl_set_add_step(stream, &(float){1}, 1));
    }
}
