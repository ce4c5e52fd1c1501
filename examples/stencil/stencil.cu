#include "grid.h"

// The spec bakes the grid's numbers in, as NX, NY, NZ, GHOST, ROW_STRIDE and PLANE_STRIDE.

// A second derivative's weights, from the centre outwards.
__constant__ real weights[3];

template <typename T>
struct Diffusion {
    __device__ static T read(const T *cell) {
        return READ_ONLY_CACHE ? __ldg(cell) : *cell;
    }

    __device__ void operator()(int cell, int row, int plane, T *__restrict__ tendency,
                               const T *__restrict__ field, T viscosity) const {
        const T *centre = field + cell;
        T sum = 3 * weights[0] * read(centre);
#pragma unroll
        for (int d = 1; d <= 2; d++)
            sum += weights[d] *
                   (read(centre - d) + read(centre + d) + read(centre - d * row) +
                    read(centre + d * row) + read(centre - d * plane) + read(centre + d * plane));
        tendency[cell] += viscosity * sum;
    }
};

// Applies a functor to every inner cell of the grid.
template <typename Functor, typename... Fields>
__global__ __launch_bounds__(block_size_x *block_size_y *block_size_z,
                             BLOCKS_PER_SM) void sweep(Grid grid, Fields... fields) {
    constexpr int unroll_z = UNROLL_Z ? TILE_Z : 1;
#pragma unroll unroll_z
    for (int tz = 0; tz < TILE_Z; tz++) {
        const int k = (blockIdx.z * block_size_z + threadIdx.z) * TILE_Z + tz;
#pragma unroll
        for (int ty = 0; ty < TILE_Y; ty++) {
            const int j =
                blockIdx.y * block_size_y * TILE_Y +
                (CONTIGUOUS_Y ? threadIdx.y * TILE_Y + ty : ty * block_size_y + threadIdx.y);
#pragma unroll
            for (int tx = 0; tx < TILE_X; tx++) {
                const int i = (blockIdx.x * TILE_X + tx) * block_size_x + threadIdx.x;
                if (i < NX && j < NY && k < NZ)
                    Functor()(i + GHOST + (j + GHOST) * ROW_STRIDE + (k + GHOST) * PLANE_STRIDE,
                              ROW_STRIDE, PLANE_STRIDE, fields...);
            }
        }
    }
}
