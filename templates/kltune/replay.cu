// kltune's own kernels.
typedef unsigned long long count;

// Mirrors kltune/replay/verify.c.
enum Kind { BYTE, WORD, HALF, BFLOAT16, FLOAT, DOUBLE, CHECKSUM };
struct Findings {
    count different, first, untouched, checksum;
    unsigned exponents[2048];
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

// Counts the elements that differ, with a sample of the exponents of what they should be; and those
// that are near enough, but were left as they were though they should have changed.
extern "C" __global__ void compare(int kind, const char *got, const char *wanted, const char *before,
                                   count n, double atol, double rtol, Findings *findings) {
    count different = 0, first = 0, untouched = 0, checksum = 0;
    unsigned sample = 0;
    count start = (count)blockIdx.x * blockDim.x * ITEMS + threadIdx.x;
    for (count item = 0, i = start; item < ITEMS && i < n; item++, i += blockDim.x) {
        count a = bits_at(kind, got, i), b = bits_at(kind, wanted, i);
        if (kind == CHECKSUM)
            checksum += (a ^ a >> 29) * (2 * i + 1);
        if (a == b)
            continue;
        if (kind >= HALF) {
            double x = value_of(kind, a), y = value_of(kind, b), limit = atol + rtol * fabs(y);
            unsigned exponent = (unsigned)(__double_as_longlong(y) >> 52 & 2047);
            if (x != x && y != y)
                continue;
            if (exponent < 2047 && fabs(x - y) <= limit) {
                untouched += a == bits_at(kind, before, i) && fabs(x - y) > limit / 100;
                continue;
            }
            sample = sample ? sample : exponent;
        }
        first = different++ ? first : i;
    }
    if (different) {
        atomicAdd(&findings->different, different);
        atomicMin(&findings->first, first);
        atomicAdd(&findings->exponents[sample], 1);
    }
    if (untouched)
        atomicAdd(&findings->untouched, untouched);
    if (checksum)
        atomicAdd(&findings->checksum, checksum);
}

// Holds the stream while the host queues what is to be timed. It gives up after some 50 ms, in
// case a launch waits for the device.
extern "C" __global__ void hold(volatile unsigned *released, unsigned turn) {
    for (long long start = clock64(); *released != turn && clock64() - start < 100000000;)
        continue;
}
