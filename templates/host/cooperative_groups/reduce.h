/* Reductions and scans over a tile or a coalesced group. */
#pragma once
#include <cooperative_groups.h>

namespace cooperative_groups {

#define __KL_COMBINER(__name, __result) \
    template <class _Value> struct __name { \
        _Value operator()(_Value __a, _Value __b) const { return __result; } \
    };
__KL_COMBINER(plus, __a + __b)
__KL_COMBINER(less, __b < __a ? __b : __a)
__KL_COMBINER(greater, __a < __b ? __b : __a)
__KL_COMBINER(bit_and, __a & __b)
__KL_COMBINER(bit_or, __a | __b)
__KL_COMBINER(bit_xor, __a ^ __b)

/* Of the first `count` threads' values. */
template <class _Value, class _Combine>
_Value __fold(const __collective &__group, _Value __value, _Combine __combine, unsigned __count,
              __kl::caller __at) {
    return __group.__share(__value, "a group's reduction or scan", __at, [&](auto __of) {
        _Value __total = __count ? __of(0) : _Value();
        for (unsigned __i = 1; __i < __count; __i++)
            __total = __combine(__total, __of(__i));
        return __total;
    });
}

template <class _Value, class _Combine>
_Value reduce(const __collective &__group, _Value __value, _Combine __combine, __KL_CALLER) {
    return __fold(__group, __value, __combine, __group.size(), __at);
}
template <class _Value, class _Combine = plus<_Value>>
_Value inclusive_scan(const __collective &__group, _Value __value, _Combine __combine = {}, __KL_CALLER) {
    return __fold(__group, __value, __combine, __group.thread_rank() + 1, __at);
}
template <class _Value, class _Combine = plus<_Value>>
_Value exclusive_scan(const __collective &__group, _Value __value, _Combine __combine = {}, __KL_CALLER) {
    return __fold(__group, __value, __combine, __group.thread_rank(), __at);
}

} // namespace cooperative_groups
