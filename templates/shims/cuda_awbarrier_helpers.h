/* If it saw NVRTC, the toolkit's own would make uint64_t long long. Another spelling reaches it. */
#pragma once
#include <stdint.h>
#pragma push_macro("__CUDACC_RTC__")
#undef __CUDACC_RTC__
#include <./cuda_awbarrier_helpers.h>
#pragma pop_macro("__CUDACC_RTC__")
