// kltune's own kernels.
typedef unsigned long long count;

// These mirror kltune/replay/tools.h.
enum Action { COMPARE, COMPARE_UPDATES, SURVEY, FORGIVE, CHECKSUM, FILL };
enum Format { INTEGER, HALF, BFLOAT16, FLOAT, DOUBLE };
enum Filling {
    WITH_BITS,
    WITH_SOURCE,
    WITH_SOURCE_ONCE,
    WITH_VALUES,
    WITH_UNSIGNED,
    WITH_ASCENDING,
    WITH_BYTES,
    WITH_INDICES,
    WITH_UNIQUE,
    WITH_SORTED,
    WITH_ANY_SIZE
};
enum Style { POSITIVE, SIGNED, NEGATIVE, FEW, SPARSE, LARGE, SMALL, ZEROS, AS_CAPTURED, NAN_BEFOREHAND };

struct Span {
    count at[3], numbers, run, stride, first_block;
    int width, format;
    double atol, rtol;
    int filling, style;
    count seed, source, bound, step;
    double scale;
};

struct Findings {
    count different, first, untouched, checksum;
};

__device__ count load(const char *at, int width) {
    count bits = 0;
    if (((count)at & (width - 1)) == 0)
        return width == 4   ? *(const unsigned *)at
               : width == 8 ? *(const count *)at
               : width == 2 ? *(const unsigned short *)at
                            : *(const unsigned char *)at;
    for (int i = 0; i < width; i++)
        bits |= (count)(unsigned char)at[i] << 8 * i;
    return bits;
}

__device__ void store(char *at, int width, count bits) {
    if (width == 4 && (count)at % 4 == 0)
        *(unsigned *)at = (unsigned)bits;
    else if (width == 8 && (count)at % 8 == 0)
        *(count *)at = bits;
    else
        for (int i = 0; i < width; i++)
            at[i] = (char)(bits >> 8 * i);
}

__device__ double from_half(unsigned bits) {
    unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31 ? __uint_as_float(0x7f800000 | fraction)
                  : exponent     ? ldexp((double)(1024 + fraction), (int)exponent - 25)
                                 : ldexp((double)fraction, -24);
    return bits >> 15 ? -size : size;
}

__device__ count to_half(double value) {
    double size = fmin(fabs(value), 65504.0);
    unsigned bits = size < 0x1p-14 ? (unsigned)(size * 0x1p24)
                                   : (__float_as_uint((float)size) >> 13) - (112 << 10);
    return bits | (value < 0) << 15;
}

__device__ double value_of(int format, count bits) {
    return format == FLOAT      ? __uint_as_float((unsigned)bits)
           : format == DOUBLE   ? __longlong_as_double((long long)bits)
           : format == BFLOAT16 ? __uint_as_float((unsigned)bits << 16)
           : format == HALF     ? from_half((unsigned)bits)
                                : (double)bits;
}

__device__ count bits_of(int format, double value) {
    return format == FLOAT      ? __float_as_uint((float)value)
           : format == DOUBLE   ? (count)__double_as_longlong(value)
           : format == BFLOAT16 ? __float_as_uint((float)value) >> 16
           : format == HALF     ? to_half(value)
                                : (count)(long long)value;
}

__device__ unsigned exponent_of(double value) {
    return (unsigned)(__double_as_longlong(value) >> 52 & 2047);
}

