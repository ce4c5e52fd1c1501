/* The one error pattern: return a status, and leave the message for kl_last_error. */
#ifndef KLI_ERROR_H
#define KLI_ERROR_H

#include "kl/status.h"

#define KLI_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define KLI_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define KLI_COLD __attribute__((cold, noinline))
/* Kept out of the launch path, which is otherwise flattened into one function. */
#define KLI_APART __attribute__((noinline))
/* Calls the function with the variable's address, however its block is left. */
#define KLI_AT_BLOCK_END(function) __attribute__((cleanup(function), unused))
#define KLI_LIKELY(condition) __builtin_expect(!!(condition), 1)

/* The arguments may include kl_last_error(), to add context to it. */
__attribute__((cold)) KLI_PRINTF(1) void kli_set_error(const char *format, ...);

#define KLI_FAIL(status, ...) (kli_set_error(__VA_ARGS__), (kl_status)(status))
#define KLI_NO_MEMORY() KLI_FAIL(KL_ERROR_MEMORY, "out of host memory")

#define KLI_TRY(call)                                                                              \
    do {                                                                                           \
        kl_status tried_ = (call);                                                                 \
        if (!KLI_LIKELY(tried_ == KL_OK))                                                          \
            return tried_;                                                                         \
    } while (0)

#define KLI_NEED(allocation)                                                                       \
    do {                                                                                           \
        if (!(allocation))                                                                         \
            return KLI_NO_MEMORY();                                                                \
    } while (0)

#endif
