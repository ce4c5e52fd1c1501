#pragma once
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;
typedef int8_t int_least8_t;
typedef int8_t int_fast8_t;
typedef int16_t int_least16_t;
typedef int64_t int_fast16_t;
typedef int32_t int_least32_t;
typedef int64_t int_fast32_t;
typedef int64_t int_least64_t;
typedef int64_t int_fast64_t;
typedef int64_t intptr_t;
typedef int64_t intmax_t;
typedef uint8_t uint_least8_t;
typedef uint8_t uint_fast8_t;
typedef uint16_t uint_least16_t;
typedef uint64_t uint_fast16_t;
typedef uint32_t uint_least32_t;
typedef uint64_t uint_fast32_t;
typedef uint64_t uint_least64_t;
typedef uint64_t uint_fast64_t;
typedef uint64_t uintptr_t;
typedef uint64_t uintmax_t;
namespace std {
using ::int8_t;
using ::int_least8_t;
using ::int_fast8_t;
using ::int16_t;
using ::int_least16_t;
using ::int_fast16_t;
using ::int32_t;
using ::int_least32_t;
using ::int_fast32_t;
using ::int64_t;
using ::int_least64_t;
using ::int_fast64_t;
using ::intptr_t;
using ::intmax_t;
using ::uint8_t;
using ::uint_least8_t;
using ::uint_fast8_t;
using ::uint16_t;
using ::uint_least16_t;
using ::uint_fast16_t;
using ::uint32_t;
using ::uint_least32_t;
using ::uint_fast32_t;
using ::uint64_t;
using ::uint_least64_t;
using ::uint_fast64_t;
using ::uintptr_t;
using ::uintmax_t;
}
#ifndef INT32_MAX
#define INT8_MAX 127
#define INT8_MIN (-INT8_MAX - 1)
#define UINT8_MAX 255
#define INT8_C(n) n
#define UINT8_C(n) n
#define INT16_MAX 32767
#define INT16_MIN (-INT16_MAX - 1)
#define UINT16_MAX 65535
#define INT16_C(n) n
#define UINT16_C(n) n
#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 4294967295u
#define INT32_C(n) n
#define UINT32_C(n) n##u
#define INT64_MAX 9223372036854775807l
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 18446744073709551615ul
#define INT64_C(n) n##l
#define UINT64_C(n) n##ul
#define INTPTR_MIN INT64_MIN
#define INTPTR_MAX INT64_MAX
#define UINTPTR_MAX UINT64_MAX
#define INTMAX_MIN INT64_MIN
#define INTMAX_MAX INT64_MAX
#define UINTMAX_MAX UINT64_MAX
#define PTRDIFF_MIN INT64_MIN
#define PTRDIFF_MAX INT64_MAX
#define SIZE_MAX UINT64_MAX
#define INTMAX_C(n) n##l
#define UINTMAX_C(n) n##ul
#endif
