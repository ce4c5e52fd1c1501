static __global__ void step(int n, int *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] += INCREMENT;
}

void other_step(int n, int *x) {
    step<<<(n + 63) / 64, 64>>>(n, x);
}
