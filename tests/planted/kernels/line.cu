// A periodic 1-D stencil around i + shift. What is within HALO comes from shared memory.

constexpr int HALO = 4;

__device__ int wrap(int i, int n) {
    return divisibility ? i & (n - 1) : (i % n + n) % n;
}

__global__ void planted(PARAMETERS) {
    UNPACK;
    delay();
    __shared__ T tile[TILE + 2 * HALO];
    int start = blockIdx.x * TILE;
    // The last tile moves back to be whole, which takes a problem of at least one tile.
    if (size_threshold && (start = min(start, n - TILE)) < 0)
        return;
    const int moved = negative_argument ? (int)((unsigned)shift % n) : shift % n;
    for (int j = threadIdx.x; j < TILE + 2 * HALO; j += TILE)
        tile[j] = x[wrap(start + moved + j - HALO, n)];
    __syncthreads();

    const int i = start + threadIdx.x;
    if (i >= (lost_tail ? n / TILE * TILE : n))
        return;
    const int reach = argument_value ? min(radius, HALO) : radius;
    T total = 1;
    for (int d = -reach; d <= reach; d++) {
        const T value = abs(d) <= HALO ? tile[threadIdx.x + HALO + d] : x[wrap(i + moved + d, n)];
        total += (changed_result ? d > 0 : d < 0) ? 2 * value : value;
    }
    y[i] = flag ? 0 - total : total;
}
