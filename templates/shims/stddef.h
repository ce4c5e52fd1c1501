#pragma once
namespace std {
using ::ptrdiff_t;
using ::size_t;
typedef decltype(nullptr) nullptr_t;
}
#ifndef offsetof
#define offsetof(type, member) ((size_t)&((type *)0)->member)
#endif
