/* The loop over a block's threads, and what the module shows libkl. */
#pragma once

#ifdef __clang__
namespace __kl { struct compiled_by_clang; } /* libkl looks for this, to choose its flags */
#define __KL_KEPT __attribute__((used))
#else
#define __KL_KEPT __attribute__((used, externally_visible))
#endif
#define __KL_VISIBLE extern "C" __KL_KEPT __attribute__((visibility("default")))

namespace __kl {
/* A copy of the launcher's bytes, which need not be aligned. */
template <class T> struct argument {
    union { T value; };
    argument(const void *bytes) { __builtin_memcpy((void *)&value, bytes, sizeof value); }
    ~argument() {}
    T &get() { return value; }
};
template <class T> struct argument<T &> : argument<T *> {
    using argument<T *>::argument;
    T &get() { return *this->value; }
};

template <auto kernel, class... Arguments> void run_threads(unsigned first, Arguments &&...arguments) {
    const dim3 size = blockDim;
    unsigned x = 0, y = 0, z = 0;
    if (first)
        x = first % size.x, y = first / size.x % size.y, z = first / size.x / size.y;
    has_waited = false;
    for (; z < size.z; z++, y = 0) {
        for (; y < size.y; y++, x = 0) {
            threadIdx.y = y;
            threadIdx.z = z;
            for (; x < size.x; x++) {
                threadIdx.x = x;
                kernel(arguments.get()...);
                if (has_waited)
                    return;
            }
        }
    }
}

template <unsigned...> struct indices {};
#ifdef __clang__
template <class, unsigned... numbers> struct counted { using type = indices<numbers...>; };
template <unsigned count> using indices_below = typename __make_integer_seq<counted, unsigned, count>::type;
#else
template <unsigned count> using indices_below = indices<__integer_pack(count)...>;
#endif

template <auto kernel, class... Parameters, unsigned... positions>
void unpack(void (*)(Parameters...), indices<positions...>, unsigned first) {
    run_threads<kernel>(first, argument<Parameters>(block->args[positions])...);
}

template <unsigned count> struct sizes { unsigned bytes[count + 1]; };
template <class... Parameters> constexpr sizes<sizeof...(Parameters)> sizes_of(void (*)(Parameters...)) {
    return {{sizeof(argument<Parameters>)...}};
}

template <auto kernel> void run(kli_block *given, unsigned first) {
    block = given;
    blockIdx = {given->index[0], given->index[1], given->index[2]};
    blockDim = {given->size[0], given->size[1], given->size[2]};
    gridDim = {given->grid[0], given->grid[1], given->grid[2]};
    unpack<kernel>(kernel, indices_below<sizeof sizes_of(kernel) / sizeof(unsigned) - 1>(), first);
}

template <class T> constexpr kli_variable variable(const char *name, T *address) {
    return {name, address, sizeof *address};
}

struct check_site { const char *file; unsigned line, column; };

/* Once for each site, which its column remembers. */
inline void warn(check_site *site, const char *what) {
    kli_place place = {what, site->file, (int)site->line};
    if (__atomic_load_n(&site->column, __ATOMIC_RELAXED) != ~0u && block->warn(block, &place))
        __atomic_store_n(&site->column, ~0u, __ATOMIC_RELAXED);
}
} // namespace __kl

#define __KL_EXPORT(...) \
    static const kli_variable __kl_variables[] = {__VA_ARGS__}; \
    __KL_VISIBLE const auto kli_parameters = ::__kl::sizes_of(__kl_kernel); \
    __KL_VISIBLE const kli_entry_table kli_entry = {::__kl::run<__kl_kernel>, __kl_variables};

/* The compiler's checks call these, where the processor would end the whole program, or where C++
 * leaves the result open and a GPU's is not the processor's. */
#define __KL_HANDLER(name) \
    extern "C" __KL_KEPT void __kl_##name(__kl::check_site *, size_t) __asm__("__ubsan_handle_" #name); \
    extern "C" void __kl_##name(__kl::check_site *site, size_t value)
__KL_HANDLER(float_cast_overflow) { __kl::warn(site, "a float is cast to an integer that cannot hold it"); }
__KL_HANDLER(shift_out_of_bounds) { __kl::warn(site, "a shift is negative or as wide as its type"); }
__KL_HANDLER(divrem_overflow) { __kl::fail("integer division by zero", {site->file, (int)site->line}); }
__KL_HANDLER(missing_return) {
    __kl::fail("a function ends without returning its value", {site->file, (int)site->line});
}
#ifndef __OPTIMIZE__
__KL_HANDLER(type_mismatch_v1) {
    __kl::fail(value ? "misaligned address" : "use of a null pointer", {site->file, (int)site->line});
}
#ifdef __clang__
__KL_HANDLER(alignment_assumption) { __kl::fail("misaligned address", {site->file, (int)site->line}); }
#endif
#endif

/* The little of the C++ library that the language itself calls. */
extern "C" __KL_KEPT int __cxa_thread_atexit(void (*)(void *), void *, void *) noexcept { return 0; }
extern "C" __KL_KEPT void __cxa_pure_virtual() { __kl::fail("a pure virtual function is called", __kl::caller::here()); }
inline void *operator new(size_t size) { return malloc(size); }
inline void *operator new[](size_t size) { return malloc(size); }
template <class T> void *operator new(size_t, T *place) noexcept { return place; }
inline void operator delete(void *pointer) noexcept { free(pointer); }
inline void operator delete[](void *pointer) noexcept { free(pointer); }
inline void operator delete(void *pointer, size_t) noexcept { free(pointer); }
inline void operator delete[](void *pointer, size_t) noexcept { free(pointer); }

#ifdef __KL_ADDRESS
__KL_VISIBLE const int kli_is_sanitized = 1;
/* Thread-local variables are laid out with the initialised first, and then by falling alignment.
 * So these two leave gaps before the first shared variable and after the last. */
extern "C" {
__KL_KEPT __attribute__((visibility("default"))) thread_local char __kl_anchor = 1;
__KL_KEPT __attribute__((visibility("default"), aligned(16384))) thread_local char __kl_gap[4096];
}
/* Counts only where the sanitizer comes in with this module, long after the program's start. */
__KL_VISIBLE __attribute__((no_sanitize("address", "undefined"))) const char *__asan_default_options() {
    return "verify_asan_link_order=0:detect_leaks=0";
}
#endif
