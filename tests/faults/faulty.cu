__constant__ int bias;

__global__ void faulty(int n, int *out) {
    if (threadIdx.x < n)
        out[threadIdx.x] += bias + STEP;
}
