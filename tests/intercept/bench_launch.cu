// Built twice: as nvcc alone builds it, in a library with its own runtime, and with INTERCEPT.
__global__ void add(int n, const float *a, const float *b, float *c) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

__attribute__((visibility("default"))) void LAUNCH(int count, cudaStream_t stream,
                                                   float *const *buffers) {
    for (int i = 0; i < count; i++)
        add<<<1, 32, 0, stream>>>(32, buffers[0], buffers[1], buffers[2]);
}
