/* Makes libclang, parsing plain C++, see a source as nvcc's pass for the device does. */
${macros}#define __NVCC__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_DEVICE_ATOMIC_BUILTINS__ 1
#define CUDA_DOUBLE_MATH_FUNCTIONS 1
#define __NV_NO_HOST_COMPILER_CHECK 1

#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#include <crt/host_defines.h>
#undef __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
${annotations}#undef __noinline__
#include <cuda_runtime.h>
#undef __noinline__
#define __noinline__

/* System headers must see Clang. The user's files have these in place of GCC's names. */
#define __KNUC__ _GLIBCXX_RELEASE
#define __KNUG__ _GLIBCXX_RELEASE
