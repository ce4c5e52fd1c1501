// A whole program for nvcc, whose kernels must do the same through launchers.
#include <cstdint>
#include <iostream>
#include <sys/param.h>
#include <type_traits>

__constant__ float step = 1;
__device__ int total = 100;
__managed__ int managed_total;
namespace counts {
__device__ long bins[4], hits;
}
using counts::hits;
#define HIT() atomicAdd((unsigned long long *)&hits, 1)

__device__ int &calls() {
    static int count;
    return count;
}

template <class T>
__device__ int next_of() {
    static int next = 10;
    return next++;
}

#ifndef AMOUNT
#define AMOUNT 1
#endif

__global__ void add(int *out) {
    atomicAdd(&total, AMOUNT);
    managed_total += 2;
    counts::bins[AMOUNT] += (long)step;
    HIT();
    calls()++;
    *out = next_of<float>();
}

__global__ void report(int *out) {
    out[0] = total;
    out[1] = managed_total;
    out[2] = (int)(counts::bins[1] * 100 + counts::bins[2]);
    out[3] = (int)hits;
    out[4] = calls();
    out[5] = next_of<float>();
    out[6] = next_of<int>();
    out[7] = (int)step;
    int total = -1; // not the global one
    out[8] = total;
}

__global__ void bump(int *out) {
    *out = atomicAdd(&total, 1);
}

struct Saved {
    int total;
};
#define SAVE(saved, name) saved.name = name + sizeof #name
#define JOIN(a, b) a##b

#if AMOUNT > 1
__device__ int only_with_more;
#endif

__global__ void awkward(int *out) {
    Saved saved;
    SAVE(saved, total);
    out[0] = saved.total;
    out[1] = JOIN(to, tal);
#if AMOUNT > 1
    static int launches;
    out[2] = ++only_with_more + 10 * ++launches;
#endif
}

struct Sizes {
    unsigned short small;
    long long wide;
};

template <class A, class B>
constexpr bool same = std::is_same<A, B>::value;

#ifdef TWICE
__global__ void baked(size_t n, unsigned seed, long offset, Sizes sizes, size_t *out) {
    static_assert(same<decltype(N), size_t> && same<decltype(SEED), unsigned> &&
                      same<decltype(OFFSET), long> && same<decltype(SMALL), unsigned short> &&
                      same<decltype(WIDE), long long> && same<decltype(TWICE), size_t> &&
                      same<int64_t, long>,
                  "");
    out[0] = N * N == n * n && SEED * 2 >> 1 == seed * 2 >> 1 && OFFSET == offset &&
             SMALL == sizes.small && WIDE == sizes.wide && TWICE == 2 * n;
#if N > 1000 && SMALL == 7 && OFFSET < 0
    out[1] = 1;
#else
    out[1] = 0;
#endif
}
#endif

__device__ int half_of(int value) {
    return value / 2;
}

BOTH float half_of(float value) {
    return value / 2;
}

__global__ void halve(float *x) {
    *x = half_of(*x);
}

__global__ void rows(int *out) {
    out[blockIdx.y] = 1;
}

// NVRTC has no statement expressions.
#define LARGER(a, b)                                                                               \
    __extension__({                                                                                \
        int p = (a), q = (b);                                                                      \
        p > q ? p : q;                                                                             \
    })

__global__ void extended(int n, int *out, const int *in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = LARGER(in[i], 5) * (int)step;
}

__global__ void extended_bump(int *out) {
    *out = LARGER(atomicAdd(&total, 1), 0);
}

// Under nvcc, <sys/param.h> defines this.
__global__ void asks_the_system(int *out) {
#ifdef NBBY
    *out = 8;
#else
    *out = 0;
#endif
}

int main() {
    std::cout << "never run\n";
}

__global__ void square_less(float *x, float y) {
    *x = pow(*x, 2) - y;
}
