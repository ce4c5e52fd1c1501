#include <cooperative_groups.h>

__constant__ float offsets[2];

template <typename T, int ITEMS>
__global__ void scale(int n, T *y, const T *x) {
    int first = (blockIdx.x * blockDim.x + threadIdx.x) * ITEMS;
    for (int i = first; i < first + ITEMS && i < n; i++)
        y[i] = (ACCUMULATOR)x[i] * FACTOR * FROM_OPTION + offsets[i % 2] + FROM_HEADER;
}

__global__ void total(int n, float *sum, const float *x) {
    atomicAdd(sum, x[n - 1]);
}

__global__ void total(int n, int *sum) {
    extern __shared__ int ones[];
    ones[threadIdx.x] = 1;
    cooperative_groups::this_grid().sync();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(sum, ones[0]);
}

template <typename... Ts>
__global__ void add(double *sum, Ts... terms) {
    *sum = (terms + ...);
}

#pragma kernel tune(threads = 32, 64) default(64) tune(STEP = 1, 2) set(tile = threads * STEP)
#pragma kernel restriction(tile <= DEVICE_MAX_THREADS_PER_BLOCK) define(LAST = 99) shared_memory(0)
#pragma kernel problem_size(n) block_size(threads) grid_divisor(tile) buffers(y[n])
#pragma kernel tuning_key("count_" + T) instance(count_f32, T = float)
template <typename T, int STEP>
__global__ void count(int n, T *y) {
    int first = (blockIdx.x * blockDim.x + threadIdx.x) * STEP;
    for (int i = first; i < first + STEP && i < n; i++)
        y[i] = LAST - i;
}
