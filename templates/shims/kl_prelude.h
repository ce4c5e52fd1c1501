/* Precedes every kernel. */
#pragma once
namespace std {}
/* nvcc defines these and NVRTC does not. */
#ifndef __linux__
#define __linux__ 1
#define __unix__ 1
#endif
#if defined(__KLGEN__) || __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
#define __kl_float_bits(bits) __builtin_bit_cast(float, bits)
#define __kl_double_bits(bits) __builtin_bit_cast(double, bits)
#define __KL_SPECIAL __device__ static constexpr
#else
#define __kl_float_bits(bits) __uint_as_float(bits)
#define __kl_double_bits(bits) __longlong_as_double((long long)(bits))
#define __KL_SPECIAL __device__ static
#endif
