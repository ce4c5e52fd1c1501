/* The environment's variables, each read by its type. Space around a value does not count, and an
 * empty one is unset. */
#ifndef KLI_ENVIRONMENT_H
#define KLI_ENVIRONMENT_H

#include <stdint.h>

#include "base/arena.h"

typedef enum kli_variable {
    /* The settings, KERNEL_LAUNCHER_..., which kl_configure_ calls replace */
    KLI_WISDOM,
    KLI_INCLUDE,
    KLI_CACHE,
    KLI_CACHE_LIMIT,
    KLI_GPU_NAME,
    KLI_PINS,
    KLI_STRICT,
    KLI_BACKGROUND,
    KLI_LOCATION,
    KLI_HOST_BUILD,
    KLI_CAPTURE,
    KLI_CAPTURE_FORCE,
    KLI_CAPTURE_DIR,
    KLI_CAPTURE_SKIP,
    KLI_PROFILE,
    KLI_PROFILE_SECONDS,
    KLI_CAPTURE_MARKS, /* for kltune run: where to note that a capture is final */
    KLI_SETTING_COUNT,
    KLI_LOG = KLI_SETTING_COUNT,
    /* The system's that have a default */
    KLI_PATH,
    KLI_TMPDIR,
    KLI_TERM
} kli_variable;

typedef struct kli_reading {
    const char *text; /* NULL if it is unset, or only switches something on or off */
    uint64_t number;  /* a size, a count, or the index of a choice */
    bool is_on;
    const char *warning; /* NULL unless the value is not of the variable's type */
} kli_reading;

kli_reading kli_variable_read(kli_arena *arena, kli_variable variable);

/* As if the variable held `value`, which may be NULL. The result may point into it. */
kli_reading kli_variable_parse(kli_arena *arena, kli_variable variable, const char *value);

/* Its name, then any others that it goes by, then NULL. */
const char *const *kli_variable_names(kli_variable variable);

/* A copy that a background thread reads in place of `environ`, since setenv frees that. */
extern _Thread_local const char *const *kli_own_environment;

/* Any other variable, as it is. NULL if it is unset. */
const char *kli_environment_text(kli_arena *arena, const char *name);

#endif
