#include "shapes.hpp"

template <typename T, int POWER>
__global__ void power(geo::Span span, const T *x, T *y) {
    int i = span.first + blockIdx.x * blockDim.x + threadIdx.x;
    T product = 1;
    for (int step = 0; step < POWER && i < span.last; step++)
        product *= x[i];
    if (i < span.last)
        y[i] = product;
}

__constant__ geo::Span window;

template <geo::Rounding R, geo::Side S, geo::Box::Wall W>
__global__ void choose(int *out) {
    *out = 100 * (int)R + 10 * S + (int)W + window.last;
}

template <class T>
__global__ void put(T value, int *out) {
    *out = (int)(value * sizeof(T));
}

template <class T>
__global__ void add_parts(geo::Vector<T> v, int *out) {
    *out = (int)(v.parts[0] + v.parts[1]) + BONUS;
}

template <class F, class... Data>
__global__ void transform(F f, int *out, Data... data) {
    *out = f(data[0]...);
}

__global__ void plain(geo::Box box, geo::Box::Corner corner, Tally tally, geo::Side side,
                      geo::Rounding rounding, geo::Vector<unsigned long> v,
                      std::array<std::int64_t, 2> pair, std::true_type, const geo::Span *spans,
                      int *out) {
    *out = box.width() + corner.y + 2 * (int)tally.count + side + (int)rounding + (int)v.parts[1] +
           (int)pair[1] + (spans ? spans->last : 0);
}

template <class T>
__global__ void mixed(T value, geo::Span span, Tally tally, int *out) {
    *out = (int)value + span.last + (int)tally.count + 100 * std::is_enum<T>::value;
}
