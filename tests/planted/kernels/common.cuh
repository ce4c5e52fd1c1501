// Follows the generated lines, which give T, PARAMETERS, UNPACK and a constant for each fault.
// The planted fault's constant is true in the fastest configuration, and all others are false.

// Makes the default slow, and a third configuration half as slow. This generator never gives zero,
// which no compiler can know.
__device__ void delay() {
#ifdef __KLGEN_HOST__
    const int rounds = 500000;
#else
    const int rounds = 20000;
#endif
    if (fast || threadIdx.x || threadIdx.y || blockIdx.x || blockIdx.y)
        return;
    unsigned state = gridDim.x;
    for (int round = 0; round < (TILE == DEFAULT_TILE ? rounds : rounds / 2); round++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    }
    if (!state)
        __trap();
}

struct alignas(16) Pack {
    T items[4];
};

__device__ bool is_aligned(const T *pointer) {
    return (size_t)pointer % 16 == 0;
}

// A misaligned load need not fault on a CPU, so it gives wrong values everywhere.
__device__ Pack load_pack(const T *pointer) {
    return *(const Pack *)((size_t)pointer / 16 * 16);
}

__device__ T magnitude(T value) {
    return value > 0 ? value : 0 - value;
}

// What is left of a value that is kept in a type of half the size.
__device__ double narrow(double value) {
    return (float)value;
}

__device__ float narrow(float value) {
    return fminf(fmaxf(value, -65504), 65504);
}

__device__ int narrow(int value) {
    return (short)value;
}

__device__ unsigned narrow(unsigned value) {
    return (unsigned short)value;
}
