#include "native.h"

template <int VALUES, int SHARED>
__device__ void work(int n, int *out) {
    __shared__ int staged[SHARED];
    int values[VALUES];
#pragma unroll
    for (int i = 0; i < VALUES; i++)
        values[i] = out[i * n + threadIdx.x];
    staged[threadIdx.x % SHARED] = n;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < VALUES; i++)
        out[i * n + threadIdx.x] = values[VALUES - 1 - i] * staged[(n + i) % SHARED];
}

__global__ void count(int n, int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = i;
}

template <int VALUES, int SHARED>
__global__ void heavy(int n, int *out) {
    work<VALUES, SHARED>(n, out);
}

__global__ __launch_bounds__(200) void bounded(int n, int *out) {
    work<4, 1>(n, out);
}

static void (*const kernels[NATIVE_KERNELS])(int, int *) = {count, heavy<30, 1>, heavy<100, 64>,
                                                            heavy<2, 10000>, bounded};

kl_function native_function(int kernel) {
    cudaFunction_t function = nullptr;
    cudaFree(nullptr);
    cudaGetFuncBySymbol(&function, (const void *)kernels[kernel]);
    return function;
}

struct Bytes {
    size_t fixed, per_thread;
    __host__ __device__ size_t operator()(int threads) const {
        return fixed + per_thread * threads;
    }
};

int native_best_block(int kernel, size_t fixed_bytes, size_t bytes_per_thread, int *grid,
                      int *block) {
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(grid, block, kernels[kernel],
                                                          Bytes{fixed_bytes, bytes_per_thread});
}

int native_active_blocks(int kernel, int threads, size_t bytes, unsigned flags, int *blocks) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernels[kernel], threads,
                                                                  bytes, flags);
}

void native_launch(kl_stream stream, unsigned grid, unsigned block, int n, int *out) {
    count<<<grid, block, 0, stream>>>(n, out);
}
