/* The process-wide settings, from the environment and the kl_configure_ calls. */
#ifndef KLI_SETTINGS_H
#define KLI_SETTINGS_H

#include <stdatomic.h>

#include "kl/settings.h"

/* Strings are NULL when unset, and are never freed. */
typedef struct kli_settings {
    const char *wisdom, *include, *cache, *gpu_name, *pins;
    const char *capture, *capture_force, *capture_dir, *profile;
    uint64_t cache_limit, capture_skip;
    bool strict;
    kl_location location;
    kl_host_build host_build;
} kli_settings;

#define KLI_YES "1 true True TRUE yes Yes YES on On ON"
#define KLI_NO "0 false False FALSE no No NO off Off OFF"
#define KLI_FOLDER_SEPARATORS ":;,"

kli_settings kli_settings_now(void);

/* Rises when a setting changes or wisdom is to be read again. Never 0. */
extern _Atomic uint64_t kli_settings_version;

/* Set for good once anything is to be captured or profiled. */
extern atomic_bool kli_is_watching;

/* Rises when the include folders or the host build change. */
extern _Atomic uint64_t kli_include_version;

/* Rises with the settings' version, and whenever else a remembered launch may have become wrong.
 * Never 0. */
extern _Atomic uint64_t kli_generation;

#endif
