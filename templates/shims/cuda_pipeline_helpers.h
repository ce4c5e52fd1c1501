/* Under NVRTC, the toolkit's own would make uint64_t long long. Another spelling reaches it. */
#pragma once
#include <stdint.h>
#define uint64_t __kl_pipeline_uint64_t
#define uintptr_t __kl_pipeline_uintptr_t
#include <./cuda_pipeline_helpers.h>
#undef uint64_t
#undef uintptr_t
