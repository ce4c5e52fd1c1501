#include "factor.cuh"
#include <range.h>

__global__ void scale(Range range, REAL *values) {
    if (threadIdx.x < range.count)
        values[threadIdx.x] *= FACTOR;
}
