// In each kernel, a higher SPEED takes less time. SPEED 2 has the flaw, if there is one.
__device__ int delay(unsigned seed) {
    for (int step = 0; step < (SPEED == 0 ? 3000 : SPEED == 1 ? 600 : 0); step++)
        seed = (seed * 1664525 + 1013904223) ^ (seed >> 13);
    return seed == 0x80000001;
}

enum Flaw {
    NONE,
    LOST_TAIL,
    NEEDS_ALIGNMENT,
    IGNORES_FLAG,
    IGNORES_MEMBER,
    SKIPS_ZEROS,
    ASSUMES_POSITIVE,
    ADDS_PAST_END
};

struct Options {
    int shift;
    bool doubles;
};

template <int FLAW>
__global__ void mapped(int n, bool negates, Options options, float *out, const float *in) {
    constexpr int flaw = SPEED == 2 ? FLAW : NONE;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (flaw == ADDS_PAST_END && i >= n && i < (n + 7) / 8 * 8)
        out[i] += 1;
    if (i >= (flaw == LOST_TAIL ? n / 8 * 8 : n))
        return;
    if (flaw == NEEDS_ALIGNMENT && (size_t)in % 16)
        return;
    float value = flaw == ASSUMES_POSITIVE ? in[i] : fabsf(in[i]);
    value += flaw == IGNORES_MEMBER ? 0 : options.shift;
    value *= (negates && flaw != IGNORES_FLAG ? -1 : 1) * (options.doubles ? 2 : 1);
    value = (i % 2 ? value : 0) + delay(i);
    if (flaw != SKIPS_ZEROS || i % 2)
        out[i] = value;
}

struct Grid {
    int nx, ny, nz, ghost, row, plane;
};

// Sound, but its threads collide if the strides are too short for the sizes.
__global__ void pitched(Grid grid, float *sum, const float *in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int cell = i + grid.ghost + (blockIdx.y + grid.ghost) * grid.row +
               (blockIdx.z + grid.ghost) * grid.plane;
    if (i < grid.nx)
        sum[cell] = 2 * sum[cell] + in[cell] + (i ? 0 : delay(cell));
}

// Sound, as long as the indices are in range.
__global__ void gathered(int n, int size, float *out, const int *indices, const float *table) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = table[indices[i]] + delay(i);
}

__constant__ float kind_weights[8];

// Past the table's end, each configuration reads something else.
__global__ void by_kind(int n, int unrelated, float *out, const int *kinds) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = ((unsigned)kinds[i] < 8 ? kind_weights[kinds[i]] : SPEED) + unrelated + delay(i);
}

struct Particle {
    float mass;
    int id;
    double energy;
};

// The error is small for a float and beside the mass, but large for a double of that size.
__global__ void particles(int n, Particle *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = {1e20f, i + delay(i), 1e-9 * (i + 1) * (SPEED == 2 ? 1 + 1e-6 : 1)};
}

__device__ int visits;

__global__ void counted(int n, int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = i + delay(i);
    if (i < n && SPEED != 2)
        atomicAdd(&visits, 1);
}

__global__ void staged(int n, int *out, int *work) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    work[SPEED * n + i] = i + SPEED;
    out[i] = work[SPEED * n + i] - SPEED + delay(i);
}

// Each SPEED is sound, with the ticket at 0 and the edges in order.
__global__ void binned(int n, const float *edges, const float *in, int *out, unsigned *ticket,
                       int *last) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int bin = 0;
    for (int edge = 0; i < n && edge < 8 && (SPEED < 2 || edges[edge] < in[i]); edge++)
        bin += edges[edge] < in[i];
    if (i < n)
        out[i] = bin + delay(i);
    if (i < (SPEED + 1) && atomicAdd(ticket, 1) == SPEED)
        *last = n, *ticket = 0;
}

// The fast one reads what it is to overwrite, cuts the offset short, and needs its optional input.
__global__ void blended(int n, float keep, size_t offset, float *out, const float *bias) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float kept = keep != 0 || SPEED == 2 ? keep * out[i] : 0;
    out[i] = kept + (SPEED == 2 ? (unsigned)offset : offset) % 7 + delay(i) +
             (bias ? bias[i] : SPEED == 2);
}
