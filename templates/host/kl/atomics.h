/* Atomics, and loads and stores with cache hints. */
#pragma once

namespace __kl {
template <class T> struct same { using type = T; };
template <class T> using given = typename same<T>::type;

template <size_t size> struct word;
template <> struct word<2> { using type = unsigned short; };
template <> struct word<4> { using type = unsigned; };
template <> struct word<8> { using type = unsigned long long; };

/* Returns the old value. */
template <class T, class Change> T update(T *address, Change change) {
    using Bits = typename word<sizeof(T)>::type;
    Bits before = __atomic_load_n((Bits *)address, __ATOMIC_SEQ_CST), after;
    do
        after = bits_as<Bits>(T(change(bits_as<T>(before))));
    while (after != before && !__atomic_compare_exchange_n((Bits *)address, &before, after, true,
                                                           __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
    if (after == before)
        poll();
    return bits_as<T>(before);
}

template <class T> T wrapping_add(T a, T b) { return a + b; }
inline int wrapping_add(int a, int b) { return unsigned(a) + unsigned(b); }
} // namespace __kl

/* These are overloads as in CUDA, so that a source can add its own for other types. */
#define __KL_ATOMIC_IN(name, T, result) \
    inline T name(T *__address, T __value) { \
        return __kl::update(__address, [=](T __old) { return result; }); \
    }
#define __KL_SCOPES(name, T) \
    inline T name##_block(T *__address, T __value) { return name(__address, __value); } \
    inline T name##_system(T *__address, T __value) { return name(__address, __value); }
#define __KL_ATOMIC(name, T, result) __KL_ATOMIC_IN(name, T, result) __KL_SCOPES(name, T)
#define __KL_SWAP(name, T) \
    inline T name(T *address, T expected, T value) { \
        return __kl::update(address, [=](T old) { return old == expected ? value : old; }); \
    }
#define __KL_ATOMIC_ORDER(T) \
    __KL_ATOMIC(atomicMin, T, __value < __old ? __value : __old) \
    __KL_ATOMIC(atomicMax, T, __value > __old ? __value : __old) \
    __KL_ATOMIC(atomicAnd, T, __old & __value) \
    __KL_ATOMIC(atomicOr, T, __old | __value) \
    __KL_ATOMIC(atomicXor, T, __old ^ __value)
#define __KL_ATOMIC_INTEGER(T) \
    __KL_ATOMIC_ORDER(T) \
    __KL_ATOMIC(atomicAdd, T, __kl::wrapping_add(__old, __value)) \
    __KL_ATOMIC(atomicExch, T, __value) \
    __KL_SWAP(atomicCAS, T) __KL_SWAP(atomicCAS_block, T) __KL_SWAP(atomicCAS_system, T)

__KL_ATOMIC_INTEGER(int)
__KL_ATOMIC_INTEGER(unsigned)
__KL_ATOMIC_INTEGER(unsigned long long)
__KL_ATOMIC_ORDER(long long)
__KL_SWAP(atomicCAS, unsigned short)
__KL_ATOMIC(atomicSub, int, unsigned(__old) - unsigned(__value))
__KL_ATOMIC(atomicSub, unsigned, __old - __value)
__KL_ATOMIC(atomicInc, unsigned, __old >= __value ? 0 : __old + 1)
__KL_ATOMIC(atomicDec, unsigned, __old == 0 || __old > __value ? __value : __old - 1)
__KL_ATOMIC(atomicAdd, float, __old + __value)
__KL_ATOMIC(atomicAdd, double, __old + __value)
__KL_ATOMIC(atomicExch, float, __value)

template <class T> T __ldg(const T *address) { return *address; }
template <class T> T __ldca(const T *address) { return *address; }
template <class T> T __ldcs(const T *address) { return *address; }
template <class T> T __ldlu(const T *address) { return *address; }
/* These two pass the first cache by, so a thread can spin on them. */
template <class T> T __ldcg(const T *address) { return __threadfence_block(), *address; }
template <class T> T __ldcv(const T *address) { return __ldcg(address); }
template <class T> void __stwb(T *address, __kl::given<T> value) { *address = value; }
template <class T> void __stcg(T *address, __kl::given<T> value) { *address = value; }
template <class T> void __stcs(T *address, __kl::given<T> value) { *address = value; }
template <class T> void __stwt(T *address, __kl::given<T> value) { *address = value; }
