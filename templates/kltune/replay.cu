// kltune's own kernels.
typedef unsigned long long count;

// Mirrors kltune/replay/verify.c.
enum Kind { BYTE, WORD, HALF, BFLOAT16, FLOAT, DOUBLE, CHECKSUM };
struct Findings {
    count different, first, sized, exponents;
};

__device__ double from_half(unsigned bits) {
    unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31 ? __uint_as_float(0x7f800000 | fraction)
                  : exponent     ? ldexp((double)(1024 + fraction), (int)exponent - 25)
                                 : ldexp((double)fraction, -24);
    return bits >> 15 ? -size : size;
}

__device__ count bits_at(int kind, const char *data, count i) {
    return kind == BYTE                       ? ((const unsigned char *)data)[i]
           : kind == HALF || kind == BFLOAT16 ? ((const unsigned short *)data)[i]
           : kind == FLOAT                    ? ((const unsigned *)data)[i]
                                              : ((const count *)data)[i];
}

__device__ double value_of(int kind, count bits) {
    return kind == HALF       ? from_half((unsigned)bits)
           : kind == BFLOAT16 ? __uint_as_float((unsigned)bits << 16)
           : kind == FLOAT    ? __uint_as_float((unsigned)bits)
                              : __longlong_as_double((long long)bits);
}

// Counts the elements that differ, and sums the biased exponents of what they should be.
extern "C" __global__ void compare(int kind, const char *got, const char *wanted, count n,
                                   double atol, double rtol, Findings *findings) {
    Findings own = {0, ~0ull, 0, 0};
    count first = (count)blockIdx.x * blockDim.x * ITEMS + threadIdx.x;
    for (count item = 0, i = first; item < ITEMS && i < n; item++, i += blockDim.x) {
        count a = bits_at(kind, got, i), b = bits_at(kind, wanted, i);
        if (kind == CHECKSUM)
            own.exponents += (a ^ a >> 29) * (2 * i + 1);
        if (a == b)
            continue;
        if (kind >= HALF) {
            double x = value_of(kind, a), y = value_of(kind, b);
            unsigned exponent = (unsigned)(__double_as_longlong(y) >> 52 & 2047);
            if ((x != x && y != y) || (exponent < 2047 && fabs(x - y) <= atol + rtol * fabs(y)))
                continue;
            if (exponent > 0 && exponent < 2047) {
                own.sized++;
                own.exponents += exponent;
            }
        }
        own.first = own.different++ ? own.first : i;
    }
    if (own.different) {
        atomicAdd(&findings->different, own.different);
        atomicMin(&findings->first, own.first);
        atomicAdd(&findings->sized, own.sized);
    }
    if (own.exponents)
        atomicAdd(&findings->exponents, own.exponents);
}

// Holds the stream while the host queues what is to be timed. It gives up after some 50 ms, in
// case a launch waits for the device.
extern "C" __global__ void hold(volatile unsigned *released, unsigned turn) {
    for (long long start = clock64(); *released != turn && clock64() - start < 100000000;)
        continue;
}
