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

${annotations}#define __noinline__

${macros}#define __CUDACC_RTC__ 1
#define CUDART_VERSION ${version}
#undef __clang__
#undef __GNUC__

extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
extern const int warpSize;
