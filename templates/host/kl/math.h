/* The math library: C's, with the overloads for float, and CUDA's additions. */
#pragma once

#define __KL_LIBM(Result, name, parameters, arguments) \
    extern "C" Result(double) name parameters(double) noexcept; \
    extern "C" Result(float) name##f parameters(float) noexcept; \
    inline Result(float) name parameters(float) { return name##f arguments; }
#define __KL_SAME(T) T
#define __KL_INT(T) int
#define __KL_LONG(T) long
#define __KL_LONG_LONG(T) long long
#define __KL_X(T) (T x)
#define __KL_XY(T) (T x, T y)
#define __KL_XYZ(T) (T x, T y, T z)
#define __KL_X_INT(T) (T x, int y)
#define __KL_X_LONG(T) (T x, long y)
#define __KL_X_TO_INT(T) (T x, int *y)
#define __KL_X_TO_SAME(T) (T x, T *y)
#define __KL_XY_TO_INT(T) (T x, T y, int *z)
#define __KL_INT_X(T) (int x, T y)
#define __KL_LIBM1(name) __KL_LIBM(__KL_SAME, name, __KL_X, (x))
#define __KL_LIBM2(name) __KL_LIBM(__KL_SAME, name, __KL_XY, (x, y))

__KL_LIBM1(acos) __KL_LIBM1(acosh) __KL_LIBM1(asin) __KL_LIBM1(asinh) __KL_LIBM1(atan)
__KL_LIBM1(atanh) __KL_LIBM1(cbrt) __KL_LIBM1(ceil) __KL_LIBM1(cos) __KL_LIBM1(cosh)
__KL_LIBM1(erf) __KL_LIBM1(erfc) __KL_LIBM1(exp) __KL_LIBM1(exp2) __KL_LIBM1(exp10)
__KL_LIBM1(expm1) __KL_LIBM1(fabs) __KL_LIBM1(floor) __KL_LIBM1(j0) __KL_LIBM1(j1)
__KL_LIBM1(lgamma) __KL_LIBM1(log) __KL_LIBM1(log10) __KL_LIBM1(log1p) __KL_LIBM1(log2)
__KL_LIBM1(logb) __KL_LIBM1(nearbyint) __KL_LIBM1(rint) __KL_LIBM1(round) __KL_LIBM1(sin)
__KL_LIBM1(sinh) __KL_LIBM1(sqrt) __KL_LIBM1(tan) __KL_LIBM1(tanh) __KL_LIBM1(tgamma)
__KL_LIBM1(trunc) __KL_LIBM1(y0) __KL_LIBM1(y1)
__KL_LIBM2(atan2) __KL_LIBM2(copysign) __KL_LIBM2(fdim) __KL_LIBM2(fmax) __KL_LIBM2(fmin)
__KL_LIBM2(fmod) __KL_LIBM2(hypot) __KL_LIBM2(nextafter) __KL_LIBM2(pow) __KL_LIBM2(remainder)
__KL_LIBM(__KL_SAME, fma, __KL_XYZ, (x, y, z))
__KL_LIBM(__KL_SAME, ldexp, __KL_X_INT, (x, y))
__KL_LIBM(__KL_SAME, scalbn, __KL_X_INT, (x, y))
__KL_LIBM(__KL_SAME, scalbln, __KL_X_LONG, (x, y))
__KL_LIBM(__KL_SAME, frexp, __KL_X_TO_INT, (x, y))
__KL_LIBM(__KL_SAME, modf, __KL_X_TO_SAME, (x, y))
__KL_LIBM(__KL_SAME, remquo, __KL_XY_TO_INT, (x, y, z))
__KL_LIBM(__KL_SAME, jn, __KL_INT_X, (x, y))
__KL_LIBM(__KL_SAME, yn, __KL_INT_X, (x, y))
__KL_LIBM(__KL_INT, ilogb, __KL_X, (x))
__KL_LIBM(__KL_LONG, lrint, __KL_X, (x))
__KL_LIBM(__KL_LONG, lround, __KL_X, (x))
__KL_LIBM(__KL_LONG_LONG, llrint, __KL_X, (x))
__KL_LIBM(__KL_LONG_LONG, llround, __KL_X, (x))

extern "C" {
double nan(const char *) noexcept;
float nanf(const char *) noexcept;
int abs(int) noexcept;
long labs(long) noexcept;
long long llabs(long long) noexcept;
}
inline long abs(long x) { return labs(x); }
inline long long abs(long long x) { return llabs(x); }
inline float abs(float x) { return fabsf(x); }
inline double abs(double x) { return fabs(x); }

#define __KL_CLASSIFY(T) \
    constexpr bool isnan(T x) { return __builtin_isnan(x); } \
    constexpr bool isinf(T x) { return __builtin_isinf(x); } \
    constexpr bool isfinite(T x) { return __builtin_isfinite(x); } \
    inline bool signbit(T x) { return __builtin_signbit(x); }
__KL_CLASSIFY(float)
__KL_CLASSIFY(double)

#define __KL_ORDER(Result, Left, Right) \
    constexpr Result min(Left a, Right b) { return (Result)a < (Result)b ? a : b; } \
    constexpr Result max(Left a, Right b) { return (Result)a > (Result)b ? a : b; }
#define __KL_ORDERS(T) \
    __KL_ORDER(T, T, T) __KL_ORDER(unsigned T, unsigned T, unsigned T) \
    __KL_ORDER(unsigned T, T, unsigned T) __KL_ORDER(unsigned T, unsigned T, T)
#define __KL_REAL_ORDER(Result, Left, Right) \
    inline Result min(Left a, Right b) { return fmin(Result(a), Result(b)); } \
    inline Result max(Left a, Right b) { return fmax(Result(a), Result(b)); }
__KL_ORDERS(int)
__KL_ORDERS(long)
__KL_ORDERS(long long)
__KL_REAL_ORDER(float, float, float)
__KL_REAL_ORDER(double, double, double)
__KL_REAL_ORDER(double, float, double)
__KL_REAL_ORDER(double, double, float)
constexpr unsigned umin(unsigned a, unsigned b) { return min(a, b); }
constexpr unsigned umax(unsigned a, unsigned b) { return max(a, b); }
constexpr long long llmin(long long a, long long b) { return min(a, b); }
constexpr long long llmax(long long a, long long b) { return max(a, b); }
constexpr unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
constexpr unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }

