/* What the C++ part of a generated header is made of. It changes between releases. */
#ifndef KL_STUB_HPP
#define KL_STUB_HPP

#include <cstddef>
#include <type_traits>
#include <utility>

#include "kl/check.hpp"
#include "kl/stub.h"

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define KL_CALLERS(what, value) kl_per_thread_##what(value)
#else
#define KL_CALLERS(what, value) value
#endif

/* The type of a template parameter whose enum cannot be declared ahead. */
#ifdef __cpp_nontype_template_parameter_auto
#define KL_ANY_ENUM auto
#else
#define KL_ANY_ENUM long long
#endif

#define KL_ASSERT_SIZE(type, name, size, alignment)                                                \
    static_assert(sizeof(type) == (size) && alignof(type) == (alignment),                          \
                  "the host's " name " is not the kernel's: do both see the same macros?")
#define KL_ASSERT_MEMBER(type, name, member, offset, size, is_real)                                \
    static_assert(                                                                                 \
        offsetof(type, member) == (offset) && sizeof(std::declval<type &>().member) == (size) &&   \
            kl_cxx::holds_reals<decltype(std::declval<type &>().member)>::value == (is_real),      \
        "the kernel's " name "." #member " has another type or place")

namespace kl_cxx {

template <bool holds>
using only_if = typename std::enable_if<holds, int>::type;
template <class T>
using bare = typename std::remove_cv<T>::type;
template <class T>
using holds_reals = std::is_floating_point<typename std::remove_all_extents<T>::type>;

/* A type that the header cannot declare is known by the name that the compiler prints for it. */

template <class T>
constexpr const char *printed() {
    return __PRETTY_FUNCTION__;
}

constexpr const char *past(const char *text, char last) {
    return *text == last ? text + 1 : past(text + 1, last);
}

constexpr bool starts(const char *text, const char *start) {
    return !*start || (*text == *start && starts(text + 1, start + 1));
}

constexpr bool is_anonymous_scope(const char *text) {
    return starts(text, "{anonymous}::") || starts(text, "(anonymous namespace)::") ||
           starts(text, "<unnamed>::");
}

/* Whether the name that starts here has a "::" after it. */
constexpr bool is_scope(const char *text) {
    return *text == ':' || (*text != ']' && *text != '<' && *text != ',' && is_scope(text + 1));
}

constexpr bool says_signed(const char *text, char before) {
    return before != 'n' && starts(text, "signed ") && !starts(text, "signed char");
}

/* Past what only some compilers print here, such as std::__cxx11::, "signed long" and 3UL. */
constexpr const char *past_extra(const char *text, char before) {
    return is_anonymous_scope(text) || (before == ':' && starts(text, "__") && is_scope(text))
               ? past(text, ':') + 1
           : starts(text, "__nv_bool") ? text + 5
           : says_signed(text, before) ? past(text, ' ')
           : *text == ' ' || ((*text == 'U' || *text == 'L') && before >= '0' && before <= '9')
               ? text + 1
               : text;
}

/* `name` has no spaces. */
constexpr bool spells(const char *text, const char *name, char before) {
    return *text && *text == *name && !is_anonymous_scope(text) && !says_signed(text, before)
               ? spells(text + 1, name + 1, *text)
           : past_extra(text, before) != text ? spells(past_extra(text, before), name, before)
                                              : !*name && *text == ']';
}

template <class T>
constexpr bool is_named(const char *name) {
    return spells(past(printed<T>(), '='), name, ' ');
}

/* Whether T is the C type, but with a type that `Own` knows where that has a mirror. */
template <class T, class C, class Own>
struct stands_for {
    typedef T innermost;
    static constexpr bool value = Own::template is<T>();
};
template <class T, class C, class Own>
struct stands_for<T, C *, Own> : std::false_type {};
template <class T, class C, class Own>
struct stands_for<T *, C *, Own> : stands_for<bare<T>, bare<C>, Own> {
    static constexpr bool value = stands_for<bare<T>, bare<C>, Own>::value &&
                                  std::is_const<T>::value <= std::is_const<C>::value;
};
template <class T, class C, std::size_t count, class Own>
struct stands_for<T[count], C[count], Own> : stands_for<bare<T>, bare<C>, Own> {};

/* A pointer may lead to a type that the caller has not defined. */
template <class Own, class T, std::size_t = sizeof(T)>
void assert_layout(int) {
    Own::template assert_layout<T>();
}
template <class Own, class T>
void assert_layout(...) {}

template <class C, class T>
C copy_as(const T &value) {
    C copy = C();
    if (!std::is_empty<T>::value)
        __builtin_memcpy(&copy, __builtin_addressof(value), sizeof copy);
    return copy;
}

/* An argument of the C type, or of the caller's own type that it mirrors. */
template <class C, class Own>
class own {
  public:
    own(C mirror) : value(mirror) {}

    template <class T, class Plain = typename std::decay<T>::type,
              only_if<stands_for<Plain, C, Own>::value> = 0>
    own(T &&given) : value(copy_as<C, Plain>(given)) {
        kl_cxx::assert_layout<Own, typename stands_for<Plain, C, Own>::innermost>(0);
    }

    operator C() const {
        return value;
    }

  private:
    C value;
};

/* An argument that gives a template its type, and so is not converted. What only stands for a
 * pointer, such as nullptr or a span, still is. */
template <class P>
class exactly {
    template <class T>
    using pointee = bare<typename std::remove_pointer<T>::type>;
    template <class T>
    using is_like = std::integral_constant<
        bool, std::is_same<pointee<T>, pointee<typename std::decay<P>::type>>::value ||
                  (std::is_pointer<P>::value && !std::is_pointer<T>::value)>;

  public:
    template <class T, only_if<is_like<typename std::decay<T>::type>::value> = 0,
              only_if<std::is_convertible<T, P>::value> = 0>
    exactly(T &&given) : value(std::forward<T>(given)) {}

    operator P() const {
        return value;
    }

  private:
    P value;
};

/* A template argument that the caller left out. */
struct deduced;

template <class P, class... Names>
struct parameter {
    typedef P type;
};
template <class P, class First, class... Rest>
struct parameter<P, First, Rest...> : parameter<P, Rest...> {};
template <class P, class... Rest>
struct parameter<P, deduced, Rest...> {
    typedef exactly<P> type;
};

/* The type of a parameter from which the template arguments `Names` can be deduced. */
template <class P, class... Names>
using deducing = typename parameter<P, Names...>::type;

template <class C, class Own, class P>
C as_mirror(P given) {
    return own<C, Own>(given);
}

template <class T, class Listed>
constexpr bool is() {
    return std::is_same<T, deduced>::value || std::is_same<T, Listed>::value;
}

template <class T>
constexpr bool is(const char *name) {
    return std::is_same<T, deduced>::value || is_named<T>(name);
}

/* The results of an instance's functions, if the template arguments are its own. */
template <bool>
struct when : std::false_type {};
template <>
struct when<true> : std::true_type {
    typedef kl_status status;
    typedef kl_kernel *handle;
};

/* For the overloads that a call gets if no instance takes it. */
template <bool...>
struct answers;
template <class... Instances>
struct none_of
    : std::is_same<answers<false, Instances::value...>, answers<Instances::value..., false>> {};
struct anything {
    template <class... T>
    anything(T &&...) {}
};
template <class...>
struct never : std::false_type {};

} // namespace kl_cxx

#endif
