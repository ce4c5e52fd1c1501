/* What kernels take from the driver's header. */
#pragma once
#include <stdint.h>
#define CUDA_VERSION CUDART_VERSION
typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
typedef unsigned long long CUdeviceptr, CUtexObject, CUsurfObject;
typedef struct alignas(64) CUtensorMap_st { cuuint64_t opaque[16]; } CUtensorMap;
