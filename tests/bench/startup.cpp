// Usage: bench_startup [nvcc]
// Prints the milliseconds of a program's first step, from a ready context until 30 header-heavy
// kernels have run: through launchers, or as nvcc built them. `startup` compares the cases.
#include <cuda_runtime.h>

#include <chrono>
#include <cstdio>

#include "startup.kl.h"

extern "C" int native_stages(int n, void *values);

template <int STAGE>
static void launch_from(int n, __nv_bfloat16 *values) {
    kl_check(kl_launch_stage<STAGE>(nullptr, n, values));
    if constexpr (STAGE + 1 < 30)
        launch_from<STAGE + 1>(n, values);
}

int main(int argc, char **) {
    const int n = 1 << 26;
    __nv_bfloat16 *values;
    if (cudaMalloc(&values, n * sizeof *values) || cudaMemset(values, 0, n * sizeof *values) ||
        cudaDeviceSynchronize())
        return std::fputs("there is no GPU\n", stderr), 77;
    auto start = std::chrono::steady_clock::now();
    if (argc == 1)
        launch_from<0>(n, values);
    if ((argc > 1 && native_stages(n, values)) || cudaDeviceSynchronize())
        return 1;
    std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    std::printf("%.2f\n", time.count());
}
