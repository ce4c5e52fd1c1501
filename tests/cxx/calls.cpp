// Calls launchers as a templated program does, and checks what they computed.
#ifdef TYPES_FIRST
#include "shapes.hpp"
#endif
#include "calls.kl.h"
#include "tiles.kl.h"

#include <cstring>

#include "shapes.hpp"

#define EXPECT(condition)                                                                          \
    if (!(condition))                                                                              \
    std::printf("line %d: %s does not hold\n", __LINE__, #condition), std::exit(1)

// Stands for a pointer, as programs' own buffers do.
template <class T>
class Buffer {
  public:
    explicit Buffer(T value) : address() {
        T values[4] = {value, value, value, value};
        kl_check(kl_malloc(&address, sizeof values));
        kl_check(kl_memcpy(address, values, sizeof values));
    }
    Buffer(const Buffer &) = delete;
    ~Buffer() {
        kl_free(address);
    }
    operator T *() const {
        return static_cast<T *>(address);
    }
    T at(int i) const {
        T value;
        kl_check(kl_memcpy(&value, static_cast<T *>(address) + i, sizeof value));
        return value;
    }

  private:
    void *address;
};

template <class T, int POWER>
static void raise_three(T wanted) {
    Buffer<T> x(3);
    Buffer<T> y(0);
    const T *in = x;
    T *out = y;
    kl_policy policy = kl_policy();
    policy.config = "threads=32";
    kl_check(kl_prepare_power<POWER>(geo::Span{1, 2}, in, out));
    kl_check(kl_launch_power<POWER>(nullptr, geo::Span{1, 2}, in, out));
    EXPECT(y.at(0) == 0 && y.at(1) == wanted && y.at(2) == 0);
    kl_check(kl_launch_power_with<POWER, T>(&policy, {2, 3}, x, y));
    EXPECT(y.at(2) == wanted && y.at(3) == 0);
    kl_check(kl_launch_power<POWER>(NULL, kl_calls_geo_Span{3, 4}, x, y));
    EXPECT(y.at(3) == wanted);
    policy.config = "threads=2048";
    EXPECT(kl_prepare_power_with<POWER>(&policy, geo::Span{1, 2}, in, out) == KL_ERROR_CONFIG);
}

static void values_choose_the_instance() {
    Buffer<int> out(0);
    EXPECT((kl_handle_power<3, double>() == kl_handle_power_3_double()));
    kl_check(kl_launch_put(nullptr, 2.5F, out));
    EXPECT(out.at(0) == 10);
    kl_check(kl_launch_put(nullptr, static_cast<unsigned char>(7), out));
    EXPECT(out.at(0) == 7);
    kl_check(kl_launch_put<float>(nullptr, 3, out));
    EXPECT(out.at(0) == 12);
    kl_check(kl_launch_add_parts<-5>(nullptr, geo::Vector<float>{{1.5F, 2.5F}}, out));
    EXPECT(out.at(0) == -1);
    kl_check(kl_launch_add_parts_0_int(nullptr, geo::Vector<int>{{1, 2}}, out));
    EXPECT(out.at(0) == 3);

    kl_check(kl_launch_mixed(nullptr, geo::right, geo::Span{0, 10}, Tally{20}, out));
    EXPECT(out.at(0) == 135);
    kl_check(kl_launch_mixed(nullptr, 5U, geo::Span{0, 10}, Tally{20}, out));
    EXPECT(out.at(0) == 35);

    const geo::Span window = {0, 1000};
    geo::Span back = {};
    kl_check(kl_set_choose_window<geo::Rounding::down>(nullptr, &window, 1));
    kl_check(kl_launch_choose<geo::Rounding::down>(nullptr, out));
    EXPECT(out.at(0) == 932);
    kl_check(kl_launch_choose<geo::Rounding::up, geo::right>(nullptr, out));
    EXPECT(out.at(0) == 1151);
#if __cplusplus >= 201703L
    kl_check(kl_launch_choose<geo::Rounding::up, geo::left, geo::Box::Wall::near>(nullptr, out));
    EXPECT(out.at(0) == 1131);
#endif
    kl_check(kl_get_choose_window<geo::Rounding::up, geo::left>(nullptr, &back, 1));
    EXPECT(back.last == 1000);
}

template <class T>
static void functors_give_the_arguments() {
    Buffer<T> in(0);
    Buffer<T> out(0);
    kl_check(kl_launch_tile<ops::Fill<T>>(nullptr, 3, in, 5));
    kl_check(kl_launch_tile<ops::Add<T, geo::Rounding::down>>(nullptr, 4, out, in, {0, 2}));
    EXPECT(out.at(0) == 3 && out.at(2) == 3 && out.at(3) == -2);
    kl_check(kl_launch_tile<ops::Add<T, geo::Rounding::up>>(nullptr, 1, out, in, {0, 2}));
    EXPECT(out.at(0) == 7);

    T *address = in;
    int n = 1;
    T value = 0;
    kl_arg args[] = {kl_arg_bytes(&n, sizeof n), kl_arg_bytes(&address, sizeof address),
                     kl_arg_bytes(&value, sizeof value)};
    kl_selection chosen;
    kl_check(kl_kernel_selection(kl_handle_tile<ops::Fill<T>>(), nullptr, args, 3, &chosen));
    EXPECT(chosen.shape.block.x == 32);
}

static void functors_are_arguments() {
    Buffer<int> x(4);
    Buffer<int> out(0);
    kl_check(kl_launch_transform(nullptr, ops::Scale{3}, out, x));
    EXPECT(out.at(0) == 12);
    kl_check(kl_launch_transform(nullptr, ops::Sum(), out, x, out));
    EXPECT(out.at(0) == 16);
}

static void a_plain_entry_takes_both_kinds() {
    Buffer<int> out(0);
    Buffer<geo::Span> spans(geo::Span{0, 100});
    const std::array<std::int64_t, 2> pair = {{0, 20}};
    kl_check(kl_launch_plain(nullptr, geo::Box(1), geo::Box::Corner{0, 2}, Tally{2}, geo::right,
                             geo::Rounding::down, geo::Vector<unsigned long>{{0, 10}}, pair,
                             std::true_type(), static_cast<geo::Span *>(spans), out));
    EXPECT(out.at(0) == 141);
    kl_check(kl_launch_plain(nullptr, {1}, {0, 2}, {2}, kl_calls_geo_Side_left, 1, {{0, 10}}, {},
                             {}, NULL, out));
    EXPECT(out.at(0) == 21);
    auto as_pointer = kl_launch_plain;
    kl_check(as_pointer(nullptr, {7}, {}, {}, 0, 0, {}, {}, {}, NULL, out));
    EXPECT(out.at(0) == 7);
}

static void a_failure_is_an_exception() {
#ifdef __cpp_exceptions
    kl_policy policy = kl_policy();
    policy.config = "threads=7";
    try {
        kl_check(kl_prepare_power_with<2, float>(&policy, {0, 1}, nullptr, nullptr));
        EXPECT(false);
    } catch (const kl_error &error) {
        EXPECT(error.status() == KL_ERROR_CONFIG && std::strstr(error.what(), "threads"));
    }
#endif
}

int main() {
    if (kl_synchronize(nullptr) == KL_ERROR_NO_DEVICE)
        return std::puts("there is no GPU"), 77;
    raise_three<float, 2>(9);
    raise_three<double, 3>(27);
    values_choose_the_instance();
    functors_give_the_arguments<float>();
    functors_give_the_arguments<double>();
    functors_are_arguments();
    a_plain_entry_takes_both_kinds();
    a_failure_is_an_exception();
}
