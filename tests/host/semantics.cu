// Kernels that note what CUDA's functions give, beside what they should where that can be said
// another way. They run on both locations, so nothing here may be undefined on a GPU.
#include "note.h"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>

namespace cg = cooperative_groups;

constexpr unsigned ALL = 0xffffffff;

__device__ int rank_in_block() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

__device__ int rank_in_grid() {
    int block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    return block * blockDim.x * blockDim.y * blockDim.z + rank_in_block();
}

struct Page {
    Note *next;
    __device__ Page(Note *notes) : next(notes + rank_in_grid() * NOTES_PER_THREAD) {}
    __device__ void add(int line, long long value, long long expected, bool has_expectation) {
        *next++ = {line, has_expectation, value, expected, 0};
    }
    __device__ void add_real(int line, double value, double expected, bool has_expectation,
                             double tolerance) {
        *next++ = {line, has_expectation, __double_as_longlong(value),
                   __double_as_longlong(expected), tolerance};
    }
};

// Keep each use on one line: compilers disagree on the __LINE__ of one that has several.
#define NOTE(value) page.add(__LINE__, value, 0, false)
#define EXPECT(value, expected) page.add(__LINE__, value, expected, true)
#define NOTE_REAL(value, tolerance) page.add_real(__LINE__, value, 0, false, tolerance)
#define EXPECT_REAL(value, expected, tolerance)                                                    \
    page.add_real(__LINE__, value, expected, true, tolerance)

// Scattered bits that no compiler can know.
__device__ unsigned noise(unsigned salt) {
    unsigned x = (rank_in_grid() + 1) * 0x9e3779b9u + salt * 0x85ebca6bu;
    x = (x ^ x >> 16) * 0x7feb352du;
    return x ^ x >> 15;
}

// From -1 up to 1.
__device__ float real_noise(unsigned salt) {
    return (int)noise(salt) / 256 / 8388608.0f;
}

template <typename T>
__device__ T hidden(T value) {
    return noise(0) == noise(1) ? T() : value;
}

__global__ void indices(Note *notes, int *scratch) {
    Page page(notes);
    int rank = rank_in_grid();
    for (int round = 0; round < 2; round++) {
        int digits = rank % 5 + 10 * (rank / 5 % 3) + 100 * (rank / 15 % 2);
        EXPECT(threadIdx.x + 10 * threadIdx.y + 100 * threadIdx.z, digits);
        EXPECT(blockDim.x * 100 + blockDim.y * 10 + blockDim.z, 532);
        EXPECT(gridDim.x * 100 + gridDim.y * 10 + gridDim.z, 232);
        __syncthreads();
    }
    EXPECT(atomicAdd(&scratch[rank], warpSize), 0);
    NOTE(sizeof(float3) + 100 * alignof(double2) + 10000 * alignof(short4));
    NOTE(alignof(char2) + 100 * alignof(int3) + 10000 * alignof(ulonglong2));
}

template <typename T>
__device__ T *dynamic_as() {
    extern __shared__ __align__(16) unsigned char bytes[];
    return reinterpret_cast<T *>(bytes);
}

extern __shared__ int outer_words[];

__global__ void barriers(Note *notes, int *) {
    Page page(notes);
    __shared__ int ring[100], total;
    extern __shared__ int2 pairs[];
    int t = threadIdx.x;
    ring[t] = t + blockIdx.x;
    for (int round = 0; round < 7; round++) {
        __syncthreads();
        int next = ring[(t + 1) % 100];
        __syncthreads();
        ring[t] = next;
    }
    EXPECT(ring[t], (t + 7) % 100 + blockIdx.x);
    EXPECT(__syncthreads_count(t % 3 == 0), 34);
    EXPECT(__syncthreads_count(0), 0);
    EXPECT(!!__syncthreads_and(t < 100) + 2 * !!__syncthreads_and(t != 57), 1);
    EXPECT(!!__syncthreads_or(t == 99) + 2 * !!__syncthreads_or(t > 99), 1);

    pairs[t] = make_int2(t, -t);
    if (t == 0)
        total = 0;
    __syncthreads();
    EXPECT(outer_words[2 * (99 - t) + 1], t - 99);
    EXPECT(dynamic_as<int>()[2 * (99 - t)], 99 - t);

    // Threads that have exited are not waited for.
    if (t >= 40)
        return;
    atomicAdd(&total, t);
    __syncthreads();
    EXPECT(total, 780);
}

