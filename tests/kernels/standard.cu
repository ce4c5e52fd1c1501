#include "standard.h"

#pragma kernel block_size(1) grid_size(1)
__global__ void change_standard(void *memory) {
    Standard &s = *(Standard *)memory;
    s.z = s.z * s.z * s.scale;
    s.w += std::conj(s.z);
    auto &[first, second, third] = s.parts;
    s.parts = std::make_tuple(third, first + second, first);
}
