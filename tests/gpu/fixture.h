/* Launches on a real GPU, beside the CUDA runtime. Without one, every test is skipped. */
#ifndef TESTS_GPU_FIXTURE_H
#define TESTS_GPU_FIXTURE_H

#include <cuda.h>
#include <cuda_runtime_api.h>

#include "basic.kl.h"
#include "support.h"

void enter_gpu(void);
void enter_gpu_with_background(void);
#define SUITE(name) TestSuite(name, .init = enter_gpu, .fini = leave_scratch)

#define CUDA(call)                                                                                 \
    do {                                                                                           \
        int result_ = (int)(call);                                                                 \
        cr_assert_eq(result_, 0, "%s gave CUDA error %d", #call, result_);                         \
    } while (0)

/* What the test began with: the device's, or those of a green context. */
int multiprocessors(void);

/* Ends a test whose next step CUDA itself refuses in a green context. */
void skip_in_green_context(const char *what);

/* A driver function as of CUDA 12.0. The suite does not link the driver, so that it starts without.
 */
void (*driver_function(const char *name))(void);
#define DRIVER(name, ...) ((CUresult(*)(__VA_ARGS__))driver_function(#name))

/* Zeroed device memory, or a copy of `values`. */
void *on_device(const void *values, size_t size);
int int_at(const int *device, size_t index);
cudaStream_t new_stream(void);
cudaGraphExec_t end_capture(cudaStream_t stream);

/* Checks all that the kernel `fill` wrote. */
void check_filled(const int *device, int n, int items);

#endif
