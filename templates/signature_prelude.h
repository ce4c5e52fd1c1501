/* Makes libclang, parsing plain C++, see a source as NVRTC does. */
#define __KLGEN__ 1
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef long clock_t;
#define NULL __null

/* These must see a host compiler, or the vector types silently lose their alignment. */
#include <driver_types.h>
#include <surface_types.h>
#include <texture_types.h>
#include <vector_functions.h>

#undef __global__
#undef __device__
#undef __constant__
#undef __shared__
#undef __managed__
#undef __host__
#undef __grid_constant__
#undef __launch_bounds__
#undef __cluster_dims__
#undef __maxnreg__
#define __global__ __attribute__((annotate("global")))
#define __device__ __attribute__((annotate("device")))
#define __constant__ __attribute__((annotate("constant")))
#define __shared__ __attribute__((annotate("shared")))
#define __managed__ __attribute__((annotate("managed")))
#define __host__
#define __grid_constant__
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __block_size__(...)
#define __maxnreg__(...)
#define __noinline__

#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_RTC__ 1
#define __CUDA_ARCH__ ${architecture}0
#define __CUDA_ARCH_LIST__ ${architecture}0
#define __CUDACC_VER_MAJOR__ ${major}
#define __CUDACC_VER_MINOR__ ${minor}
#define __CUDACC_VER_BUILD__ 0
#define CUDART_VERSION (${major} * 1000 + ${minor} * 10)
#undef __clang__
#undef __GNUC__

extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
extern const int warpSize;
