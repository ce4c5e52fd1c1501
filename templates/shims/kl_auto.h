/* Runs a kernel's body for its automatic tunables. klgen has made the body a lambda, whose
 * parameters hide threadIdx and its kin, and libkl has defined the macros and writes __kl_run. */
#pragma once
#define __KL_INLINE __device__ __forceinline__
#ifdef __KL_BUILT_INS
#define __KL_INDICES uint3, uint3, dim3, dim3
#else
#define __KL_INDICES const uint3 threadIdx, const uint3 blockIdx, const dim3 blockDim, const dim3 gridDim
#endif

/* The launch as it was written. */
struct __kl_shape {
    unsigned __grid[3], __threads[3];
#ifdef __KL_SURVEY
    uint3 __thread_index, __block_index;
#endif
};

template <int __Offset, class __Whole, class __Part>
__KL_INLINE void __kl_put(__Whole &__whole, __Part __part) {
    typedef __Part __attribute__((may_alias)) __Any;
    *(__Any *)((char *)&__whole + __Offset) = __part;
}

/* Each logical thread gets a copy of the arguments, which must be the same as the first. */
template <class... __Args> struct __kl_copies { static const bool __are_plain = true; };
template <class __First, class... __Rest> struct __kl_copies<__First, __Rest...> {
    static const bool __are_plain =
        __is_trivially_copyable(__First) && __kl_copies<__Rest...>::__are_plain;
};

template <class __Body, class... __Args>
__KL_INLINE void __kl_threads(__Body __body, __kl_shape __s, __Args... __args) {
    const dim3 __size(__s.__threads[0], __s.__threads[1], __s.__threads[2]);
    const dim3 __grid(__s.__grid[0], __s.__grid[1], __s.__grid[2]);
#if defined(__KL_SURVEY)
    __body(__s.__thread_index, __s.__block_index, __size, __grid, __args...);
#elif defined(__KL_ITEMS)
    /* On each axis of the whole launch, as this thread's block sees them. */
    const unsigned __own[3] = {blockIdx.x * __KL_ITEMS * __KL_BLOCK_X + threadIdx.x,
                               blockIdx.y * __KL_BLOCK_Y + threadIdx.y,
                               blockIdx.z * __KL_BLOCK_Z + threadIdx.z};
#pragma unroll
    for (unsigned __item = 0; __item < __KL_ITEMS; __item++) {
        const unsigned __at[3] = {__own[0] + __item * __KL_BLOCK_X, __own[1], __own[2]};
        const unsigned __x = __at[__KL_X_FROM], __y = __at[__KL_Y_FROM], __z = __at[__KL_Z_FROM];
        if (__x < __grid.x * __size.x && __y < __grid.y * __size.y && __z < __grid.z * __size.z)
            __body(uint3{__x % __size.x, __y % __size.y, __z % __size.z},
                   uint3{__x / __size.x, __y / __size.y, __z / __size.z}, __size, __grid,
                   __args...);
    }
#else
    const uint3 __index = threadIdx, __own = blockIdx;
    __builtin_assume(__index.x < __size.x);
    __builtin_assume(__index.y < __size.y);
    __builtin_assume(__index.z < __size.z);
    __builtin_assume(__own.x < __grid.x);
    __builtin_assume(__own.y < __grid.y);
    __builtin_assume(__own.z < __grid.z);
    __body(__index, __own, __size, __grid, __args...);
#endif
}
