// Templated C++ calls a launcher with its own types.
#include <cstdio>
#include <vector>

#include "shape.hpp"
#include "templates.kl.h"

// Raises 1, 2, 3, ... to a power, and gives the last result.
template <typename T, int POWER>
static T last_power(int n) {
    std::vector<T> values;
    for (int i = 1; i <= n; i++)
        values.push_back(static_cast<T>(i));
    size_t bytes = values.size() * sizeof(T);
    T *x;
    T *y;
    kl_check(kl_malloc(reinterpret_cast<void **>(&x), bytes));
    kl_check(kl_malloc(reinterpret_cast<void **>(&y), bytes));
    kl_check(kl_memcpy(x, values.data(), bytes));

    kl_check(kl_launch_raise<POWER>(nullptr, geo::Span{0, n}, x, y));

    kl_check(kl_memcpy(values.data(), y, bytes));
    kl_check(kl_free(x));
    kl_check(kl_free(y));
    return values.back();
}

int main() try {
    float square = last_power<float, 2>(1000);
    double cube = last_power<double, 3>(1000);
    std::printf("templates: 1000 squared is %.0f, and cubed %.0f\n", square, cube);
    return square == 1e6F && cube == 1e9 ? 0 : 1;
} catch (const kl_error &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return error.status() == KL_ERROR_NO_DEVICE ? 77 : 1;
}