__global__ void shuffles(Note *notes, int *) {
    Page page(notes);
    int t = rank_in_block(), lane = t % 32;
    if (t >= 64) {
        EXPECT(__shfl_xor_sync(0xffff, t, 15), 64 + 15 - lane);
        EXPECT(__ballot_sync(0xffff, 1), 0xffff);
        return;
    }
    for (int width = 1; width <= 32; width *= 2) {
        int place = lane % width;
        EXPECT(__shfl_sync(ALL, t, 37, width), t - place + 37 % width);
        EXPECT(__shfl_sync(ALL, t, lane - 1, width), t - place + (place + width - 1) % width);
        EXPECT(__shfl_up_sync(ALL, t, 3, width), place >= 3 ? t - 3 : t);
        EXPECT(__shfl_down_sync(ALL, t, 2, width), place + 2 < width ? t + 2 : t);
        EXPECT(__shfl_xor_sync(ALL, t, 4, width), (lane ^ 4) < lane - place + width ? t ^ 4 : t);
        NOTE(__shfl_sync(ALL, noise(1), noise(2) % 32, width));
        NOTE(__shfl_xor_sync(ALL, noise(1), noise(3) % 32, width));
    }
    EXPECT(__shfl_xor_sync(ALL, (long long)t << 40, 1), (long long)(t ^ 1) << 40);
    EXPECT_REAL(__shfl_xor_sync(ALL, t + 0.1, 1), (t ^ 1) + 0.1, 1e-15);
    EXPECT(__shfl_xor_sync(ALL, (short)-t, 1), -(t ^ 1));
    if (lane % 2)
        EXPECT(__shfl_sync(0xaaaaaaaa, t, 31), t - lane + 31);
    else
        EXPECT(__shfl_sync(0x55555555, t, 2), t - lane + 2);

    __shared__ int cells[64];
    cells[t] = t;
    __syncwarp();
    EXPECT(cells[t ^ 31], t ^ 31);
}

__global__ void votes(Note *notes, int *) {
    Page page(notes);
    int lane = threadIdx.x % 32, agree;
    EXPECT(__activemask(), ALL);
    EXPECT(__ballot_sync(ALL, lane % 4 == 1), 0x22222222);
    EXPECT(!!__any_sync(ALL, lane == 7) + 2 * !!__any_sync(ALL, lane == 32), 1);
    EXPECT(!!__all_sync(ALL, lane < 32) + 2 * !!__all_sync(ALL, lane), 1);
    EXPECT(!!__uni_sync(ALL, 0) + 2 * !!__uni_sync(ALL, lane), 1);
    EXPECT(__match_any_sync(ALL, lane / 8), 0xffu << lane / 8 * 8);
    EXPECT(__match_all_sync(ALL, 2.5, &agree), ALL);
    EXPECT(!!agree, 1);
    EXPECT(__match_all_sync(ALL, lane / 31, &agree), 0);
    EXPECT(!!agree, 0);
    NOTE(__match_any_sync(ALL, noise(1) % 5));
#if __CUDA_ARCH__ >= 800
    EXPECT(__reduce_add_sync(ALL, lane), 496);
    EXPECT(__reduce_min_sync(ALL, 3 - lane), -28);
    EXPECT(__reduce_max_sync(ALL, 3u - lane), ALL);
    EXPECT(__reduce_or_sync(ALL, 1u << lane / 2), 0xffff);
    EXPECT(__reduce_xor_sync(ALL, 3u << lane), 1);
    EXPECT(__reduce_and_sync(ALL, ~(1u << lane / 2)), 0xffff0000);
#endif
    if (lane >= 20)
        return;
    EXPECT(__ballot_sync(ALL, 1), 0xfffff);
}

