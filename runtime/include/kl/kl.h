/* libkl: selects, compiles and launches CUDA kernels. Every function is thread-safe. */
#ifndef KL_KL_H
#define KL_KL_H

#include "kl/kernel.h"
#include "kl/memory.h"
#include "kl/policy.h"
#include "kl/settings.h"
#include "kl/shape.h"
#include "kl/spec.h"
#include "kl/status.h"

/* In code built with per-thread default streams, a NULL stream means the thread's own stream. libkl
 * is not built that way, so these macros translate the stream in the caller's file. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define kl_synchronize(stream) kl_synchronize(kl_per_thread_stream(stream))
#define kl_synchronize_with(policy) kl_synchronize_with(kl_per_thread_policy(policy))
#define kl_memcpy(...) kl_memcpy_with(NULL, __VA_ARGS__)
#define kl_memcpy_with(policy, ...) kl_memcpy_with(kl_per_thread_policy(policy), __VA_ARGS__)
#define kl_kernel_launch(kernel, policy, ...)                                                      \
    kl_kernel_launch(kernel, kl_per_thread_policy(policy), __VA_ARGS__)
#define kl_kernel_set_symbol(kernel, policy, ...)                                                  \
    kl_kernel_set_symbol(kernel, kl_per_thread_policy(policy), __VA_ARGS__)
#define kl_kernel_get_symbol(kernel, policy, ...)                                                  \
    kl_kernel_get_symbol(kernel, kl_per_thread_policy(policy), __VA_ARGS__)
#endif

#endif
