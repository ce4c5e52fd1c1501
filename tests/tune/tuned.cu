__constant__ float factors[2];

// Takes time that no compiler can save, and gives 0.
__device__ int zero_after(int steps, unsigned seed) {
    for (int step = 0; step < steps; step++)
        seed = (seed * 1664525 + 1013904223) ^ (seed >> 13);
    return seed == 0x80000001;
}

// y = factors[0] * y + factors[1] * x, in place. A larger EFFORT only takes longer.
__global__ void update(int n, float *y, const float *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    y[i] = factors[0] * y[i] + factors[1] * x[i] * SCALE + zero_after(EFFORT, i);
}

enum Mode {
    SLOW,
    FAULTS,
    HANGS,
    WRONG,
    HALF,
    WRITES_INPUT,
    OVERRUNS,
    BROKEN,
    FAST
};

// out = in + 1, which only the first and the last mode get right.
__global__ void flawed(int n, int *out, int *in) {
    static_assert(MODE != BROKEN, "this mode does not compile");
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (MODE == FAULTS)
        *(volatile int *)(size_t)(8 * i + 8) = 1;
    for (long long start = clock64(); MODE == HANGS && clock64() - start < 20000000000;)
        continue;
    if (i >= (MODE == HALF ? n / 2 : n))
        return;
    int steps = MODE == SLOW ? 2000 : MODE == FAST ? 100 : 0;
    out[i] = in[i] + 1 + (MODE == WRONG && i == n - 1) + zero_after(steps, i);
    if (MODE == WRITES_INPUT && i == 5)
        in[i] = 0;
    if (MODE == OVERRUNS && i == 0)
        out[n] = out[0] = 0; // the overrun is named, whatever else is wrong
}

// Each result is off by a fraction of ERROR.
template <typename T>
__global__ void inexact(int n, T *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = (T)((i == 1 ? 1e30 : 1e-12 * (i + 1)) * (1 + ERROR));
}

// Depends on how its pointers lie to each other, and in memory.
__global__ void aliased(int *whole, const int *part, int *absent, const int *same, int *out) {
    whole[10] = 77;
    out[0] = part[0];
    out[1] = part - whole;
    out[2] = absent == nullptr;
    out[3] = (size_t)whole % 256;
    out[4] = same[1] + VARIANT * 0;
}

struct View {
    float *data;
};

__global__ void indirect(View view, int **table, int *out) {
    *out = view.data == nullptr && table != nullptr;
}

__global__ void wide(int n, int *out) {
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        out[i] = i + 1;
}

// Each mode but the first is wrong where a tolerance could overlook it.
__global__ void subtle(int n, float limit, float *depth, float *state, float *values,
                       int *indices) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    depth[i] = i % 3 ? 3.4e38f : MODE == 1 ? -100 : 2;
    // Only the probes find this one, and they try the fastest.
    for (long long start = clock64(); MODE != 2 && clock64() - start < 20000;)
        continue;
    if (MODE != 2 || i < n / 2)
        state[i] = i ? state[i] * 1.00005f : 5;
    values[i] = 0.5f;
    indices[i] = MODE == 3 ? -1 : -1 - i;
}
