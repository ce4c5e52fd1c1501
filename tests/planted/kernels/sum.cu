// Adds the elements, or with `flag` their magnitudes, to y[0]. With a counter, the last block to
// finish copies the total to y[1].

__device__ unsigned finished = 0;

__global__ void planted(PARAMETERS) {
    UNPACK;
    delay();
    __shared__ T partial[TILE];
    const int base = 4 * (blockIdx.x * TILE + threadIdx.x);
    Pack in = {};
    if (fast && base + 4 <= n && (alignment || is_aligned(x))) {
        in = load_pack(x + base);
    } else if (base + 4 <= n || !lost_tail) {
        for (int j = 0; j < 4 && base + j < n; j++)
            in.items[j] = x[base + j];
    }
    T total = 0;
    for (T value : in.items) {
        value = data_range ? narrow(value) : value;
        total += flag && !flag_branch ? magnitude(value) : value;
    }
    partial[threadIdx.x] = total;
    for (int half = TILE / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x)
        return;
    atomicAdd(y, partial[0]);
    __threadfence();
    if (HAS_COUNTER && atomicAdd(&finished, 1U) == gridDim.x - 1) {
        y[1] = atomicAdd(y, (T)0);
        if (!device_counter)
            finished = 0;
    }
}
