/* All that a conditional can count on under NVRTC, before libkl's prelude. */
${macros}#define __CUDACC_RTC__ 1
#define __CUDACC_RTC_INT128__ 1
#define CUDART_VERSION ${version}
#define NULL 0
#define assert(condition)
${annotations}#define __forceinline__
#define __align__(bytes)
