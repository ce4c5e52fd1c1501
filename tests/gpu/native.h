/* Kernels built by nvcc, and the CUDA runtime's own answers about them. */
#ifndef TESTS_NATIVE_H
#define TESTS_NATIVE_H

#include <kl/kl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* They differ in registers, static shared memory and launch bounds. Each takes (int n, int *out),
 * and the first writes out[i] = i. */
enum {
    NATIVE_KERNELS = 5
};

kl_function native_function(int kernel);
int native_best_block(int kernel, size_t fixed_bytes, size_t bytes_per_thread, int *grid,
                      int *block);
int native_active_blocks(int kernel, int threads, size_t bytes, unsigned flags, int *blocks);

/* Launches the first with <<<>>>. */
void native_launch(kl_stream stream, unsigned grid, unsigned block, int n, int *out);

/* Calls stubs from nvcc, with CUDA's own types and per-thread default streams. */
kl_status native_launch_vectors(double *out, const void *halves);

/* Has a kernel change a struct with the host's own std::complex and std::tuple, and lists it. */
kl_status native_change_standard(void *memory, double *out);

#ifdef __cplusplus
}
#endif

#endif
