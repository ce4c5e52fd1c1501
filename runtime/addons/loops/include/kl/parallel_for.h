/* A loop written in place that runs on the device or on the host.
 *
 *     KL_PARALLEL_FOR(status, &policy, i, 0, n, (a, x, y), { y[i] += a * x[i]; });
 *
 * runs the body for each int64_t i from 0 to n - 1, in any order, and sets `status`. List the 1 to
 * 32 variables that the body uses in parentheses. Each must be a number or a pointer to numbers,
 * and the body gets read-only copies. On the device, the loop is queued on the policy's stream. On
 * the host, it has ended when the macro returns. */
#ifndef KL_PARALLEL_FOR_H
#define KL_PARALLEL_FOR_H

#include "kl/kl.h"

/* What follows is the macro's machinery, not for direct use. */

typedef struct kl_loop {
    const char *file;
    int line;
    const char *index, *body;
    bool is_c;
    kl_kernel *kernel; /* made and owned by libkl */
} kl_loop;

/* `captures` has each variable's type and name. The first two `args` are for the loop's range. */
KL_API kl_status kl_loop_launch(kl_loop *loop, const kl_policy *policy, int64_t begin, int64_t end,
                                const char *const *captures, kl_arg *args, size_t count);

/* clang-format off */
#define KL_LOOP_TYPES_(f)                                                                          \
    f(bool) f(char) f(signed char) f(unsigned char) f(short) f(unsigned short) f(int) f(unsigned)  \
    f(long) f(unsigned long) f(long long) f(unsigned long long) f(float) f(double)

#ifdef __cplusplus
#define KL_LOOP_NAMES_(type)                                                                       \
    static inline const char *kl_loop_type_(type) { return #type; }                                \
    static inline const char *kl_loop_type_(type *) { return #type " *"; }                         \
    static inline const char *kl_loop_type_(const type *) { return "const " #type " *"; }
KL_LOOP_TYPES_(KL_LOOP_NAMES_)
#define KL_LOOP_TYPE_(variable) kl_loop_type_(variable)
#define KL_LOOP_AUTO_ const auto
#define KL_LOOP_IS_C_ false
#else
#define KL_LOOP_NAMES_(type) , type: #type, type *: #type " *", const type *: "const " #type " *"
#define KL_LOOP_TYPE_(variable) _Generic((variable) KL_LOOP_TYPES_(KL_LOOP_NAMES_))
#define KL_LOOP_AUTO_ __extension__ const __auto_type
#define KL_LOOP_IS_C_ true
#endif

#ifdef _OPENMP
#define KL_LOOP_THREADS_ _Pragma("omp parallel for")
#else
#define KL_LOOP_THREADS_
#endif

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define KL_LOOP_POLICY_(policy) kl_per_thread_policy(policy)
#else
#define KL_LOOP_POLICY_(policy) (policy)
#endif

#define KL_LOOP_OPEN_(...) __VA_ARGS__
#define KL_LOOP_TEXT_(...) #__VA_ARGS__
#define KL_LOOP_SAVE_(variable) KL_LOOP_AUTO_ kl_captured_##variable = (variable);
#define KL_LOOP_SHADOW_(variable) KL_LOOP_AUTO_ variable = kl_captured_##variable; (void)variable;
#define KL_LOOP_DECLARE_(variable) KL_LOOP_TYPE_(variable), #variable,

#define KL_PARALLEL_FOR(status, policy, index, begin, end, captures, ...)                          \
    do {                                                                                           \
        const kl_policy *const kl_policy_ = KL_LOOP_POLICY_(policy);                               \
        const int64_t kl_begin_ = (int64_t)(begin);                                                \
        const int64_t kl_end_ = (int64_t)(end);                                                    \
        if (kl_policy_location(kl_policy_) == KL_LOCATION_HOST) {                                  \
            KL_EACH_(KL_LOOP_SAVE_, KL_LOOP_OPEN_ captures)                                        \
            _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"")          \
            KL_LOOP_THREADS_                                                                       \
            for (int64_t kl_index_ = kl_begin_; kl_index_ < kl_end_; kl_index_++) {                \
                const int64_t index = kl_index_;                                                   \
                KL_EACH_(KL_LOOP_SHADOW_, KL_LOOP_OPEN_ captures)                                  \
                for (int kl_once_ = 1; kl_once_; kl_once_ = 0) { (void)index; __VA_ARGS__; }       \
            }                                                                                      \
            _Pragma("GCC diagnostic pop")                                                          \
            (status) = KL_OK;                                                                      \
        } else {                                                                                   \
            static kl_loop kl_loop_ = {__FILE__, __LINE__, #index, KL_LOOP_TEXT_(__VA_ARGS__),     \
                                       KL_LOOP_IS_C_, NULL};                                       \
            const char *const kl_captures_[] = {KL_EACH_(KL_LOOP_DECLARE_, KL_LOOP_OPEN_ captures)};\
            kl_arg kl_args_[] = {KL_ARG(kl_begin_), KL_ARG(kl_end_),                               \
                                 KL_EACH_(KL_ARG_ITEM_, KL_LOOP_OPEN_ captures)};                  \
            (status) = kl_loop_launch(&kl_loop_, kl_policy_, kl_begin_, kl_end_, kl_captures_,     \
                                      kl_args_, sizeof kl_args_ / sizeof *kl_args_);               \
        }                                                                                          \
    } while (0)
/* clang-format on */

#endif
