#include <cooperative_groups.h>

// The sum over the block, in its first thread. Needs a double of shared memory for each thread.
__device__ double block_sum(double value) {
    extern __shared__ double sums[];
    sums[threadIdx.x] = value;
    for (unsigned count = blockDim.x; count > 1; count = (count + 1) / 2) {
        __syncthreads();
        if (threadIdx.x < count / 2)
            sums[threadIdx.x] += sums[threadIdx.x + (count + 1) / 2];
    }
    return threadIdx.x == 0 ? sums[0] : 0;
}

// Sums n values in one launch. `partials` has room for a double for each block.
__global__ void sum(size_t n, const float *values, double *partials, double *total) {
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    double own = 0;
    for (size_t i = grid.thread_rank(); i < n; i += grid.size())
        own += values[i];
    own = block_sum(own);
    if (threadIdx.x == 0)
        partials[blockIdx.x] = own;

    grid.sync();
    if (blockIdx.x != 0)
        return;
    own = 0;
    for (unsigned i = threadIdx.x; i < gridDim.x; i += blockDim.x)
        own += partials[i];
    own = block_sum(own);
    if (threadIdx.x == 0)
        *total = own;
}
