/* Precedes every kernel on the host: what NVRTC knows without an #include. It reads no header
 * of the C library, which keeps a compile short and the types as NVRTC spells them. */
#pragma once
#define __KLGEN_HOST__ 1
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_RTC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 8
#define __CUDACC_VER_BUILD__ 0
#define CUDART_VERSION 12080
#define __CUDA_ARCH_LIST__ __CUDA_ARCH__

/* libkl rewrites __shared__, __launch_bounds__ and asm itself. */
#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __forceinline__
#define __noinline__
#define __inline_hint__
/* Clang would keep what such a pointer points to in a register across a barrier. */
#define __restrict__
#define __restrict
#define __maxnreg__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __builtin_assume(condition) ((void)0)
#define __assume(condition) ((void)0)
/* Only an optimising GCC drops the functions that are never called. Else the error is the linker's. */
#define __KL_ERROR(what) __attribute__((error(what " not supported on the host")))
#define __KL_MISSING(symbol) __asm__(symbol) __attribute__((visibility("hidden")))
#ifdef __clang__
#define __KL_REFUSED(what) __KL_MISSING(what " not supported on the host")
#elif defined(__OPTIMIZE__)
#define __KL_REFUSED(what) __KL_ERROR(what)
#else
#define __KL_REFUSED(what) __KL_MISSING("\"" what " not supported on the host\"")
#endif
#ifdef __clang__
#define __cluster_dims__(...) __attribute__((unavailable("clusters are not supported on the host")))
#else
/* The error comes from the call of the kernel, which must not be optimised away. */
#define __cluster_dims__(...) __KL_ERROR("clusters are") __attribute__((noipa))
#endif
#define __block_size__(...) __cluster_dims__()

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef long clock_t;
#define NULL __null

extern "C" {
int printf(const char *, ...);
void *malloc(size_t) noexcept;
void free(void *) noexcept;
void *memcpy(void *, const void *, size_t) noexcept;
void *memset(void *, int, size_t) noexcept;
}

/* NVRTC has these built in: std::initializer_list, std::move and std::forward. */
#include <initializer_list>
#include <bits/move.h>

#include <kl_contract.h>
#include <kl/vectors.h>
#include <kl/threads.h>
#include <kl/entry.h>
#include <kl/warps.h>
#include <kl/math.h>
#include <kl/intrinsics.h>
#include <kl/atomics.h>
#include <kl/refused.h>