__global__ void atomics(Note *notes, int *scratch) {
    Page page(notes);
    __shared__ int numbers[8];
    __shared__ unsigned counters[3];
    __shared__ unsigned long long wide;
    __shared__ float single;
    __shared__ double twice;
    __shared__ bool is_last;
    int t = threadIdx.x;
    if (t < 8)
        numbers[t] = counters[t % 3] = 0;
    if (t == 0)
        wide = single = twice = 0;
    __syncthreads();
    atomicAdd(&numbers[0], t);
    atomicSub(&numbers[1], 2);
    atomicMin(&numbers[2], 5 - t);
    atomicMax(&numbers[3], t - 5);
    atomicOr(&numbers[4], 1 << t % 20);
    atomicXor(&numbers[5], t + 1);
    atomicAdd(&numbers[7], atomicExch(&numbers[6], t));
    atomicInc(&counters[0], 9);
    atomicDec(&counters[1], 9);
    for (unsigned seen = 0, old; (old = atomicCAS(&counters[2], seen, seen + 3)) != seen;)
        seen = old;
    atomicAdd(&wide, 1ull << 33);
    atomicAdd(&single, 0.5f);
    atomicAdd(&twice, 0.25);
    __syncthreads();
    const int expected[] = {4560, -192, -90, 90, 0xfffff, 96};
    EXPECT(numbers[t % 6], expected[t % 6]);
    EXPECT(numbers[6] + numbers[7], 4560);
    EXPECT(counters[0] + 10 * counters[1] + 100 * counters[2], 6 + 40 + 28800);
    EXPECT(wide, 96ull << 33);
    EXPECT_REAL(single + twice, 72, 1e-15);

    // The block that ends last sees what all have added.
    for (int i = 0; i < 500; i++)
        atomicAdd(&scratch[0], 1);
    __threadfence();
    __syncthreads();
    if (t == 0)
        is_last = atomicAdd(&scratch[1], 1) == gridDim.x - 1;
    __syncthreads();
    EXPECT(!is_last || atomicAdd(&scratch[0], 0) == 4 * 96 * 500, 1);
}

__global__ void spins(Note *notes, int *) {
    Page page(notes);
    __shared__ int flags[2];
    int t = threadIdx.x;
    if (t < 2)
        flags[t] = 0;
    __syncthreads();
    if (t == 63)
        atomicExch(&flags[0], 5);
    while (t < 32 && atomicAdd(&flags[0], 0) == 0)
        continue;
    volatile int *flag = &flags[1];
    if (t == 0)
        *flag = 6;
    while (t >= 32 && *flag == 0)
        continue;
    __syncthreads();
    EXPECT(flags[0] + flags[1], 11);
}

__device__ void sum_last_warp(volatile int *sums, int t) {
    sums[t] += sums[t + 32];
    sums[t] += sums[t + 16];
    sums[t] += sums[t + 8];
    sums[t] += sums[t + 4];
    sums[t] += sums[t + 2];
    sums[t] += sums[t + 1];
}

