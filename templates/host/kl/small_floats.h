/* __half and __nv_bfloat16, which differ only in their names and in the width of the exponent.
 * Arithmetic is done in doubles and rounded once. */
#pragma once

namespace __kl {
template <int _Exponent> struct small_float {
    static constexpr int __fraction = 15 - _Exponent, __bias = (1 << (_Exponent - 1)) - 1;
    static constexpr unsigned __infinity = ((1 << _Exponent) - 1) << __fraction;

    static double __power(int __of) { return __longlong_as_double((1023ll + __of) << 52); }

    static float __decode(unsigned short __bits) {
        unsigned __size = __bits & 0x7fff, __one = 1 << __fraction;
        int __exponent = __size >> __fraction;
        float __value = __size >= __infinity ? (__size > __infinity ? __builtin_nanf("") : __builtin_inff())
                        : __exponent ? (__one | __size % __one) * __power(__exponent - __bias - __fraction)
                                     : __size * __power(1 - __bias - __fraction);
        return __bits >> 15 ? -__value : __value;
    }

    static unsigned short __encode(double __value, rounding __mode = rn) {
        if (__value != __value)
            return 0x7fff;
        unsigned __sign = __builtin_signbit(__value) ? 0x8000 : 0;
        int __exponent = (__double2hiint(__value) >> 20 & 0x7ff) - 1023;
        if (__exponent > __bias) {
            bool __inwards = __mode == rz || __mode == (__sign ? ru : rd);
            return __sign | (__infinity - (__inwards && !__builtin_isinf(__value)));
        }
        __exponent = __exponent > -__bias ? __exponent : 1 - __bias;
        /* A fraction that rounds up to the next power of two carries into the exponent. */
        unsigned __steps = __builtin_fabs(whole(__value * __power(__fraction - __exponent), __mode));
        return __sign | (((__exponent + __bias - 1) << __fraction) + __steps);
    }
};

/* Of two zeros the negative one is the lesser, and a NaN loses to any number. */
inline float lesser(float __a, float __b) {
    return __a == __b ? (__builtin_signbit(__a) ? __a : __b) : __builtin_fminf(__a, __b);
}
} // namespace __kl

#define __KL_SMALL_FROM(_One, _Type) \
    _One(_Type __value) : __x(__format::__encode(__value)) {} \
    _One &operator=(_Type __value) { return *this = _One(__value); }
#define __KL_SMALL_TO(_Type) \
    operator _Type() const { return __kl::to_integer<_Type>(float(*this), __kl::rz); }

