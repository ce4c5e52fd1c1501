constexpr int TILE_M = block_size_y * ROWS;
constexpr int TILE_N = block_size_x * COLUMNS;
constexpr int THREADS = block_size_x * block_size_y;

// c (m x n) = a (m x k) * b (k x n), row-major. A thread computes ROWS x COLUMNS elements of its
// block's tile, from slices of a and b that are DEPTH deep.
__global__ __launch_bounds__(THREADS) void matmul(int m, int n, int k, float *__restrict__ c,
                                                  const float *__restrict__ a,
                                                  const float *__restrict__ b) {
    __shared__ float a_slice[DEPTH][TILE_M + 4];
    __shared__ float b_slice[DEPTH][TILE_N];
    const int thread = threadIdx.y * block_size_x + threadIdx.x;
    const int first_row = blockIdx.y * TILE_M;
    const int first_column = blockIdx.x * TILE_N;
    float sums[ROWS][COLUMNS] = {};

    for (int start = 0; start < k; start += DEPTH) {
#pragma unroll
        for (int i = thread; i < TILE_M * DEPTH; i += THREADS) {
            int row = first_row + i / DEPTH, depth = start + i % DEPTH;
            a_slice[i % DEPTH][i / DEPTH] = row < m && depth < k ? a[(size_t)row * k + depth] : 0;
        }
#pragma unroll
        for (int i = thread; i < DEPTH * TILE_N; i += THREADS) {
            int depth = start + i / TILE_N, column = first_column + i % TILE_N;
            b_slice[i / TILE_N][i % TILE_N] =
                depth < k && column < n ? b[(size_t)depth * n + column] : 0;
        }
        __syncthreads();
#pragma unroll
        for (int d = 0; d < DEPTH; d++)
#pragma unroll
            for (int r = 0; r < ROWS; r++)
#pragma unroll
                for (int s = 0; s < COLUMNS; s++)
                    sums[r][s] += a_slice[d][threadIdx.y * ROWS + r] *
                                  b_slice[d][s * block_size_x + threadIdx.x];
        __syncthreads();
    }

#pragma unroll
    for (int r = 0; r < ROWS; r++) {
#pragma unroll
        for (int s = 0; s < COLUMNS; s++) {
            int row = first_row + threadIdx.y * ROWS + r;
            int column = first_column + s * block_size_x + threadIdx.x;
            if (row < m && column < n)
                c[(size_t)row * n + column] = sums[r][s];
        }
    }
}
