// The types that a C++ program shares with its kernels.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__
#define DEVICE __device__
#else
#define DEVICE
#endif

namespace geo {
struct Span {
    int first, last;
#ifdef SPAN_HAS_MORE
    int step;
#endif
};

enum class Rounding : short {
    down = -1,
    up = 1
};

enum Side {
    left = 3,
    right = 5
};

inline namespace v2 {
template <class T, std::size_t N = 2>
struct Vector {
    T parts[N];
};
} // namespace v2

struct Point {
#ifdef CORNER_IS_REAL
    float x, y;
#else
    int x, y;
#endif
};

class Box {
  public:
    enum class Wall {
        near = 1,
        far = 2
    };
    struct Corner : Point {
        Corner() = default;
        Corner(int across, int down) {
            x = across, y = down;
        }
    };

    explicit Box(int width) : width_(width) {}
    DEVICE int width() const {
        return width_;
    }

  private:
    int width_;
};
} // namespace geo

typedef struct {
    unsigned long count;
} Tally;

namespace ops {
struct Preferences {
    const char *name;
    int block;
};

template <class T>
struct Fill {
#ifndef __CUDACC_RTC__
    static constexpr Preferences wants = {"ops::fill, as it's called", 32};
#endif
    template <class Level>
    DEVICE void operator()(int i, Level, T *__restrict__ out, T value) const {
        out[i] = value;
    }
};

template <class T, geo::Rounding R>
struct Add {
#ifndef __CUDACC_RTC__
    static constexpr Preferences wants = {"ops::add", 128};
#endif
    template <class Level>
    DEVICE void operator()(int i, Level, T *out, const T *in, const geo::Span &span) const {
        out[i] = in[i] + span.last * (int)R;
    }
};

struct Scale {
    int factor;
    DEVICE int operator()(int x) const {
        return factor * x;
    }
};

struct Sum {
    DEVICE int operator()(int x, const int &y) const {
        return x + y;
    }
};
} // namespace ops
