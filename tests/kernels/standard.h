#pragma once
#include <complex>
#include <tuple>

struct Standard {
    float scale;
    std::complex<float> z;
    std::tuple<char, int, short> parts;
    std::complex<double> w;
};
