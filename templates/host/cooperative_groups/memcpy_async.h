/* Each thread copies its share at once, so waiting is meeting the others. */
#pragma once
#include <cooperative_groups.h>

namespace cooperative_groups {

template <class _Group, class _Item>
void memcpy_async(const _Group &__group, _Item *__to, const _Item *__from, size_t __bytes) {
    size_t __first = __bytes * __group.thread_rank() / __group.size();
    size_t __end = __bytes * (__group.thread_rank() + 1) / __group.size();
    __builtin_memcpy((char *)__to + __first, (const char *)__from + __first, __end - __first);
}
template <class _Group, class _Item>
void memcpy_async(const _Group &__group, _Item *__to, size_t __room, const _Item *__from, size_t __count) {
    memcpy_async(__group, __to, __from, sizeof(_Item) * min(__room, __count));
}

template <class _Group> void wait(const _Group &__group, __KL_CALLER) { __group.sync(__at); }
template <unsigned, class _Group> void wait_prior(const _Group &__group, __KL_CALLER) { __group.sync(__at); }

} // namespace cooperative_groups
