// Kernels for the automatic tunables. Each writes `out` so that any thread's mistake shows.
#include <stdio.h>

struct Grid {
    int nx, ny;
    const float *weights;
    bool doubles;
};

__global__ void indices(int nx, int ny, int *out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= nx || y >= ny)
        return;
    nx += 1;
    out[y * (nx - 1) + x] += threadIdx.x + 10 * threadIdx.y + 100 * blockIdx.x + 1000 * blockIdx.y +
                             10000 * (blockDim.x + blockDim.y + gridDim.x + gridDim.y);
}

namespace inner {
template <class T, int STEP>
__global__ void __launch_bounds__(64) weighted(Grid grid, const T *in, T *out) {
    int i = blockIdx.x * 64 + threadIdx.x;
    if (i < grid.nx)
        for (int j = 0; j < grid.ny; j += STEP)
            out[i] += in[i] * grid.weights[j] * (grid.doubles ? 2 : 1);
}
} // namespace inner

template <class... Numbers>
__global__ void pack(int n, int *out, Numbers... numbers) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        out[i] = (i + ... + numbers);
}

template <int FACTOR = 3>
__global__ void by_default(int n, int *out) {
    if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n)
        out[i] = i * FACTOR;
}

__global__ void overloaded(float *out) {
    *out = 0;
}

__global__ void overloaded(int n, const char *, int *out, float) {
    if (blockIdx.x * blockDim.x + threadIdx.x < n)
        atomicAdd(out + threadIdx.x % 7, 1);
}

__device__ int own_index() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void through_helper(int n, int *out) {
    if (own_index() < n)
        out[own_index()] = threadIdx.x;
}

__global__ void through_shared(int n, int *out) {
    __shared__ int tile[64];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    tile[threadIdx.x] = i;
    __syncthreads();
    if (i < n)
        out[i] = tile[63 - threadIdx.x];
}

__global__ void through_global(int n, int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int before = out[i ^ 1];
    __syncthreads();
    out[i] = i + n;
    __syncthreads();
    out[1024 + i] = out[i ^ 1] + before;
}

__global__ void spins(int n, int *out) {
    volatile int *flag = out;
    if (threadIdx.x == 0 && blockIdx.x == 0)
        *flag = n;
    while (blockIdx.x == 0 && threadIdx.x == 32 && *flag != n)
        continue;
}

__global__ void takes_tickets(int n, int *out) {
    if (blockIdx.x * blockDim.x + threadIdx.x < n)
        out[1 + atomicAdd(out, 1)] = 1;
}

__global__ void adds_floats(int n, int *out) {
    atomicAdd((float *)out, (float)n);
}

__global__ void prints(int n, int *out) {
    if (n < 0)
        printf("%d", *out);
}

__global__ void follows(int n, int *out) {
    if (n < 0)
        **(int **)out = 1;
}

__global__ void mean(int n, int count, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = out[i] + (float)count * (float)count;
}

__global__ void low_bits(int n, int bits, unsigned *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] &= (1U << bits) - 1;
}

// Its arguments have the names of what klgen adds, and the second becomes a float.
__global__ void clashing(unsigned block_size, int problem_size, unsigned *out) {
    unsigned value = threadIdx.x;
    for (int round = 0; round < 4000; round++)
        value = (value * 5 + round) % block_size;
    out[threadIdx.x] = value + (unsigned)(0.5F * (float)problem_size);
}

// Each quotient is 0, which the compiler sees only if the modulus is baked in. So that gain is far
// beyond the noise of a busy machine.
__device__ unsigned scrambled(unsigned value, unsigned modulus) {
    for (int round = 0; round < 100; round++) {
        value = (value * 5 + round) % modulus;
#pragma unroll
        for (unsigned bits = 1; bits <= 6; bits++)
            value += value / (modulus | bits);
    }
    return value;
}

__global__ void remainders(int n, unsigned modulus, int step, unsigned *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    out[i] = scrambled(i + step, modulus);
}

// With a negative weight, only its variants go wrong: they fault, or they give another result.
__global__ void fragile(int n, unsigned modulus, bool faults, float weight, unsigned *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    unsigned value = scrambled(i, modulus);
#ifdef __KL_BOUNDS
    if (weight < 0 && faults)
        out += 1L << 44;
    value += weight < 0;
#endif
    out[i] = value + (weight > 1);
}

__global__ void counts_in_block(int n, int *out) {
    atomicAdd_block(out + blockIdx.x, n);
}

__global__ void with_lambda(int n, int *out) {
    auto index = [] { return blockIdx.x * blockDim.x + threadIdx.x; };
    if (index() < n)
        out[index()] = n;
}
