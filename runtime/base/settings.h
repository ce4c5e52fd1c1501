/* The process-wide settings, from the environment and the kl_configure_ calls. */
#ifndef KLI_SETTINGS_H
#define KLI_SETTINGS_H

#include <stdatomic.h>

#include "kl/settings.h"

/* Strings are NULL when unset, and are never freed. */
typedef struct kli_settings {
    const char *wisdom, *include, *cache, *gpu_name, *pins;
    uint64_t cache_limit;
    bool strict;
    kl_location location;
    kl_host_build host_build;
} kli_settings;

#define KLI_FOLDER_SEPARATORS ":;,"

kli_settings kli_settings_now(void);

/* Rises when a setting changes or wisdom is to be read again. Never 0. */
extern _Atomic uint64_t kli_settings_version;

/* Rises when the include folders or the host build change. */
extern _Atomic uint64_t kli_include_version;

/* Rises with the settings' version, and whenever else a remembered launch may have become wrong.
 * Never 0. */
extern _Atomic uint64_t kli_generation;

#endif
