// c = a + b. Each thread adds ITEMS elements, a block apart.
template <typename T, int ITEMS>
__global__ void vector_add(int n, T *c, const T *a, const T *b) {
    long long first = (long long)blockIdx.x * blockDim.x * ITEMS + threadIdx.x;
#pragma unroll
    for (int item = 0; item < ITEMS; item++) {
        long long i = first + item * blockDim.x;
        if (i < n)
            c[i] = a[i] + b[i];
    }
}
