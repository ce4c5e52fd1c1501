#pragma once
#ifndef INFINITY
#define INFINITY __kl_float_bits(0x7f800000u)
#endif
#ifndef NAN
#define NAN __kl_float_bits(0x7fc00000u)
#endif
#ifndef HUGE_VALF
#define HUGE_VALF INFINITY
#endif
#ifndef HUGE_VAL
#define HUGE_VAL __kl_double_bits(0x7ff0000000000000ull)
#endif
#ifndef M_E
#define M_E 2.71828182845904523536
#endif
#ifndef M_LOG2E
#define M_LOG2E 1.44269504088896340736
#endif
#ifndef M_LOG10E
#define M_LOG10E 0.434294481903251827651
#endif
#ifndef M_LN2
#define M_LN2 0.693147180559945309417
#endif
#ifndef M_LN10
#define M_LN10 2.30258509299404568402
#endif
#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif
#ifndef M_PI_2
#define M_PI_2 1.57079632679489661923
#endif
#ifndef M_PI_4
#define M_PI_4 0.785398163397448309616
#endif
#ifndef M_1_PI
#define M_1_PI 0.318309886183790671538
#endif
#ifndef M_2_PI
#define M_2_PI 0.636619772367581343076
#endif
#ifndef M_2_SQRTPI
#define M_2_SQRTPI 1.12837916709551257390
#endif
#ifndef M_SQRT2
#define M_SQRT2 1.41421356237309504880
#endif
#ifndef M_SQRT1_2
#define M_SQRT1_2 0.707106781186547524401
#endif

/* As in <cmath>, integers and mixed arguments are taken as doubles. NVRTC's own overloads find
 * them ambiguous. */
#define __KL_UNARY(__f) \
    template <class __A> __device__ typename __kl_number<__A>::__result __f(__A __a) { \
        return __f((double)__a); \
    }
#define __KL_BINARY(__f) \
    template <class __A, class __B, class = typename __kl_number<__B>::__result> \
    __device__ typename __kl_number<__A>::__result __f(__A __a, __B __b) { \
        return __f((double)__a, (double)__b); \
    }
__KL_UNARY(acos)
__KL_UNARY(acosh)
__KL_UNARY(asin)
__KL_UNARY(asinh)
__KL_UNARY(atan)
__KL_UNARY(atanh)
__KL_UNARY(cbrt)
__KL_UNARY(ceil)
__KL_UNARY(cos)
__KL_UNARY(cosh)
__KL_UNARY(erf)
__KL_UNARY(erfc)
__KL_UNARY(exp)
__KL_UNARY(exp2)
__KL_UNARY(expm1)
__KL_UNARY(fabs)
__KL_UNARY(floor)
__KL_UNARY(lgamma)
__KL_UNARY(log)
__KL_UNARY(log10)
__KL_UNARY(log1p)
__KL_UNARY(log2)
__KL_UNARY(logb)
__KL_UNARY(nearbyint)
__KL_UNARY(rint)
__KL_UNARY(round)
__KL_UNARY(sin)
__KL_UNARY(sinh)
__KL_UNARY(sqrt)
__KL_UNARY(tan)
__KL_UNARY(tanh)
__KL_UNARY(tgamma)
__KL_UNARY(trunc)
__KL_BINARY(atan2)
__KL_BINARY(copysign)
__KL_BINARY(fdim)
__KL_BINARY(fmax)
__KL_BINARY(fmin)
__KL_BINARY(fmod)
__KL_BINARY(hypot)
__KL_BINARY(nextafter)
__KL_BINARY(remainder)

namespace std {
using ::acos; using ::acosf;
using ::acosh; using ::acoshf;
using ::asin; using ::asinf;
using ::asinh; using ::asinhf;
using ::atan; using ::atanf;
using ::atanh; using ::atanhf;
using ::cbrt; using ::cbrtf;
using ::ceil; using ::ceilf;
using ::cos; using ::cosf;
using ::cosh; using ::coshf;
using ::erf; using ::erff;
using ::erfc; using ::erfcf;
using ::exp; using ::expf;
using ::exp2; using ::exp2f;
using ::expm1; using ::expm1f;
using ::fabs; using ::fabsf;
using ::floor; using ::floorf;
using ::lgamma; using ::lgammaf;
using ::log; using ::logf;
using ::log10; using ::log10f;
using ::log1p; using ::log1pf;
using ::log2; using ::log2f;
using ::logb; using ::logbf;
using ::nearbyint; using ::nearbyintf;
using ::rint; using ::rintf;
using ::round; using ::roundf;
using ::sin; using ::sinf;
using ::sinh; using ::sinhf;
using ::sqrt; using ::sqrtf;
using ::tan; using ::tanf;
using ::tanh; using ::tanhf;
using ::tgamma; using ::tgammaf;
using ::trunc; using ::truncf;
using ::atan2; using ::atan2f;
using ::copysign; using ::copysignf;
using ::fdim; using ::fdimf;
using ::fmax; using ::fmaxf;
using ::fmin; using ::fminf;
using ::fmod; using ::fmodf;
using ::hypot; using ::hypotf;
using ::nextafter; using ::nextafterf;
using ::pow; using ::powf;
using ::remainder; using ::remainderf;
using ::fma; using ::fmaf;
using ::frexp; using ::frexpf;
using ::ilogb; using ::ilogbf;
using ::ldexp; using ::ldexpf;
using ::llrint; using ::llrintf;
using ::llround; using ::llroundf;
using ::lrint; using ::lrintf;
using ::lround; using ::lroundf;
using ::modf; using ::modff;
using ::nan; using ::nanf;
using ::remquo; using ::remquof;
using ::scalbln; using ::scalblnf;
using ::scalbn; using ::scalbnf;
using ::abs;
using ::isfinite;
using ::isinf;
using ::isnan;
using ::signbit;
}
