/* The process-wide settings, from the environment and the kl_configure_ calls. */
#ifndef KLI_SETTINGS_H
#define KLI_SETTINGS_H

#include <stdatomic.h>

#include "base/environment.h"
#include "kl/settings.h"

/* Its text is never freed. */
kli_reading kli_setting(kli_variable setting);

/* As if its variable had held the text. */
kl_status kli_setting_replace(kli_variable setting, const char *text);

/* Adds the folders or the patterns that a setting lists. */
kl_status kli_setting_list(kli_arena *arena, kli_variable setting, kli_strings *items);

/* Rises when a setting changes or wisdom is to be read again. Never 0. */
extern _Atomic uint64_t kli_settings_version;

/* Rises when the include folders or the host build change. */
extern _Atomic uint64_t kli_include_version;

/* Rises with the settings' version, and whenever else a remembered launch may have become wrong.
 * Never 0. */
extern _Atomic uint64_t kli_generation;

#endif
