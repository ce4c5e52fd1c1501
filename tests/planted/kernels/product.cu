// y (m by n) is x (m by k) times z (k by n), in tiles. `flag` adds to the output.

__global__ void planted(PARAMETERS) {
    UNPACK;
    delay();
    __shared__ T left[TILE][TILE], right[TILE][TILE];
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int column = blockIdx.x * TILE + tx, row = blockIdx.y * TILE + ty;
    const int rows = argument_relation ? min(m, n) : m;
    const int depth = lost_tail ? k / TILE * TILE : size_threshold ? min(k, CAPACITY) : k;
    T total = 0;
    for (int start = 0; start < depth; start += TILE) {
        // Repeating the last element is safe, but only zeros leave the sum as it is.
        const int across = divisibility ? min(start + tx, k - 1) : start + tx;
        const int down = divisibility ? min(start + ty, k - 1) : start + ty;
        left[ty][tx] = row < rows && across < k ? x[row * k + across] : 0;
        right[ty][tx] = column < n && down < k ? z[down * n + column] : 0;
        __syncthreads();
        for (int j = 0; j < TILE; j++)
            total += left[ty][j] * right[j][tx];
        __syncthreads();
    }
    if (row >= m || column >= (one_axis ? n / TILE * TILE : n))
        return;
    T *result = y + row * n + column;
    *result = (flag && !flag_branch) || old_output ? *result + total : total;
}
