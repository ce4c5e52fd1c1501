/* Precedes every kernel. */
#pragma once
namespace std {}
/* nvcc and its host compiler define these, and NVRTC does not. */
#ifndef __NVCC__
#define __NVCC__ 1
#endif
#ifndef __BYTE_ORDER__
#include <kl_platform.h>
#endif
/* For baked values. In an #if, (__kl_int8)+5 is (0)+5. */
typedef char __kl_char;
typedef signed char __kl_int8;
typedef unsigned char __kl_uint8;
typedef short __kl_int16;
typedef unsigned short __kl_uint16;
#if defined(__KLGEN__) || __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
#define __kl_float_bits(bits) __builtin_bit_cast(float, bits)
#define __kl_double_bits(bits) __builtin_bit_cast(double, bits)
#define __KL_SPECIAL __device__ static constexpr
#else
#define __kl_float_bits(bits) __uint_as_float(bits)
#define __kl_double_bits(bits) __longlong_as_double((long long)(bits))
#define __KL_SPECIAL __device__ static
#endif
#ifdef __CUDACC_RTC__
#include <kl_overloads.h>
#endif
