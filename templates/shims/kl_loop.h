/* The kernel around the body of a KL_PARALLEL_FOR. */
#pragma once
#include <assert.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define KL_LOOP_HEAD(...) \
    extern "C" __global__ void kl_parallel_for(long long kl_begin, long long kl_count, __VA_ARGS__)
/* One item a thread is the fastest. Only a range past the largest grid needs the loop. */
#define KL_LOOP_BEGIN(index) \
    { \
        long long kl_item = (long long)blockIdx.x * blockDim.x + threadIdx.x; \
        while (kl_item < kl_count) { \
            const int64_t index = kl_begin + kl_item; \
            do {
#define KL_LOOP_END \
            } while (0); \
            if (!KL_LOOP_STRIDES) \
                break; \
            kl_item += (long long)gridDim.x * blockDim.x; \
        } \
    }

/* The body arrives with the host's macros expanded. */
#define __builtin_inff() INFINITY
#define __builtin_huge_val() HUGE_VAL
#define __builtin_huge_valf() INFINITY
#define __builtin_nanf(payload) NAN
#define __builtin_isnan(x) isnan(x)
#define __builtin_isfinite(x) isfinite(x)
#define __builtin_isinf_sign(x) isinf(x)
#define __builtin_signbit(x) signbit(x)

#ifdef KL_LOOP_IN_C
#define _Bool bool
#define restrict __restrict__
/* In C these take doubles; C++ would choose the float overload for a float. */
#define acos(x) acos((double)(x))
#define acosh(x) acosh((double)(x))
#define asin(x) asin((double)(x))
#define asinh(x) asinh((double)(x))
#define atan(x) atan((double)(x))
#define atanh(x) atanh((double)(x))
#define cbrt(x) cbrt((double)(x))
#define ceil(x) ceil((double)(x))
#define cos(x) cos((double)(x))
#define cosh(x) cosh((double)(x))
#define erf(x) erf((double)(x))
#define erfc(x) erfc((double)(x))
#define exp(x) exp((double)(x))
#define exp2(x) exp2((double)(x))
#define expm1(x) expm1((double)(x))
#define fabs(x) fabs((double)(x))
#define floor(x) floor((double)(x))
#define lgamma(x) lgamma((double)(x))
#define log(x) log((double)(x))
#define log10(x) log10((double)(x))
#define log1p(x) log1p((double)(x))
#define log2(x) log2((double)(x))
#define nearbyint(x) nearbyint((double)(x))
#define rint(x) rint((double)(x))
#define round(x) round((double)(x))
#define sin(x) sin((double)(x))
#define sinh(x) sinh((double)(x))
#define sqrt(x) sqrt((double)(x))
#define tan(x) tan((double)(x))
#define tanh(x) tanh((double)(x))
#define tgamma(x) tgamma((double)(x))
#define trunc(x) trunc((double)(x))
#define atan2(x, y) atan2((double)(x), (double)(y))
#define copysign(x, y) copysign((double)(x), (double)(y))
#define fdim(x, y) fdim((double)(x), (double)(y))
#define fmax(x, y) fmax((double)(x), (double)(y))
#define fmin(x, y) fmin((double)(x), (double)(y))
#define fmod(x, y) fmod((double)(x), (double)(y))
#define hypot(x, y) hypot((double)(x), (double)(y))
#define nextafter(x, y) nextafter((double)(x), (double)(y))
#define pow(x, y) pow((double)(x), (double)(y))
#define remainder(x, y) remainder((double)(x), (double)(y))
#define fma(x, y, z) fma((double)(x), (double)(y), (double)(z))
#endif
