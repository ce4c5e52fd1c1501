#include <cooperative_groups.h>

// out[i] = i + ITEMS * 1000000, so that a result tells which binary made it.
__global__ void fill(int n, int *out) {
    static_assert(ITEMS != 3, "three items do not compile");
    for (int item = 0; item < ITEMS; item++) {
        long long i = ((long long)blockIdx.x * ITEMS + item) * blockDim.x + threadIdx.x;
        if (i < n)
            out[i] = (int)i + ITEMS * 1000000;
    }
}

template <int THREADS>
__global__ void fixed_block(int n, int *out) {
    if (blockIdx.x * THREADS + threadIdx.x < n)
        out[blockIdx.x * THREADS + threadIdx.x] = THREADS;
}

// Reverses n ints through shared memory.
__global__ void reverse(int n, int *data) {
    extern __shared__ int staged[];
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        staged[n - 1 - i] = data[i];
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        data[i] = staged[i];
}

// Writes its own shape.
__global__ void shape(int tag, int *out) {
    if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z == 0) {
        const unsigned sizes[] = {gridDim.x,  gridDim.y,  gridDim.z,
                                  blockDim.x, blockDim.y, blockDim.z};
        for (int i = 0; i < 6; i++)
            out[i] = sizes[i];
        out[6] = tag;
    }
}

// Each block reads the shared memory of the next one in its cluster.
__global__ void neighbours(int blocks, int *out) {
#if __CUDA_ARCH__ >= 900
    __shared__ int own;
    cooperative_groups::cluster_group cluster = cooperative_groups::this_cluster();
    own = blockIdx.x;
    cluster.sync();
    if (blockIdx.x < blocks)
        out[blockIdx.x] =
            *cluster.map_shared_rank(&own, (cluster.block_rank() + 1) % cluster.num_blocks());
    cluster.sync();
#endif
}

// Waits, then adds the baked value.
template <int VALUE>
__global__ void baked(int value, long long cycles, int *out) {
    for (long long start = clock64(); clock64() - start < cycles;)
        continue;
    atomicAdd(out, VALUE);
}

struct Extent {
    short sizes[2];
    int sign : 4;
};

__global__ void weighted(Extent extent, float *out) {
    const float weights[] = WEIGHTS;
    const float values[] = {weights[0], weights[1], weights[2], SCALE, WIDTH, SIGN, LARGE};
    for (int i = 0; i < 7; i++)
        out[i] = values[i];
}

__constant__ int table[4];
__device__ int bias = 100;

__global__ void lookup(int index, int *out) {
    *out = table[index] + bias + VARIANT * 1000;
}

#ifdef WITH_EXTRA
#include "extra.h"
#endif
#ifndef EXTRA
#define EXTRA 0
#endif

__global__ void extensible(int value, int *out) {
    *out = value + EXTRA;
}