__device__ count mix(count x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

__device__ count offset_of(const Span &s, count i) {
    return s.run == 1 ? i * s.stride : i / s.run * s.stride + i % s.run * s.width;
}

// `scale` is a typical value.
__device__ double draw(const Span &s, count i, count chance) {
    double unit = (double)(chance >> 11) * 0x1p-53;
    bool is_at_edge = i < 40 || i + 40 >= s.numbers;
    switch (s.style) {
    case POSITIVE:
        return s.scale * (0.5 + unit);
    case NEGATIVE:
        return -s.scale * (0.5 + unit);
    case FEW:
        return (s.format ? s.scale : 1) * ((int)(5 * unit) - 2);
    case SPARSE:
        return is_at_edge || chance % (s.numbers / 40 + 1) == 0 ? s.scale * (0.5 + unit) : 0;
    case LARGE: // beyond the type of half the size
        return s.scale * (4 * unit - 2) * (s.format == HALF ? 8 : 0x1p18);
    case SMALL:
        return s.scale * (4 * unit - 2) / (!s.format || s.format == HALF ? 32 : 1024);
    case ZEROS:
        return 0;
    default:
        return s.scale * (4 * unit - 2);
    }
}

__device__ count make(const Span &s, count i) {
    count chance = mix(s.seed + 0x9e3779b97f4a7c15 * (i + 1));
    switch (s.filling) {
    case WITH_SOURCE:
    case WITH_SOURCE_ONCE:
        if (!s.bound || (i >= s.bound && s.filling == WITH_SOURCE_ONCE))
            return 0;
        return load((const char *)s.source + offset_of(s, i % s.bound), s.width);
    case WITH_VALUES:
        return s.style == NAN_BEFOREHAND ? ~0ull : bits_of(s.format, draw(s, i, chance));
    case WITH_ASCENDING:
        return bits_of(s.format, 4 * s.scale *
                                     ((i + (chance >> 11) * 0x1p-53) / s.numbers -
                                      (s.style == POSITIVE ? 0 : 0.5)));
    case WITH_UNSIGNED:
        return bits_of(s.format, fabs(draw(s, i, chance)));
    case WITH_BYTES: // Numbers of any floating-point type stay finite.
        return chance & (s.style == POSITIVE ? 0x3f : 0xbf);
    case WITH_INDICES: // `step` is a value that stands for none.
        return s.step && chance >> 61 == 0 ? s.step : chance % s.bound;
    case WITH_UNIQUE:
        return (i % s.bound * s.step + s.seed % s.bound) % s.bound;
    case WITH_SORTED:
        return (count)fmin((i + (i && i + 1 < s.numbers ? (chance >> 11) * 0x1p-53 : 0)) * s.scale +
                               0.001,
                           (double)s.bound);
    case WITH_ANY_SIZE:
        return chance % s.bound >> (chance >> 62 ? 0 : (chance >> 56) % 16);
    default:
        return s.seed;
    }
}

// By an eighth of the type's usual tolerance. Equal numbers stay equal.
__device__ count nudged(int format, count bits, int nudge) {
    double step = format == FLOAT ? 1.2e-5 : format == DOUBLE ? 1.2e-11 : format == HALF ? 1.2e-3 : 8e-3;
    bool is_up = (mix(bits + (nudge + 1) / 2) ^ nudge) & 1;
    return bits_of(format, value_of(format, bits) * (is_up ? 1 + step : 1 - step));
}

// Each block takes a part of one span, which lies at its own offsets from `got`, `wanted` and `other`.
extern "C" __global__ void work(int action, int nudge, const Span *spans, char *got,
                                const char *wanted, const char *other, Findings *findings,
                                unsigned *exponents) {
    int index = 0;
    while (spans[index + 1].first_block <= blockIdx.x)
        index++;
    const Span s = spans[index];
    got += s.at[0], wanted += s.at[1], other += s.at[2];
    count different = 0, first = 0, untouched = 0, checksum = 0;
    unsigned sample = 0;
    count start = (blockIdx.x - s.first_block) * blockDim.x * ITEMS + threadIdx.x;
    for (count item = 0, i = start; item < ITEMS && i < s.numbers; item++, i += blockDim.x) {
        count at = offset_of(s, i);
        if (action == FILL) {
            count bits = make(s, i);
            store(got + at, s.width, nudge && s.format && ~bits ? nudged(s.format, bits, nudge) : bits);
            continue;
        }
        count a = load(got + at, s.width), b = load(wanted + at, s.width);
        if (action == CHECKSUM)
            checksum += (a ^ a >> 29) * (2 * i + 1);
        if (a == b)
            continue;
        double x = value_of(s.format, a), y = value_of(s.format, b);
        if (action == FORGIVE) {
            double moved = value_of(s.format, load(other + at, s.width));
            if (exponent_of(y) == 2047 || (moved != y && fabs(x - y) <= 4 * fabs(moved - y)))
                store(got + at, s.width, b);
            continue;
        }
        if (s.format && x != x && y != y)
            continue;
        if (s.format && exponent_of(y) < 2047 && fabs(x - y) <= s.atol + s.rtol * fabs(y)) {
            // A small update is within any tolerance of none at all.
            untouched += action == COMPARE_UPDATES && s.format >= FLOAT &&
                         a == load(other + at, s.width) && (a > b ? a - b : b - a) > 4;
            continue;
        }
        sample = sample ? sample : exponent_of(y);
        first = different++ ? first : i;
    }
    if (different) {
        atomicAdd(&findings[index].different, different);
        atomicMax(&findings[index].first, ~first);
        if (action == SURVEY && s.format)
            atomicAdd(&exponents[2048 * index + sample], 1);
    }
    if (untouched)
        atomicAdd(&findings[index].untouched, untouched);
    if (checksum)
        atomicAdd(&findings[index].checksum, checksum);
}

// Holds the stream while the host queues what is to be timed. It gives up after some 50 ms, in
// case a launch waits for the device.
extern "C" __global__ void hold(volatile unsigned *released, unsigned turn) {
    for (long long start = clock64(); *released != turn && clock64() - start < 100000000;)
        continue;
}
