#pragma once
typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __KL_COMPLEX(_Pair, _Real, __f) \
    inline _Pair make_##_Pair(_Real __re, _Real __im) { return {__re, __im}; } \
    inline _Real cuCreal##__f(_Pair __a) { return __a.x; } \
    inline _Real cuCimag##__f(_Pair __a) { return __a.y; } \
    inline _Real cuCabs##__f(_Pair __a) { return hypot(__a.x, __a.y); } \
    inline _Pair cuConj##__f(_Pair __a) { return {__a.x, -__a.y}; } \
    inline _Pair cuCadd##__f(_Pair __a, _Pair __b) { return {__a.x + __b.x, __a.y + __b.y}; } \
    inline _Pair cuCsub##__f(_Pair __a, _Pair __b) { return {__a.x - __b.x, __a.y - __b.y}; } \
    inline _Pair cuCmul##__f(_Pair __a, _Pair __b) { \
        return {__a.x * __b.x - __a.y * __b.y, __a.x * __b.y + __a.y * __b.x}; \
    } \
    inline _Pair cuCfma##__f(_Pair __a, _Pair __b, _Pair __c) { return cuCadd##__f(cuCmul##__f(__a, __b), __c); } \
    inline _Pair cuCdiv##__f(_Pair __a, _Pair __b) { \
        _Real __size = cuCabs##__f(__b); \
        _Pair __turned = cuCmul##__f(__a, {__b.x / __size, -__b.y / __size}); \
        return {__turned.x / __size, __turned.y / __size}; \
    }
__KL_COMPLEX(cuFloatComplex, float, f)
__KL_COMPLEX(cuDoubleComplex, double, )

inline cuComplex make_cuComplex(float __re, float __im) { return {__re, __im}; }
inline cuDoubleComplex cuComplexFloatToDouble(cuComplex __a) { return {__a.x, __a.y}; }
inline cuComplex cuComplexDoubleToFloat(cuDoubleComplex __a) { return {float(__a.x), float(__a.y)}; }
