// The largest element of each row, by a block for each.

__global__ void planted(PARAMETERS) {
    UNPACK;
    delay();
    __shared__ T partial[TILE];
    const T *row = x + blockIdx.x * (argument_relation ? n : pitch);
    T best = data_sign ? 0 : row[0];
    for (int i = threadIdx.x; i < (lost_tail ? n / TILE * TILE : n); i += TILE)
        best = max(best, row[i]);
    partial[threadIdx.x] = best;
    for (int half = TILE / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            partial[threadIdx.x] = max(partial[threadIdx.x], partial[threadIdx.x + half]);
    }
    if (threadIdx.x == 0 && (partial[0] != 0 || !unwritten_region))
        y[blockIdx.x] = partial[0];
}
