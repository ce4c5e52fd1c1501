#include <theirs.h>

__global__ void flags() {
    constexpr int pair[] = {PAIR};
    static_assert(FIELDS == 5 && THEIRS == 3 && pair[1] == 2 && GREATER && A + B == 3, "");
    static_assert(__cplusplus > 201703 && OLD_STYLE && LATE, "");
#if defined(CHECKS) || defined(NEVER) || !defined(NDEBUG)
#error these are for another configuration
#endif
#ifdef FOR_CUDA
    static_assert(FOR_CUDA, "");
#endif
}