namespace __kl {
constexpr double pi = 3.14159265358979323846, root_of_2 = 1.41421356237309504880;

/* Exact at multiples of a half, as the reduction comes before the product. */
inline double sinpi(double x) {
    double turn = remainder(x, 2.0);
    return sin(pi * (fabs(turn) > 0.5 ? copysign(1.0, turn) - turn : turn));
}
inline double cospi(double x) { return sin(pi * (0.5 - fabs(remainder(x, 2.0)))); }

/* Newton's method on the logarithm, which is concave, so that it converges from above. */
inline double erfcinv(double y) {
    if (!(y > 0 && y < 2))
        return y == 0 ? __builtin_inf() : y == 2 ? -__builtin_inf() : __builtin_nan("");
    double tail = y > 1 ? 2 - y : y, x = sqrt(-log(tail));
    for (int i = 0; i < 8; i++)
        x += log(erfc(x) / tail) * (erfc(x) / exp(-x * x)) * sqrt(pi) / 2;
    return y > 1 ? -x : x;
}
inline double erfinv(double y) {
    if (!(fabs(y) < 0.5))
        return copysign(erfcinv(1 - fabs(y)), y);
    double x = y;
    for (int i = 0; i < 6; i++)
        x -= (erf(x) - y) * exp(x * x) * sqrt(pi) / 2;
    return x;
}
inline double erfcx(double x) {
    if (x < 10)
        return exp(x * x) * erfc(x);
    double fraction = x;
    for (int i = 20; i > 0; i--)
        fraction = x + 0.5 * i / fraction;
    return 1 / (sqrt(pi) * fraction);
}
} // namespace __kl

/* The float form is computed as a double, and rounded. */
#define __KL_EXTRA(name, parameters, result) \
    inline double name parameters(double) { return result; } \
    inline float name##f parameters(float) { return result; } \
    inline float name parameters(float) { return result; }
#define __KL_XYZW(T) (T x, T y, T z, T w)
__KL_EXTRA(rsqrt, __KL_X, 1 / sqrt(double(x)))
__KL_EXTRA(rcbrt, __KL_X, 1 / cbrt(double(x)))
__KL_EXTRA(sinpi, __KL_X, __kl::sinpi(x))
__KL_EXTRA(cospi, __KL_X, __kl::cospi(x))
__KL_EXTRA(erfinv, __KL_X, __kl::erfinv(x))
__KL_EXTRA(erfcinv, __KL_X, __kl::erfcinv(x))
__KL_EXTRA(erfcx, __KL_X, __kl::erfcx(x))
__KL_EXTRA(normcdf, __KL_X, erfc(-x / __kl::root_of_2) / 2)
__KL_EXTRA(normcdfinv, __KL_X, -__kl::root_of_2 * __kl::erfcinv(2.0 * x))
__KL_EXTRA(rhypot, __KL_XY, 1 / hypot(double(x), double(y)))
__KL_EXTRA(norm3d, __KL_XYZ, hypot(hypot(double(x), double(y)), double(z)))
__KL_EXTRA(rnorm3d, __KL_XYZ, 1 / norm3d(double(x), double(y), double(z)))
__KL_EXTRA(norm4d, __KL_XYZW, hypot(hypot(double(x), double(y)), hypot(double(z), double(w))))
__KL_EXTRA(rnorm4d, __KL_XYZW, 1 / norm4d(double(x), double(y), double(z), double(w)))
inline float fdividef(float x, float y) { return x / y; }

extern "C" void sincos(double, double *, double *) noexcept;
extern "C" void sincosf(float, float *, float *) noexcept;
inline void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
inline void sincospi(double x, double *sine, double *cosine) { *sine = sinpi(x), *cosine = cospi(x); }
inline void sincospif(float x, float *sine, float *cosine) { *sine = sinpi(x), *cosine = cospi(x); }
inline void sincospi(float x, float *sine, float *cosine) { sincospif(x, sine, cosine); }