// CUDA promises none of this since Volta, but GPUs do it, and much code relies on them.
__global__ void lockstep(Note *notes, int *scratch) {
    Page page(notes);
    __shared__ int sums[64], padded[2][48];
    int t = threadIdx.x, lane = t % 32;
    sums[t] = t;
    __syncthreads();
    if (t < 32)
        sum_last_warp(sums, t);
    __syncthreads();
    EXPECT(sums[0], 2016);

    if (lane % 3 == 0) {
        unsigned active = __activemask();
        EXPECT(active, 0x49249249);
        int first = lane == 0 ? atomicAdd(&scratch[rank_in_grid()], __popc(active)) + 7 : 0;
        EXPECT(__shfl_sync(active, first, 0), 7);
    }
    __syncwarp();

    volatile int *scan = padded[t / 32] + 16;
    scan[lane - 16] = 0;
    scan[lane] = lane;
    for (int step = 1; step < 32; step *= 2)
        scan[lane] = scan[lane] + scan[lane - step];
    EXPECT(scan[31 - lane], (31 - lane) * (32 - lane) / 2);

    volatile int *own = scan + lane;
    *own = 1;
    for (int step = 1; step < 32; step *= 2)
        *own += *(own - step);
    EXPECT(*own, lane + 1);
}

__device__ int count_in(cg::thread_group group, int *cell) {
    atomicAdd(cell, 1);
    group.sync();
    return *cell;
}

__global__ void groups(Note *notes, int *) {
    Page page(notes);
    __shared__ int cells[128];
    cg::thread_block block = cg::this_thread_block();
    int t = rank_in_block(), lane = t % 32, place = t % 8;
    cells[t] = 0;
    cg::sync(block);
    EXPECT(block.thread_rank() + 1000 * block.size(), t + 128000);
    EXPECT(count_in(block, &cells[127]), 128);
    EXPECT(count_in(cg::tiled_partition(block, 4), &cells[t / 4]), 4);

    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    auto tile = cg::tiled_partition<8>(warp);
    EXPECT(warp.meta_group_rank() + 10 * warp.meta_group_size(), t / 32 + 40);
    EXPECT(tile.meta_group_rank() + 10 * tile.meta_group_size(), lane / 8 + 40);
    EXPECT(tile.thread_rank() + 10 * tile.size(), place + 80);
    EXPECT(tile.shfl(t, 3), t - place + 3);
    EXPECT(tile.shfl_up(t, 2), place >= 2 ? t - 2 : t);
    EXPECT(tile.shfl_down(t, 2), place < 6 ? t + 2 : t);
    EXPECT(tile.shfl_xor(make_int4(0, 0, 0, t), 1).w, t ^ 1);
    EXPECT(tile.ballot(place % 2) & 0xff, 0xaa); // CUDA 12 leaves other tiles' bits above
    EXPECT(!!tile.any(lane == 9) + 2 * !!tile.all(lane < 12), lane < 8 ? 2 : lane < 16);
    EXPECT(tile.match_any(place / 4), place < 4 ? 0x0f : 0xf0);
    EXPECT(cg::reduce(tile, place, cg::plus<int>()), 28);
    EXPECT_REAL(cg::reduce(warp, t * 0.5f, cg::greater<float>()), (t | 31) * 0.5, 1e-7);
    EXPECT(cg::inclusive_scan(warp, lane), lane * (lane + 1) / 2);
    EXPECT(cg::exclusive_scan(tile, 2), 2 * place);

    cg::coalesced_group third = cg::labeled_partition(warp, lane % 3);
    EXPECT(third.thread_rank() + 100 * third.size(), lane / 3 + (lane % 3 == 2 ? 1000 : 1100));
    EXPECT(third.shfl(lane, 1), lane % 3 + 3);
    EXPECT(cg::binary_partition(warp, lane < 5).size(), lane < 5 ? 5 : 27);
    if (lane % 2) {
        cg::coalesced_group odd = cg::coalesced_threads();
        EXPECT(odd.thread_rank() + 100 * odd.size(), lane / 2 + 1600);
        EXPECT(cg::reduce(odd, lane, cg::plus<int>()), 256);
    }
    block.sync();
#if __CUDA_ARCH__ >= 800
    auto pair_of_warps = cg::tiled_partition<64>(block);
    EXPECT(cg::reduce(pair_of_warps, t, cg::plus<int>()), t < 64 ? 2016 : 6112);
    EXPECT(pair_of_warps.shfl(t, 40), t / 64 * 64 + 40);
#endif
}

