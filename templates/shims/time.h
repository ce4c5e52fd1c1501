#pragma once
typedef long long time_t;
namespace std {
using ::clock;
using ::clock_t;
using ::time_t;
}
