/* Calls that NVRTC would accept with another meaning. As in <cmath>, nvcc computes pow(x, 2) and
 * fma(x, 2, y) in double. */
#pragma once
template <class> struct __kl_number {};
#define __KL_NUMBER(__type) template <> struct __kl_number<__type> { typedef double __result; };
__KL_NUMBER(bool)
__KL_NUMBER(char)
__KL_NUMBER(signed char)
__KL_NUMBER(unsigned char)
__KL_NUMBER(short)
__KL_NUMBER(unsigned short)
__KL_NUMBER(int)
__KL_NUMBER(unsigned)
__KL_NUMBER(long)
__KL_NUMBER(unsigned long)
__KL_NUMBER(long long)
__KL_NUMBER(unsigned long long)
__KL_NUMBER(float)
__KL_NUMBER(double)

#if defined(__KLGEN__) || defined(__KLGEN_HOST__)
#define pow pow
#else
/* Nothing outranks NVRTC's pow(float, int), so other functions take the name. */
__device__ inline float __kl_pow(float __a, float __b) { return powf(__a, __b); }
__device__ inline double __kl_pow(double __a, double __b) { return pow(__a, __b); }
#define pow __kl_pow
#endif

#ifndef __KLGEN__
template <class __A, class __B, class = typename __kl_number<__B>::__result>
__device__ typename __kl_number<__A>::__result pow(__A __a, __B __b) {
    return pow((double)__a, (double)__b);
}
template <class __A, class __B, class __C, class = typename __kl_number<__B>::__result,
          class = typename __kl_number<__C>::__result>
__device__ typename __kl_number<__A>::__result fma(__A __a, __B __b, __C __c) {
    return fma((double)__a, (double)__b, (double)__c);
}
#endif
