/* Intrinsics on integers and floats. The fast approximations are exact here. */
#pragma once

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned long long __brevll(unsigned long long x) {
    x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
    x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
    return __builtin_bswap64((x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f));
}
inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }
inline unsigned __fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0)
        return mask >> base & 1 ? base : ~0u;
    for (int left = abs(offset); base < 32; base += offset > 0 ? 1 : -1)
        if ((mask >> base & 1) && --left == 0)
            return base;
    return ~0u;
}

inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline int __mul24(int a, int b) { return unsigned(int(a * 256u) >> 8) * unsigned(int(b * 256u) >> 8); }
inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return (unsigned __int128)a * b >> 64;
}
inline int __hadd(int a, int b) { return ((long long)a + b) >> 1; }
inline int __rhadd(int a, int b) { return ((long long)a + b + 1) >> 1; }
inline unsigned __uhadd(unsigned a, unsigned b) { return ((long long)a + b) >> 1; }
inline unsigned __urhadd(unsigned a, unsigned b) { return ((long long)a + b + 1) >> 1; }
inline unsigned __sad(int a, int b, unsigned sum) { return sum + llabs((long long)a - b); }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + llabs((long long)a - b); }

namespace __kl {
constexpr unsigned long long joined(unsigned low, unsigned high) {
    return (unsigned long long)high << 32 | low;
}
} // namespace __kl
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
    return __kl::joined(low, high) << (by & 31) >> 32;
}
inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by) {
    return __kl::joined(low, high) << min(by, 32u) >> 32;
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
    return __kl::joined(low, high) >> (by & 31);
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by) {
    return __kl::joined(low, high) >> min(by, 32u);
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= unsigned(__kl::joined(low, high) >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
    return result;
}

#define __KL_DOT(T, Byte, Bytes) \
    inline T __dp4a(T a, T b, T sum) { \
        for (int shift = 0; shift < 32; shift += 8) \
            sum = unsigned(sum) + Byte(a >> shift) * Byte(b >> shift); \
        return sum; \
    } \
    inline T __dp4a(Bytes a, Bytes b, T sum) { \
        return __dp4a(__builtin_bit_cast(T, a), __builtin_bit_cast(T, b), sum); \
    }
namespace __kl {
using i8 = signed char;
using u8 = unsigned char;
using u16 = unsigned short;
} // namespace __kl
__KL_DOT(int, __kl::i8, char4)
__KL_DOT(unsigned, __kl::u8, uchar4)

/* The same operation on each byte, or each half, of a word. */
namespace __kl {
template <class Part, class Operation> unsigned each_part(unsigned a, unsigned b, Operation operation) {
    constexpr int bits = 8 * sizeof(Part), least = Part(-1) < 0 ? -(1 << (bits - 1)) : 0;
    unsigned result = 0;
    for (int shift = 0; shift < 32; shift += bits)
        result |= (operation(Part(a >> shift), Part(b >> shift), least, least + (1 << bits) - 1) &
                   ((1u << bits) - 1)) << shift;
    return result;
}
} // namespace __kl
#define __KL_PACKED(name, Part, result) \
    template <class = void> unsigned name(unsigned x, unsigned y) { \
        return __kl::each_part<Part>(x, y, [](int a, int b, int least, int most) { return result; }); \
    }
#define __KL_UNSIGNED_PARTS(name, result) \
    __KL_PACKED(name##2, __kl::u16, result) __KL_PACKED(name##4, __kl::u8, result)
#define __KL_PARTS(name, signed_tail, unsigned_tail, result) \
    __KL_PACKED(name##signed_tail##2, short, result) __KL_PACKED(name##signed_tail##4, __kl::i8, result) \
    __KL_UNSIGNED_PARTS(name##unsigned_tail, result)
__KL_UNSIGNED_PARTS(__vadd, a + b)
__KL_UNSIGNED_PARTS(__vsub, a - b)
__KL_UNSIGNED_PARTS(__vavgu, (a + b + 1) / 2)
__KL_UNSIGNED_PARTS(__vcmpeq, -(a == b))
__KL_UNSIGNED_PARTS(__vcmpne, -(a != b))
__KL_PARTS(__vadd, ss, us, min(max(a + b, least), most))
__KL_PARTS(__vsub, ss, us, min(max(a - b, least), most))
__KL_PARTS(__vabsdiff, s, u, abs(a - b))
__KL_PARTS(__vmin, s, u, min(a, b))
__KL_PARTS(__vmax, s, u, max(a, b))
__KL_PARTS(__vcmpgt, s, u, -(a > b))
__KL_PARTS(__vcmplt, s, u, -(a < b))

#define __KL_BITS(name, To, From) inline To name(From x) { return __builtin_bit_cast(To, x); }
__KL_BITS(__float_as_int, int, float)
__KL_BITS(__float_as_uint, unsigned, float)
__KL_BITS(__int_as_float, float, int)
__KL_BITS(__uint_as_float, float, unsigned)
__KL_BITS(__double_as_longlong, long long, double)
__KL_BITS(__longlong_as_double, double, long long)
inline int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
inline int __double2loint(double x) { return __double_as_longlong(x); }
inline double __hiloint2double(int high, int low) { return __longlong_as_double(__kl::joined(low, high)); }

inline float __expf(float x) { return expf(x); }
inline float __exp10f(float x) { return exp10f(x); }
inline float __logf(float x) { return logf(x); }
inline float __log2f(float x) { return log2f(x); }
inline float __log10f(float x) { return log10f(x); }
inline float __sinf(float x) { return sinf(x); }
inline float __cosf(float x) { return cosf(x); }
inline float __tanf(float x) { return tanf(x); }
inline float __tanhf(float x) { return tanhf(x); }
inline float __powf(float x, float y) { return exp2f(y * log2f(x)); }
inline void __sincosf(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
inline float __fdividef(float x, float y) { return x / y; }
inline float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }
inline float __frsqrt_rn(float x) { return rsqrtf(x); }

extern "C" int __kl_fesetround(int) __asm__("fesetround");
extern "C" int __kl_fegetround() __asm__("fegetround");

namespace __kl {
/* The values are those of <fenv.h>. */
#if defined(__x86_64__)
enum rounding { rn = 0, rd = 0x400, ru = 0x800, rz = 0xc00 };
#elif defined(__aarch64__)
enum rounding { rn = 0, ru = 0x400000, rd = 0x800000, rz = 0xc00000 };
#elif defined(__powerpc64__)
enum rounding { rn = 0, rz = 1, ru = 2, rd = 3 };
#else
#error the host location does not know this processor
#endif

/* The volatiles keep the operation between the two changes of mode. */
template <rounding mode, class Result, class Operation, class... Operands>
Result rounded(Operation operation, volatile Operands... operands) {
    int before = __kl_fegetround();
    __kl_fesetround(mode);
    volatile Result result = operation(operands...);
    __kl_fesetround(before);
    return result;
}

inline double whole(double x, rounding mode) {
    return mode == rn ? rint(x) : mode == rd ? floor(x) : mode == ru ? ceil(x) : trunc(x);
}

/* Saturates. A NaN gives 0 from a float to 32 bits or fewer, and else the highest bit alone. */
template <class Integer, class Real> Integer to_integer(Real real, rounding mode) {
    constexpr Integer top = Integer(1ull << (8 * sizeof(Integer) - 1));
    constexpr Integer least = top < 0 ? top : 0, most = Integer(~least);
    if (real != real)
        return sizeof(Integer) == 8 || sizeof(Real) == 8 ? top : 0;
    double x = whole(real, mode);
    return x <= double(least) ? least : x >= double(most) ? most : Integer(x);
}
} // namespace __kl

#define __KL_MODES(define, ...) \
    define(rn, __VA_ARGS__) define(rz, __VA_ARGS__) define(ru, __VA_ARGS__) define(rd, __VA_ARGS__)
#define __KL_TO_INTEGER(mode, name, To, From) \
    template <class = void> To name##_##mode(From x) { return __kl::to_integer<To>(x, __kl::mode); }
#define __KL_TO_INTEGERS(from, From) \
    __KL_MODES(__KL_TO_INTEGER, from##2int, int, From) \
    __KL_MODES(__KL_TO_INTEGER, from##2uint, unsigned, From) \
    __KL_MODES(__KL_TO_INTEGER, from##2ll, long long, From) \
    __KL_MODES(__KL_TO_INTEGER, from##2ull, unsigned long long, From)
__KL_TO_INTEGERS(__float, float)
__KL_TO_INTEGERS(__double, double)

#define __KL_UNWRAP(...) __VA_ARGS__
#define __KL_ROUNDED(mode, name, To, From, parameters, arguments, result) \
    template <class = void> To name##_##mode parameters(From) { \
        auto operation = [] parameters(From) { return (To)(result); }; \
        if (__kl::mode == __kl::rn) \
            return operation arguments; \
        return __kl::rounded<__kl::mode, To>(operation, __KL_UNWRAP arguments); \
    }
#define __KL_TO_REAL(name, To, From) __KL_MODES(__KL_ROUNDED, name, To, From, __KL_X, (x), x)
__KL_TO_REAL(__int2float, float, int)
__KL_TO_REAL(__uint2float, float, unsigned)
__KL_TO_REAL(__ll2float, float, long long)
__KL_TO_REAL(__ull2float, float, unsigned long long)
__KL_TO_REAL(__double2float, float, double)
__KL_TO_REAL(__ll2double, double, long long)
__KL_TO_REAL(__ull2double, double, unsigned long long)
inline double __int2double_rn(int x) { return x; }
inline double __uint2double_rn(unsigned x) { return x; }

#define __KL_ARITHMETIC(prefix, fused, T) \
    __KL_MODES(__KL_ROUNDED, prefix##add, T, T, __KL_XY, (x, y), x + y) \
    __KL_MODES(__KL_ROUNDED, prefix##sub, T, T, __KL_XY, (x, y), x - y) \
    __KL_MODES(__KL_ROUNDED, prefix##mul, T, T, __KL_XY, (x, y), x * y) \
    __KL_MODES(__KL_ROUNDED, prefix##div, T, T, __KL_XY, (x, y), x / y) \
    __KL_MODES(__KL_ROUNDED, prefix##rcp, T, T, __KL_X, (x), 1 / x) \
    __KL_MODES(__KL_ROUNDED, prefix##sqrt, T, T, __KL_X, (x), sqrt(x)) \
    __KL_MODES(__KL_ROUNDED, fused, T, T, __KL_XYZ, (x, y, z), fma(x, y, z))
__KL_ARITHMETIC(__f, __fmaf, float)
__KL_ARITHMETIC(__d, __fma, double)
