__constant__ float scale;

__global__ void scaled(float *x) {
    *x *= scale;
}