__global__ void grids(Note *notes, int *scratch) {
    Page page(notes);
    cg::grid_group grid = cg::this_grid();
    int rank = grid.thread_rank(), size = grid.size();
    EXPECT(rank + 1000 * size, rank_in_grid() + 160000);
    scratch[rank] = rank;
    for (int round = 0; round < 5; round++) {
        grid.sync();
        int far = scratch[(rank + 50) % size];
        grid.sync();
        scratch[rank] = far;
    }
    EXPECT(scratch[rank], (rank + 250) % size);
}

__global__ void integers(Note *notes, int *) {
    Page page(notes);
    unsigned a = noise(1) >> noise(4) % 32, b = noise(2), c = noise(3);
    unsigned long long wide = (unsigned long long)a << 32 | b;
    EXPECT(__clz(hidden(0)) + 100 * __clzll(hidden(0)) + __ffs(hidden(0)), 6432);
    EXPECT(__brev(hidden(0x12345678)), 0x1e6a2c48);
    EXPECT(__byte_perm(hidden(0x33221100), 0x77665544, 0x7142), 0x77114422);
    EXPECT(__funnelshift_l(b, a, 8), a << 8 | b >> 24);
    EXPECT(__umulhi(a, b), (unsigned long long)a * b >> 32);
    EXPECT(__mul24(hidden(0x1ffffff), 5), -5);
    EXPECT(__vaddus4(hidden(0xf0017f80), 0x20010180), 0xff0280ff);
    EXPECT(min(hidden(-1), 1u), 1);
    NOTE(__popc(a) + 100 * __popcll(wide) + 10000 * __clz(a) + 1000000 * __ffsll(wide << 7));
    NOTE(__brevll(wide));
    NOTE(__fns(b, c % 32, (int)(a % 9) - 4));
    NOTE(__byte_perm(a, b, c & 0x7777));
    NOTE(__funnelshift_lc(a, b, c % 40) ^ __funnelshift_r(a, b, c));
    NOTE(__funnelshift_rc(a, b, c % 40));
    NOTE(__mulhi(b, c) ^ __mul24(b, c) ^ __umul24(a, c));
    NOTE(__mul64hi(wide, -(long long)c) ^ __umul64hi(wide, wide));
    NOTE(__hadd((int)b, (int)c) ^ __rhadd(a, c));
    NOTE(__uhadd(b, c) ^ __urhadd(a, c));
    NOTE(__sad(b, c, a) ^ __usad(a, b, c));
    NOTE(__dp4a((int)a, (int)b, (int)c) ^ __dp4a(a, c, b));
    NOTE(__vadd2(b, c) ^ __vsub4(a, c) ^ __vavgu4(b, c));
    NOTE(__vaddss2(b, c) ^ __vsubss4(b, c) ^ __vsubus2(a, c));
    NOTE(__vabsdiffs4(b, c) ^ __vabsdiffu2(b, c) ^ __vmins2(b, c) ^ __vmaxu4(a, c));
    NOTE(__vcmpgts4(b, c) ^ __vcmpltu2(b, c) ^ __vcmpeq4(a, 0));
}

