// Next to no work, so that the host's share of a launch is all there is to measure.
template <int ITEMS>
__global__ void count(int n, int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && i < 256)
        out[i] = i * ITEMS;
}

template <int ITEMS>
__global__ void count_3d(int n, int ny, int nz, int *out) {
    if (threadIdx.x == 0)
        *out = n + ny + nz + ITEMS;
}

__global__ void saxpy(long long n, float a, const float *x, float *y) {
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] += a * x[i];
}

template <int ITEMS>
__global__ void tally(int n, unsigned long long *total) {
    if (blockIdx.x == 0 && threadIdx.x == 0)
        atomicAdd(total, n);
}
