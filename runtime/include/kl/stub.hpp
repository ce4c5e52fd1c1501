/* What the C++ part of a generated header is made of. It changes between releases.
 * Template parameters have a prefix, since CUDA programs often define macros such as T. */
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
#define KL_KNOWS_ENUMS 1
#else
#define KL_ANY_ENUM long long
#define KL_KNOWS_ENUMS 0
#endif

#define KL_ASSERT_SIZE(type, name, size, alignment)                                                \
    static_assert(sizeof(type) == (size) && alignof(type) == (alignment),                          \
                  "the host's " name " is not the kernel's: do both see the same macros?")
#define KL_ASSERT_MEMBER(type, name, member, offset, size, is_real)                                \
    static_assert(                                                                                 \
        offsetof(type, member) == (offset) && sizeof(std::declval<type &>().member) == (size) &&   \
            kl_cxx::holds_reals<decltype(std::declval<type &>().member)>::value == (is_real),      \
        "the kernel's " name "." #member " has another type or place")
#define KL_ASSERT_POINTER(type, name, member, size, is_real)                                       \
    static_assert(sizeof(*std::declval<type &>().member) == (size) &&                              \
                      kl_cxx::points_to_reals<decltype(std::declval<type &>().member)>::value ==   \
                          (is_real),                                                               \
                  "the kernel's " name "." #member " points to another type")

namespace kl_cxx {

template <bool holds>
using only_if = typename std::enable_if<holds, int>::type;
template <class kl_T>
using bare = typename std::remove_cv<kl_T>::type;
template <class kl_T>
using holds_reals = std::is_floating_point<typename std::remove_all_extents<kl_T>::type>;
template <class kl_T>
using points_to_reals =
    holds_reals<typename std::remove_reference<decltype(*std::declval<kl_T>())>::type>;

/* A type that the header cannot declare is known by the name that the compiler prints for it. */

template <class kl_T>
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

template <class kl_T>
constexpr bool is_named(const char *name) {
    return spells(past(printed<kl_T>(), '='), name, ' ');
}

/* Whether the given type is the C type, but with a type that `kl_Own` knows where that has a
 * mirror. */
template <class kl_T, class kl_C, class kl_Own>
struct stands_for {
    typedef kl_T innermost;
    static constexpr bool value = kl_Own::template is<kl_T>();
};
template <class kl_T, class kl_C, class kl_Own>
struct stands_for<kl_T, kl_C *, kl_Own> : std::false_type {};
template <class kl_T, class kl_C, class kl_Own>
struct stands_for<kl_T *, kl_C *, kl_Own> : stands_for<bare<kl_T>, bare<kl_C>, kl_Own> {
    static constexpr bool value = stands_for<bare<kl_T>, bare<kl_C>, kl_Own>::value &&
                                  std::is_const<kl_T>::value <= std::is_const<kl_C>::value;
};
template <class kl_T, class kl_C, std::size_t count, class kl_Own>
struct stands_for<kl_T[count], kl_C[count], kl_Own> : stands_for<bare<kl_T>, bare<kl_C>, kl_Own> {};

/* A pointer may lead to a type that the caller has not defined. */
template <class kl_Own, class kl_T, std::size_t = sizeof(kl_T)>
void assert_layout(int) {
    kl_Own::template assert_layout<kl_T>();
}
template <class kl_Own, class kl_T>
void assert_layout(...) {}

template <class kl_C, class kl_T>
kl_C copy_as(const kl_T &value) {
    kl_C copy = kl_C();
    if (!std::is_empty<kl_T>::value)
        __builtin_memcpy(&copy, __builtin_addressof(value), sizeof copy);
    return copy;
}

/* An argument of the C type, or of the caller's own type that it mirrors. An enum's mirror is an
 * integer, which must not choose among instances. */
template <class kl_C, class kl_Own, bool takes_mirror = true>
class own {
    struct nothing {
        explicit nothing(int);
    };

  public:
    own(typename std::conditional<takes_mirror, kl_C, nothing>::type mirror) : value(mirror) {}

    template <class kl_T, class kl_Plain = typename std::decay<kl_T>::type,
              only_if<stands_for<kl_Plain, kl_C, kl_Own>::value> = 0>
    own(kl_T &&given) : value(copy_as<kl_C, kl_Plain>(given)) {
        kl_cxx::assert_layout<kl_Own, typename stands_for<kl_Plain, kl_C, kl_Own>::innermost>(0);
    }

    operator kl_C() const {
        return value;
    }

  private:
    kl_C value;
};

/* An argument that gives a template its type, and so is not converted. What only stands for a
 * pointer, such as nullptr or a span, still is. */
template <class kl_P>
class exactly {
    template <class kl_T>
    using pointee = bare<typename std::remove_pointer<kl_T>::type>;
    template <class kl_T>
    using is_like = std::integral_constant<
        bool, std::is_same<pointee<kl_T>, pointee<typename std::decay<kl_P>::type>>::value ||
                  (std::is_pointer<kl_P>::value && !std::is_pointer<kl_T>::value)>;

  public:
    template <class kl_T, only_if<is_like<typename std::decay<kl_T>::type>::value> = 0,
              only_if<std::is_convertible<kl_T, kl_P>::value> = 0>
    exactly(kl_T &&given) : value(std::forward<kl_T>(given)) {}

    operator kl_P() const {
        return value;
    }

  private:
    kl_P value;
};

/* A template argument that the caller left out. */
struct deduced;

template <class kl_P, class... kl_Names>
struct parameter {
    typedef kl_P type;
};
template <class kl_P, class kl_First, class... kl_Rest>
struct parameter<kl_P, kl_First, kl_Rest...> : parameter<kl_P, kl_Rest...> {};
template <class kl_P, class... kl_Rest>
struct parameter<kl_P, deduced, kl_Rest...> {
    typedef exactly<kl_P> type;
};

/* The type of a parameter from which the template arguments `kl_Names` can be deduced. */
template <class kl_P, class... kl_Names>
using deducing = typename parameter<kl_P, kl_Names...>::type;

template <class kl_C, class kl_Own, class kl_P>
kl_C as_mirror(kl_P given) {
    return own<kl_C, kl_Own>(given);
}

template <class kl_T, class kl_Listed>
constexpr bool is() {
    return std::is_same<kl_T, deduced>::value || std::is_same<kl_T, kl_Listed>::value;
}

template <class kl_T>
constexpr bool is(const char *name) {
    return std::is_same<kl_T, deduced>::value || is_named<kl_T>(name);
}

/* The type of a value that the caller left out. */
enum left_out : long long {
};

template <class kl_T>
constexpr bool is_enum(const char *name) {
    return std::is_same<kl_T, left_out>::value || !KL_KNOWS_ENUMS || is_named<kl_T>(name);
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
template <class... kl_Instances>
struct none_of
    : std::is_same<answers<false, kl_Instances::value...>, answers<kl_Instances::value..., false>> {
};
struct anything {
    template <class... kl_T>
    anything(kl_T &&...) {}
};
template <class...>
struct never : std::false_type {};

} // namespace kl_cxx

#endif
