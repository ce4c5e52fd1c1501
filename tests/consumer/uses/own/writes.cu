#include "table.cuh"

void set_scale(float value) {
    cudaMemcpyToSymbol(scale, &value, sizeof value);
}
