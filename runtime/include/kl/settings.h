/* Process-wide settings. Each starts with the value of its KERNEL_LAUNCHER_* environment variable,
 * which is read once. A call replaces the value for all later launches. Strings are copied, and
 * NULL unsets a setting. */
#ifndef KL_SETTINGS_H
#define KL_SETTINGS_H

#include "kl/policy.h"

typedef enum kl_log_level {
    KL_LOG_DEBUG = 0,
    KL_LOG_INFO = 1,
    KL_LOG_WARNING = 2,
    KL_LOG_OFF = 3
} kl_log_level;

/* May run on any thread, including libkl's compiling threads. It must not call libkl. */
typedef void (*kl_log_callback)(kl_log_level level, const char *message, void *user);

KL_API void kl_configure_log(kl_log_level level);
KL_API void kl_configure_log_callback(kl_log_callback callback, void *user); /* NULL: stderr */

/* Where to look for wisdom, and for headers that are not embedded. Each takes a list of folders,
 * separated by ':', ';' or ','. */
KL_API kl_status kl_configure_wisdom(const char *folders);
KL_API kl_status kl_configure_include(const char *folders);

KL_API kl_status kl_configure_cache(const char *folder_or_off);
KL_API void kl_configure_cache_limit(uint64_t bytes); /* 0: the default, 1 GiB */

/* The name under which wisdom is looked up, in place of the device's own. */
KL_API kl_status kl_configure_gpu_name(const char *name);

/* Pins configurations, like KERNEL_LAUNCHER_CONFIG: "axpy_*: threads=128, ITEMS=2; sum: TILE=16" */
KL_API kl_status kl_configure_pins(const char *pins);

/* Which kernels to capture: patterns of tuning keys, separated by ',', '|' or ';'. A launch that
 * has wisdom for its device and size is captured only if a `force` pattern matches. */
KL_API kl_status kl_configure_capture(const char *patterns);
KL_API kl_status kl_configure_capture_force(const char *patterns);
KL_API kl_status kl_configure_capture_dir(const char *folder);
KL_API void kl_configure_capture_skip(uint64_t launches);

/* "1" logs a profile at exit. With a folder's name, the profile is written there as JSON. */
KL_API kl_status kl_configure_profile(const char *on_or_folder);

KL_API void kl_configure_strict(bool strict);
KL_API void kl_configure_location(kl_location location);

/* How kernels are compiled for the host location. */
typedef enum kl_host_build {
    KL_HOST_BUILD_FAST = 0,
    KL_HOST_BUILD_DEBUG = 1,  /* not optimised, so that a debugger sees every variable */
    KL_HOST_BUILD_ADDRESS = 2 /* the same, with AddressSanitizer */
} kl_host_build;

KL_API kl_status kl_configure_host_build(kl_host_build build);

/* Makes every kernel read its wisdom again, at its next launch. */
KL_API void kl_wisdom_reload(void);

#endif
