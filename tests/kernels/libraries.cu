// A whole program, as nvcc would take it.
#include <algorithm>
#include <cassert>
#include <cmath>
#include <cub/cub.cuh>
#include <cuda/std/array>
#include <float.h>
#include <iostream>
#include <limits>
#include <stdint.h>
#include <stdio.h>
#include <type_traits>
#include <vector>

static std::vector<double> results(8);

#pragma kernel tune(THREADS = 32, 64) default(64)
#pragma kernel block_size(THREADS) grid_size(1)
#pragma kernel tuning_key("standard_" + T)
#pragma kernel instance(standard, T = float)
template <typename T, int THREADS>
__global__ void use_libraries(T x, double *out) {
    static_assert(std::is_floating_point<T>::value, "");
    using Reduce = cub::BlockReduce<int, THREADS>;
    __shared__ typename Reduce::TempStorage storage;
    int sum = Reduce(storage).Sum((int)threadIdx.x);
    assert(x > 0);
    if (threadIdx.x != 0)
        return;
    cuda::std::array<uint8_t, 2> bytes = {UINT8_MAX, 1};
    out[0] = sum;
    out[1] = std::sqrt(x) + sqrt(9) + std::pow(x, 2);
    out[2] =
        std::numeric_limits<T>::max() == FLT_MAX && std::isinf(std::numeric_limits<T>::infinity());
    out[3] = std::max(bytes[0], bytes[1]);
    out[4] = __LINE__;
}

int main() {
    use_libraries<float, 64><<<1, 64>>>(4, results.data());
    std::cout << results[0] << '\n';
}