__global__ void conversions(Note *notes, int *) {
    Page page(notes);
    EXPECT(__float2int_rz(hidden(3e9f)), INT_MAX);
    EXPECT(__float2int_rn(hidden(-INFINITY)), INT_MIN);
    EXPECT(__float2uint_rd(hidden(-0.5f)), 0);
    EXPECT(__float2ull_ru(hidden(1e30f)), -1);
    EXPECT(__double2ll_rz(hidden(1e19)), LLONG_MAX);
    EXPECT(__float2int_rn(hidden(2.5f)) + 10 * __float2int_rn(hidden(3.5f)), 42);
    EXPECT(__float2int_rn(hidden(NAN)), 0);
    NOTE(__float2uint_rz(hidden(NAN)));
    NOTE(__float2ll_rz(hidden(NAN)));
    NOTE(__float2ull_rz(hidden(NAN)));
    NOTE(__double2int_rz(hidden(NAN)));
    NOTE(__double2uint_rz(hidden(NAN)));
    NOTE(__double2ll_rz(hidden(NAN)));
    EXPECT(__int2float_ru(hidden(16777217)), 16777218);
    EXPECT(__int2float_rz(hidden(-16777219)), -16777218);
    EXPECT(__float_as_int(__fadd_ru(hidden(1.0f), 1e-20f)), 0x3f800001);
    EXPECT(__float_as_int(__fsub_rd(hidden(1.0f), 1e-20f)), 0x3f7fffff);
    EXPECT(__saturatef(hidden(NAN)) + __saturatef(hidden(7.0f)), 1);

    float x = ldexpf(real_noise(1), noise(2) % 40), y = real_noise(3);
    NOTE(__float2int_rn(x) ^ __float2uint_ru(x));
    NOTE(__float2ll_rd(x) + __double2int_ru(x * 1.5));
    NOTE(__float_as_int(__uint2float_rd(noise(4))));
    NOTE(__float_as_int(__ll2float_ru((long long)noise(4) * (int)noise(5))));
    NOTE(__float_as_int(__double2float_rz(__dmul_rn(x, 1.1))));
    NOTE(__float_as_int(__fmul_rd(x, y)) ^ __float_as_int(__fdiv_ru(y, 3)));
    NOTE(__float_as_int(__fmaf_rz(x, y, y)) ^ __float_as_int(__fsqrt_rd(fabsf(x))));
    NOTE(__double_as_longlong(__ddiv_rd(x, 7)) ^ __double_as_longlong(__dsqrt_ru(fabsf(y))));
    EXPECT(__hiloint2double(__double2hiint(x), __double2loint(x)) == x, 1);
}

template <typename T>
__device__ void note_math(Page &page, double tolerance) {
    T x = real_noise(1) * 0.99f, wide = 8 * real_noise(2), sine, cosine;
    sincospi(wide, &sine, &cosine);
    EXPECT(sizeof(sqrt(x)) + sizeof(fma(x, x, x)) + sizeof(abs(x)), 3 * sizeof x);
    EXPECT_REAL(sine, sin(M_PI * wide), 10 * tolerance);
    EXPECT_REAL(cosine, cos(M_PI * wide), 10 * tolerance);
    EXPECT_REAL(erf(erfinv(x)), x, tolerance);
    EXPECT_REAL(erfc(erfcinv(x + 1)), x + 1, tolerance);
    EXPECT_REAL(normcdf(normcdfinv(x / 2 + T(0.5))), x / 2 + T(0.5), tolerance);
    EXPECT_REAL(rsqrt(x + 2) * rsqrt(x + 2) * (x + 2), 1, tolerance);
    EXPECT_REAL(max(x, (T)hidden(NAN)), x, tolerance);
    NOTE_REAL(exp(wide) + exp2(x) + exp10(x) + expm1(x), tolerance);
    NOTE_REAL(log(x + 1) + log2(x + 2) + log1p(x) + log10(x + 3), tolerance);
    NOTE_REAL(sin(wide) + tan(x) + asin(x) + atan2(x, wide) + tanh(wide), tolerance);
    NOTE_REAL(pow(x + 2, wide) + cbrt(wide) + rcbrt(x + 2) + hypot(x, wide), tolerance);
    NOTE_REAL(tgamma(x + 3) + lgamma(x + 5) + erfcx(fabs(wide) * 3), tolerance);
    NOTE_REAL(fmod(wide, x + 2) + remainder(wide, T(3)) + round(wide) + rint(wide), tolerance);
}

