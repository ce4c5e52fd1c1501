#include "shapes.hpp"

struct Inside {};

template <class F, class... Args>
__global__ void tile(int n, const Args... args) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0)
        F()(i, 0, args...);
    else if (i < n)
        F()(i, Inside(), args...);
}
