/* Shuffles, votes and the other exchanges within a warp. */
#pragma once

namespace __kl {
template <class To, class From> To bits_as(From from) {
    static_assert(sizeof(To) == sizeof(From), "");
    To to;
    __builtin_memcpy((void *)&to, &from, sizeof to);
    return to;
}

/* What every lane in the mask brought. */
template <class T> struct exchange {
    static_assert(sizeof(T) <= 8, "a warp exchanges at most 8 bytes");
    unsigned lanes;
    const unsigned long long *values;

    exchange(unsigned mask, T value, const char *name, caller at) {
        unsigned long long bits = 0;
        __builtin_memcpy(&bits, &value, sizeof value);
        kli_wait done = wait(KLI_WAIT_WARP, mask, bits, name, at);
        lanes = done.result;
        values = done.values;
    }
    bool has(unsigned lane) const { return lanes >> lane & 1; }
    T operator[](unsigned lane) const {
        unsigned long long bits = has(lane) ? values[lane] : 0;
        T value;
        __builtin_memcpy((void *)&value, &bits, sizeof value);
        return value;
    }
    unsigned equal_to(unsigned long long bits) const {
        unsigned found = 0;
        for (unsigned lane = 0; lane < warpSize; lane++)
            found |= unsigned(has(lane) && values[lane] == bits) << lane;
        return found;
    }
};

/* A lane keeps its own value if `source` is outside what its part of the warp may read. */
template <class T> T shuffle(unsigned mask, T value, int source, bool may_look_back, int width,
                             const char *name, caller at) {
    if (width < 1 || width > warpSize || (width & (width - 1)))
        fail("the width of a shuffle must be a power of two, up to 32", at);
    int first = lane() & -width;
    exchange<T> all(mask, value, name, at);
    return source < (may_look_back ? 0 : first) || source >= first + width ? value : all[source];
}

template <class T, class Combine> T reduce_warp(unsigned mask, T value, Combine combine,
                                                const char *name, caller at) {
    exchange<T> all(mask, value, name, at);
    for (unsigned other = 0, own = lane(); other < warpSize; other++)
        if (other != own && all.has(other))
            value = combine(value, all[other]);
    return value;
}
} // namespace __kl

/* libkl gives the call's position. */
inline unsigned __activemask(unsigned position = 0) { return __kl::converge(position); }

inline void __syncwarp(unsigned mask = ~0u, __KL_CALLER) {
    __kl::wait(KLI_WAIT_WARP, mask, 0, "__syncwarp", __at);
}
inline unsigned __ballot_sync(unsigned mask, int predicate, __KL_CALLER) {
    return __kl::exchange<bool>(mask, predicate, "__ballot_sync", __at).equal_to(1);
}
inline int __any_sync(unsigned mask, int predicate, __KL_CALLER) {
    return !!__kl::exchange<bool>(mask, predicate, "__any_sync", __at).equal_to(1);
}
inline int __all_sync(unsigned mask, int predicate, __KL_CALLER) {
    return !__kl::exchange<bool>(mask, predicate, "__all_sync", __at).equal_to(0);
}
inline int __uni_sync(unsigned mask, int predicate, __KL_CALLER) {
    return !__kl::exchange<bool>(mask, predicate, "__uni_sync", __at).equal_to(!predicate);
}

namespace __kl {
/* The type that overloading would pick: small integers are promoted. */
int moved(int);
unsigned moved(unsigned);
long moved(long);
unsigned long moved(unsigned long);
long long moved(long long);
unsigned long long moved(unsigned long long);
float moved(float);
double moved(double);
} // namespace __kl

#define __KL_SHUFFLES(head, Given, T) \
    head T __shfl_sync(unsigned __mask, Given __value, int __lane, int __width = 32, __KL_CALLER) { \
        return __kl::shuffle<T>(__mask, __value, (__kl::lane() & -__width) | (__lane & (__width - 1)), \
                                false, __width, "__shfl_sync", __at); \
    } \
    head T __shfl_up_sync(unsigned __mask, Given __value, unsigned __by, int __width = 32, __KL_CALLER) { \
        return __kl::shuffle<T>(__mask, __value, __kl::lane() - (__by & 31), false, __width, \
                                "__shfl_up_sync", __at); \
    } \
    head T __shfl_down_sync(unsigned __mask, Given __value, unsigned __by, int __width = 32, __KL_CALLER) { \
        return __kl::shuffle<T>(__mask, __value, __kl::lane() + (__by & 31), false, __width, \
                                "__shfl_down_sync", __at); \
    } \
    head T __shfl_xor_sync(unsigned __mask, Given __value, int __flip, int __width = 32, __KL_CALLER) { \
        return __kl::shuffle<T>(__mask, __value, __kl::lane() ^ (__flip & 31), true, __width, \
                                "__shfl_xor_sync", __at); \
    }
#define __KL_ANY_NUMBER template <class Given, class T = decltype(__kl::moved(*(Given *)0))>
__KL_SHUFFLES(__KL_ANY_NUMBER, Given, T)

__KL_ANY_NUMBER unsigned __match_any_sync(unsigned mask, Given value, __KL_CALLER) {
    __kl::exchange<T> all(mask, value, "__match_any_sync", __at);
    return all.equal_to(all.values[__kl::lane()]);
}
__KL_ANY_NUMBER unsigned __match_all_sync(unsigned mask, Given value, int *agree, __KL_CALLER) {
    __kl::exchange<T> all(mask, value, "__match_all_sync", __at);
    *agree = all.equal_to(all.values[__kl::lane()]) == all.lanes;
    return *agree ? all.lanes : 0;
}

#define __KL_REDUCTION(name, result) \
    __KL_ANY_NUMBER T name(unsigned mask, Given value, __KL_CALLER) { \
        static_assert(sizeof(T) == 4 && T(0.5) == 0, #name " takes an int or an unsigned"); \
        return __kl::reduce_warp<T>(mask, value, [](T a, T b) { return T(result); }, #name, __at); \
    }
__KL_REDUCTION(__reduce_add_sync, unsigned(a) + unsigned(b))
__KL_REDUCTION(__reduce_min_sync, a < b ? a : b)
__KL_REDUCTION(__reduce_max_sync, a > b ? a : b)
__KL_REDUCTION(__reduce_and_sync, a & b)
__KL_REDUCTION(__reduce_or_sync, a | b)
__KL_REDUCTION(__reduce_xor_sync, a ^ b)
