// Each kernel writes what it was given into `out`, in order.
#include "particle.h"
#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

template <typename... Values>
__device__ void put(double *out, Values... values) {
    ((*out++ = (double)values), ...);
}

enum class Mode : unsigned char {
    Off,
    On = 200
};
enum Wide : long long {
    Far = 1ll << 40
};

__global__ void scalars(double *out, bool flag, char letter, uint16_t small, int64_t large,
                        size_t size, float single, Mode mode, Wide wide, int, const int (*rows)[2],
                        const int pair[2]) {
    put(out, flag, letter, small, large, size, single, (int)mode, wide, rows[1][1], pair[1]);
}

// Names that the stub or C itself uses.
extern "C" __global__ void names(double *__restrict__ out, int stream, int policy, int args,
                                 int restrict, int block_size) {
    put(out, stream, policy, args, restrict, block_size);
}

__global__ void vectors(double *out, char before, float4 four, uchar3 three, double2 two,
                        dim3 sizes, __half half_one, __half2 half_two, __nv_bfloat16 brain,
                        const __half *halves) {
    put(out, before, four.x, four.w, three.z, two.y, sizes.y, (float)half_one, (float)half_two.y,
        (float)brain, (float)halves[1]);
}

namespace physics {
struct Tag {};

template <typename T>
struct Base : Tag {
    T origin;
    char mark;
};

template <typename T, int N>
struct Derived : Base<T> {
    T steps[N];
};

struct __align__(32) Mixed {
    char first;
    struct {
        short inner;
    } nested[2];
    union {
        int bits;
        float real;
    };
    unsigned low : 3, : 2, high : 9;
    alignas(16) char late;
    Mixed *next;
    float2 point;
};

#pragma pack(push, 1)
struct Packed {
    char tag;
    int value;
};
#pragma pack(pop)

union Either {
    long long whole;
    unsigned char bytes[8];
};

__global__ void records(double *out, Particle particle, Derived<double, 2> derived,
                        const __grid_constant__ Mixed mixed, Packed packed, Either either, Tag) {
    put(out, particle.mass, particle.cell[2], particle.phase, derived.origin, derived.mark,
        derived.steps[1], mixed.first, mixed.nested[1].inner, mixed.real, mixed.low, mixed.high,
        mixed.late, mixed.point.y, packed.value, either.bytes[1]);
}
} // namespace physics

__global__ void handles(double *out, cudaTextureObject_t texture,
                        const __grid_constant__ CUtensorMap map) {
    put(out, tex1Dfetch<float>(texture, 1), map.opaque[15], (size_t)&map % 64);
}

__global__ void overloaded(double *out, int value) {
    put(out, 1, value);
}

__global__ void overloaded(double *out, float value) {
    put(out, 2, value);
}

struct Twice {
    __device__ double operator()(double x) const {
        return 2 * x;
    }
};

template <typename T>
struct Traits {
    using wide = double;
};

template <typename T, typename F = Twice, int N = 2, Mode M = Mode::Off, typename... Rest>
__global__ void generic(double *out, typename Traits<T>::wide wide, F functor, Rest... rest) {
    put(out, functor(wide), N, (int)M, sizeof(ACCUMULATOR), rest...);
}
