#pragma once
typedef long time_t;
namespace std {
using ::clock;
using ::clock_t;
using ::time_t;
}
