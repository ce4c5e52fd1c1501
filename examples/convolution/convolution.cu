constexpr int FILTER = 15;
constexpr int TILE_WIDTH = block_size_x * COLUMNS;
constexpr int TILE_HEIGHT = block_size_y * ROWS;

__constant__ float weights[FILTER * FILTER];

__device__ float read(const float *pixel) {
    return READ_ONLY_CACHE ? __ldg(pixel) : *pixel;
}

// Filters an image that has FILTER - 1 more rows and columns than the output. A thread computes
// ROWS neighbouring pixels, which share most of their inputs, in each of COLUMNS columns.
__global__ __launch_bounds__(block_size_x *block_size_y) void convolve(int width, int height,
                                                                       float *output,
                                                                       const float *input) {
    const int pitch = width + FILTER - 1;
    const int left = blockIdx.x * TILE_WIDTH;
    const int top = blockIdx.y * TILE_HEIGHT;
    const int first_row = threadIdx.y * ROWS;

#if STAGED
    __shared__ float tile[TILE_HEIGHT + FILTER - 1][TILE_WIDTH + FILTER - 1 + PADDING];
    for (int y = threadIdx.y; y < TILE_HEIGHT + FILTER - 1; y += block_size_y)
        for (int x = threadIdx.x; x < TILE_WIDTH + FILTER - 1; x += block_size_x)
            tile[y][x] =
                read(&input[min(top + y, height + FILTER - 2) * pitch + min(left + x, pitch - 1)]);
    __syncthreads();
#endif

    float sums[ROWS][COLUMNS] = {};
#pragma unroll
    for (int y = 0; y < ROWS + FILTER - 1; y++) {
#pragma unroll
        for (int c = 0; c < COLUMNS; c++) {
            const int column = c * block_size_x + threadIdx.x;
#if STAGED
            const float *line = &tile[first_row + y][column];
#else
            const float *line = &input[min(top + first_row + y, height + FILTER - 2) * pitch +
                                       min(left + column, width - 1)];
#endif
#pragma unroll
            for (int x = 0; x < FILTER; x++) {
                const float pixel = STAGED ? line[x] : read(&line[x]);
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    if (y >= r && y - r < FILTER)
                        sums[r][c] += weights[(y - r) * FILTER + x] * pixel;
            }
        }
    }

#pragma unroll
    for (int r = 0; r < ROWS; r++) {
#pragma unroll
        for (int c = 0; c < COLUMNS; c++) {
            const int y = top + first_row + r, x = left + c * block_size_x + threadIdx.x;
            if (y < height && x < width)
                output[y * width + x] = sums[r][c];
        }
    }
}
