#include "range.h"

__constant__ float offsets[2];

enum class Sign : char {
    Minus = -1,
    Plus = 1
};

/* y = sign * a * x + y + offset,
 * over a range. */
template <typename T, int ITEMS>
__global__ void axpy(Range range, Sign sign, T a, const T *x, T *y, float2 limits) {
    for (int item = 0; item < ITEMS; item++) {
        int i = FIRST + (blockIdx.x * ITEMS + item) * blockDim.x + threadIdx.x;
        if (i < range.end)
            y[i] = min(limits.y, (int)sign * a * x[i] + y[i] + offsets[i % 2]);
    }
}
