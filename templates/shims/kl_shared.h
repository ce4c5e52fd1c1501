/* klgen makes code use each mutable device variable through one of these. It starts out pointing to
 * the binary's own storage, and libkl aims it at the owner's. */
#pragma once
template <class __T> struct __kl_shared {
    __T *volatile __address;
    unsigned long long __size, __key;

    __host__ __device__ __forceinline__ __T &get() const {
        __T *__at = __address;
#if defined(__CUDA_ARCH__) && !defined(__KLGEN_HOST__)
        __builtin_assume(__isGlobal((const void *)__at));
#endif
        return *__at;
    }
};

/* Tells apart the statics of a template's instances, by the instance's name. */
__host__ __device__ constexpr unsigned long long __kl_key(const char *__name, unsigned long __size) {
    return __size == 1 ? (unsigned char)*__name
                       : (__kl_key(__name, __size / 2) * 0x9e3779b97f4a7c15ull + __size) *
                                 0xbf58476d1ce4e5b9ull % 0xffffffffffffffc5ull +
                             __kl_key(__name + __size / 2, __size - __size / 2);
}

/* A host compiler that sees no write would put the pointer in read-only memory. */
#ifdef __KLGEN_HOST__
#define __KL_WRITABLE __attribute__((used))
#else
#define __KL_WRITABLE __constant__
#endif

#define __KL_SHARE(__name, __key) \
    __KL_WRITABLE __kl_shared<decltype(__name)> __kl_at_##__name = { \
        __builtin_addressof(__name), sizeof(__name), __key};

/* A managed variable's address is no constant. Only getters read these from the host. */
#undef __managed__
#define __managed__ __device__
