// Each `bug` but 0 goes wrong on a line of its own.
template <int THREADS>
__global__ void buggy(int bug, int *out) {
    __shared__ int before[THREADS], cells[THREADS];
    extern __shared__ int dynamic[];
    int doubled = 2 * threadIdx.x, local[2];
    before[threadIdx.x] = doubled;
    __syncthreads();
    cells[threadIdx.x + (bug == 1)] = before[THREADS - 1 - threadIdx.x];
    dynamic[threadIdx.x + (bug == 2)] = cells[threadIdx.x];
    out[threadIdx.x + (bug == 3)] = dynamic[threadIdx.x];
    before[(int)threadIdx.x - (bug == 4)] += bug;
    local[1 + (bug == 5)] = bug;
    if (bug == 6)
        ((int2 *)(out + 1))->x = 1;
}
