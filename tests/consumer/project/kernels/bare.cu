__global__ void bare(int) {}