#define __KL_SMALL_TYPES(_One, _Two, _Exponent) \
    struct _One##_raw { unsigned short x; }; \
    struct __align__(4) _Two##_raw { unsigned short x, y; }; \
    struct _One { \
        using __format = __kl::small_float<_Exponent>; \
        unsigned short __x; \
        _One() = default; \
        constexpr _One(_One##_raw __raw) : __x(__raw.x) {} \
        operator _One##_raw() const { return {__x}; } \
        __KL_SMALL_FROM(_One, float) __KL_SMALL_FROM(_One, double) \
        __KL_SMALL_FROM(_One, short) __KL_SMALL_FROM(_One, unsigned short) \
        __KL_SMALL_FROM(_One, int) __KL_SMALL_FROM(_One, unsigned) \
        __KL_SMALL_FROM(_One, long) __KL_SMALL_FROM(_One, unsigned long) \
        __KL_SMALL_FROM(_One, long long) __KL_SMALL_FROM(_One, unsigned long long) \
        template <class _Other, class = typename _Other::__format> \
        explicit _One(_Other __other) : _One(float(__other)) {} \
        operator float() const { return __format::__decode(__x); } \
        operator bool() const { return __x & 0x7fff; } \
        __KL_SMALL_TO(char) __KL_SMALL_TO(signed char) __KL_SMALL_TO(unsigned char) \
        __KL_SMALL_TO(short) __KL_SMALL_TO(unsigned short) __KL_SMALL_TO(int) __KL_SMALL_TO(unsigned) \
        __KL_SMALL_TO(long) __KL_SMALL_TO(unsigned long) \
        __KL_SMALL_TO(long long) __KL_SMALL_TO(unsigned long long) \
    }; \
    struct __align__(4) _Two { \
        _One x, y; \
        _Two() = default; \
        constexpr _Two(_One __low, _One __high) : x(__low), y(__high) {} \
        constexpr _Two(_Two##_raw __raw) : x(_One##_raw{__raw.x}), y(_One##_raw{__raw.y}) {} \
        operator _Two##_raw() const { return {x.__x, y.__x}; } \
    };

/* Each defines a function of one value, and the same function of each half of a pair. */
#define __KL_SMALL_UNARY(_One, _Two, __name, __name2, __result) \
    inline _One __name(_One __p) { double __a = float(__p); return _One(double(__result)); } \
    inline _Two __name2(_Two __p) { return {__name(__p.x), __name(__p.y)}; }
#define __KL_SMALL_BINARY(_One, _Two, __name, __name2, __result) \
    inline _One __name(_One __p, _One __q) { \
        double __a = float(__p), __b = float(__q); \
        return _One(double(__result)); \
    } \
    inline _Two __name2(_Two __p, _Two __q) { return {__name(__p.x, __q.x), __name(__p.y, __q.y)}; }
#define __KL_SMALL_FUSED(_One, _Two, __name, __name2, __result) \
    inline _One __name(_One __p, _One __q, _One __r) { \
        double __a = __kl::sticky_sum(double(float(__p)) * float(__q), float(__r)); \
        return _One(double(__result)); \
    } \
    inline _Two __name2(_Two __p, _Two __q, _Two __r) { \
        return {__name(__p.x, __q.x, __r.x), __name(__p.y, __q.y, __r.y)}; \
    }
#define __KL_SMALL_TEST(_One, _Two, __name, __result) \
    inline bool __h##__name(_One __p, _One __q) { float __a = __p, __b = __q; return __result; } \
    inline _Two __h##__name##2(_Two __p, _Two __q) { \
        return {int(__h##__name(__p.x, __q.x)), int(__h##__name(__p.y, __q.y))}; \
    } \
    inline bool __hb##__name##2(_Two __p, _Two __q) { \
        return __h##__name(__p.x, __q.x) && __h##__name(__p.y, __q.y); \
    }
#define __KL_SMALL_COMPARISON(_One, _Two, __name, __operator, __ordered) \
    __KL_SMALL_TEST(_One, _Two, __name, __ordered) \
    __KL_SMALL_TEST(_One, _Two, __name##u, __a != __a || __b != __b || __a __operator __b) \
    inline bool operator __operator(const _One &__p, const _One &__q) { \
        return float(__p) __operator float(__q); \
    } \
    inline bool operator __operator(const _Two &__p, const _Two &__q) { \
        return __p.x __operator __q.x && __p.y __operator __q.y; \
    }
#define __KL_SMALL_OPERATOR(_Type, __operator, __name) \
    inline _Type operator __operator(const _Type &__p, const _Type &__q) { return __name(__p, __q); } \
    inline _Type &operator __operator##=(_Type &__p, const _Type &__q) { return __p = __name(__p, __q); }
#define __KL_SMALL_ARITHMETIC(_One, _Two, __name, __name2, __operator) \
    __KL_SMALL_BINARY(_One, _Two, __name, __name2, __a __operator __b) \
    __KL_SMALL_BINARY(_One, _Two, __name##_rn, __name2##_rn, __a __operator __b) \
    __KL_SMALL_BINARY(_One, _Two, __name##_sat, __name2##_sat, __kl::saturated(__a __operator __b)) \
    __KL_SMALL_OPERATOR(_One, __operator, __name) __KL_SMALL_OPERATOR(_Two, __operator, __name2)
#define __KL_SMALL_MATH(_One, _Two, __name) __KL_SMALL_UNARY(_One, _Two, h##__name, h2##__name, __name(__a))

namespace __kl {
inline double saturated(double __x) { return __x > 0 ? (__x < 1 ? __x : 1) : 0; }

/* An inexact sum is made odd, so that rounding it again gives what rounding the true one would. */
inline double sticky_sum(double __a, double __b) {
    double __sum = __a + __b, __part = __sum - __a, __error = (__a - (__sum - __part)) + (__b - __part);
    bool __is_inexact = __error < 0 || __error > 0;
    return __is_inexact && !(__double2loint(__sum) & 1) ? __builtin_nextafter(__sum, __error * __builtin_inf())
                                                        : __sum;
}
} // namespace __kl

#define __KL_SMALL_ROUNDING(__mode, _One, __name, _From) \
    inline _One __name##_##__mode(_From __value) { \
        return _One##_raw{_One::__format::__encode(__value, __kl::__mode)}; \
    }
#define __KL_SMALL_INTEGER(_One, __one, __integer, _Integer) \
    __KL_MODES(__KL_SMALL_ROUNDING, _One, __##__integer##2##__one, _Integer) \
    __KL_MODES(__KL_SMALL_TRUNCATION, _One, __##__one##2##__integer, _Integer)
#define __KL_SMALL_TRUNCATION(__mode, _One, __name, _To) \
    inline _To __name##_##__mode(_One __value) { return __kl::to_integer<_To>(float(__value), __kl::__mode); }

#define __KL_SMALL_CONVERSIONS(_One, _Two, __one, __two, __join) \
    inline _One __float2##__one(float __value) { return __value; } \
    inline _One __double2##__one(double __value) { return __value; } \
    inline float __##__one##2float(_One __value) { return __value; } \
    __KL_MODES(__KL_SMALL_ROUNDING, _One, __float2##__one, float) \
    __KL_SMALL_INTEGER(_One, __one, short, short) __KL_SMALL_INTEGER(_One, __one, ushort, unsigned short) \
    __KL_SMALL_INTEGER(_One, __one, int, int) __KL_SMALL_INTEGER(_One, __one, uint, unsigned) \
    __KL_SMALL_INTEGER(_One, __one, ll, long long) __KL_SMALL_INTEGER(_One, __one, ull, unsigned long long) \
    inline short __##__one##_as_short(_One __value) { return __value.__x; } \
    inline unsigned short __##__one##_as_ushort(_One __value) { return __value.__x; } \
    inline _One __ushort_as_##__one(unsigned short __bits) { return _One##_raw{__bits}; } \
    inline _One __short_as_##__one(short __bits) { return __ushort_as_##__one(__bits); } \
    inline _Two make_##__two(_One __low, _One __high) { return {__low, __high}; } \
    inline _Two __##__join(_One __low, _One __high) { return {__low, __high}; } \
    inline _Two __##__one##2##__two(_One __value) { return {__value, __value}; } \
    inline _Two __float2##__two##_rn(float __value) { return {__value, __value}; } \
    inline _Two __floats2##__two##_rn(float __low, float __high) { return {__low, __high}; } \
    inline _Two __float22##__two##_rn(float2 __pair) { return {__pair.x, __pair.y}; } \
    inline float2 __##__two##2float2(_Two __pair) { return {__pair.x, __pair.y}; } \
    inline float __low2float(_Two __pair) { return __pair.x; } \
    inline float __high2float(_Two __pair) { return __pair.y; } \
    inline _One __low2##__one(_Two __pair) { return __pair.x; } \
    inline _One __high2##__one(_Two __pair) { return __pair.y; } \
    inline _Two __low2##__two(_Two __pair) { return {__pair.x, __pair.x}; } \
    inline _Two __high2##__two(_Two __pair) { return {__pair.y, __pair.y}; } \
    inline _Two __lows2##__two(_Two __p, _Two __q) { return {__p.x, __q.x}; } \
    inline _Two __highs2##__two(_Two __p, _Two __q) { return {__p.y, __q.y}; } \
    inline _Two __lowhigh2highlow(_Two __pair) { return {__pair.y, __pair.x}; }

#define __KL_SMALL_FLOAT(_One, _Two, __one, __two, __join, _Exponent) \
    __KL_SMALL_TYPES(_One, _Two, _Exponent) \
    __KL_SMALL_CONVERSIONS(_One, _Two, __one, __two, __join) \
    __KL_SMALL_ARITHMETIC(_One, _Two, __hadd, __hadd2, +) \
    __KL_SMALL_ARITHMETIC(_One, _Two, __hsub, __hsub2, -) \
    __KL_SMALL_ARITHMETIC(_One, _Two, __hmul, __hmul2, *) \
    __KL_SMALL_ARITHMETIC(_One, _Two, __hdiv, __h2div, /) \
    __KL_SMALL_FUSED(_One, _Two, __hfma, __hfma2, __a) \
    __KL_SMALL_FUSED(_One, _Two, __hfma_sat, __hfma2_sat, __kl::saturated(__a)) \
    __KL_SMALL_FUSED(_One, _Two, __hfma_relu, __hfma2_relu, __a < 0 ? 0 : __a) \
    __KL_SMALL_BINARY(_One, _Two, __hmin, __hmin2, __kl::lesser(__a, __b)) \
    __KL_SMALL_BINARY(_One, _Two, __hmax, __hmax2, -__kl::lesser(-__a, -__b)) \
    __KL_SMALL_UNARY(_One, _Two, __hneg, __hneg2, -__a) \
    __KL_SMALL_UNARY(_One, _Two, __habs, __habs2, fabs(__a)) \
    __KL_SMALL_UNARY(_One, _Two, hrcp, h2rcp, 1 / __a) \
    __KL_SMALL_MATH(_One, _Two, ceil) __KL_SMALL_MATH(_One, _Two, floor) __KL_SMALL_MATH(_One, _Two, trunc) \
    __KL_SMALL_MATH(_One, _Two, rint) __KL_SMALL_MATH(_One, _Two, sqrt) __KL_SMALL_MATH(_One, _Two, rsqrt) \
    __KL_SMALL_MATH(_One, _Two, exp) __KL_SMALL_MATH(_One, _Two, exp2) __KL_SMALL_MATH(_One, _Two, exp10) \
    __KL_SMALL_MATH(_One, _Two, log) __KL_SMALL_MATH(_One, _Two, log2) __KL_SMALL_MATH(_One, _Two, log10) \
    __KL_SMALL_MATH(_One, _Two, sin) __KL_SMALL_MATH(_One, _Two, cos) __KL_SMALL_MATH(_One, _Two, tanh) \
    __KL_SMALL_COMPARISON(_One, _Two, eq, ==, __a == __b) \
    __KL_SMALL_COMPARISON(_One, _Two, ne, !=, __a < __b || __a > __b) \
    __KL_SMALL_COMPARISON(_One, _Two, lt, <, __a < __b) __KL_SMALL_COMPARISON(_One, _Two, le, <=, __a <= __b) \
    __KL_SMALL_COMPARISON(_One, _Two, gt, >, __a > __b) __KL_SMALL_COMPARISON(_One, _Two, ge, >=, __a >= __b) \
    inline _One operator+(const _One &__p) { return __p; } \
    inline _Two operator+(const _Two &__p) { return __p; } \
    inline _One operator-(const _One &__p) { return __hneg(__p); } \
    inline _Two operator-(const _Two &__p) { return __hneg2(__p); } \
    inline _One &operator++(_One &__p) { return __p += _One(1); } \
    inline _One &operator--(_One &__p) { return __p -= _One(1); } \
    inline _One operator++(_One &__p, int) { _One __old = __p; return ++__p, __old; } \
    inline _One operator--(_One &__p, int) { _One __old = __p; return --__p, __old; } \
    inline bool __hisnan(_One __p) { return __builtin_isnan(float(__p)); } \
    inline int __hisinf(_One __p) { return __builtin_isinf(float(__p)) ? (__p.__x >> 15 ? -1 : 1) : 0; } \
    __KL_ATOMIC_IN(atomicAdd, _One, __old + __value) __KL_ATOMIC_IN(atomicAdd, _Two, __old + __value) \
    __KL_SHUFFLES(inline, _One, _One) __KL_SHUFFLES(inline, _Two, _Two)
