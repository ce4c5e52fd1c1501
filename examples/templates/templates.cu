#include "shape.hpp"

template <typename T, int POWER>
__global__ void raise(geo::Span span, const T *x, T *y) {
    int i = span.first + blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= span.last)
        return;
    T product = 1;
    for (int step = 0; step < POWER; step++)
        product *= x[i];
    y[i] = product;
}