__global__ void mathematics(Note *notes, int *) {
    Page page(notes);
    note_math<float>(page, 1e-5);
    note_math<double>(page, 1e-13);
    float x = real_noise(1);
    NOTE_REAL(__expf(x) + __logf(x + 2) + __sinf(x) + __powf(x + 2, x) + __fdividef(x, 3), 1e-5);
    NOTE_REAL(norm3df(x, 1, 2) + rhypotf(x, 2) + __frsqrt_rn(x + 2), 1e-5);
}

__global__ void halves(Note *notes, int *) {
    Page page(notes);
    EXPECT(__half_as_ushort(__float2half(hidden(65519.0f))), 0x7bff);
    EXPECT(__half_as_ushort(__float2half(hidden(65520.0f))), 0x7c00);
    EXPECT(__half_as_ushort(__float2half_rz(hidden(-1e9f))), 0xfbff);
    EXPECT(__half_as_ushort(__float2half(hidden(0x1p-25f))), 0);
    EXPECT(__half_as_ushort(__float2half_ru(hidden(1e-30f))), 1);
    EXPECT(__half_as_ushort(__float2half(hidden(2049.0f))), 0x6800);
    EXPECT(__half_as_ushort(__float2half(hidden(NAN))), 0x7fff);
    EXPECT(__half2short_rz(__float2half(hidden(60000.0f))), SHRT_MAX);
    EXPECT(__bfloat16_as_ushort(__float2bfloat16(hidden(259.0f))), 0x4382);

    // Between them, the threads take every value there is.
    int changed = 0;
    for (unsigned bits = rank_in_grid(); bits < 65536; bits += 512) {
        float small = __half2float(__ushort_as_half(bits));
        float brain = __bfloat162float(__ushort_as_bfloat16(bits));
        changed += small == small && __half_as_ushort(__float2half(small)) != bits;
        changed += brain == brain && __float_as_uint(brain) != bits << 16;
        changed += brain == brain && __bfloat16_as_ushort(__float2bfloat16(brain)) != bits;
    }
    EXPECT(changed, 0);

    float x = ldexpf(real_noise(1), (int)(noise(2) % 44) - 26);
    __half a = __float2half(9 * real_noise(3)), b = __float2half(real_noise(4) + 2);
    __nv_bfloat16 c = __float2bfloat16(x), d = __float2bfloat16(real_noise(5));
    NOTE(__half_as_ushort(__float2half_rn(x)) + 65536ll * __half_as_ushort(__float2half_rd(x)));
    NOTE(__bfloat16_as_ushort(c) + 65536ll * __bfloat16_as_ushort(__float2bfloat16_ru(x)));
    NOTE(__half_as_ushort(a + b) + 65536ll * __half_as_ushort(__hmul(a, b)));
    NOTE(__half_as_ushort(__hfma(a, b, a)) + 65536ll * __half_as_ushort(__hsub_sat(b, a)));
    NOTE(__bfloat16_as_ushort(__hfma(c, d, d)) + 65536ll * __bfloat16_as_ushort(c * d));
    NOTE(__half2int_rn(a) + 100 * (a < b) + 1000 * __half_as_ushort(__hmax(-a, b)));
    NOTE(__half_as_ushort(__int2half_rz(noise(6) % 70000)));
    NOTE_REAL(__half2float(a / b), 2e-3);
    NOTE_REAL(__half2float(hsqrt(b)) + __half2float(hexp(b)), 2e-3);

    __half2 pair = __hfma2(__halves2half2(a, b), __float2half2_rn(2), __floats2half2_rn(0, -1));
    EXPECT_REAL(__low2float(pair), 2 * (float)a, 1e-7);
    NOTE(__half_as_ushort(__high2half(__shfl_xor_sync(ALL, pair, 1))));
    __shared__ __half total;
    if (threadIdx.x == 0)
        total = __float2half(0);
    __syncthreads();
    atomicAdd(&total, __float2half(0.5f));
    __syncthreads();
    EXPECT_REAL(__half2float(total), 64, 1e-7);
}
