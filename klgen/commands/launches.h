/* The sizes that a source's own <<<>>> gives a kernel, as expressions of a spec. */
#ifndef KLGEN_COMMANDS_LAUNCHES_H
#define KLGEN_COMMANDS_LAUNCHES_H

#include "klgen/clang/parse.h"

/* A list is empty, and a text NULL, unless it could be followed to the kernel's arguments and
 * constants, and is the same in every launch. */
typedef struct launch_sizes {
    size_t launches;
    kli_strings grid, block;
    const char *shared_memory;
    kli_strings macros; /* that they read, and that -D can change */
} launch_sizes;

launch_sizes sizes_in_launches(const parse *p, const declaration *d);

/* Its value if it is one number inside an #ifndef of its own name; else 0. */
long overridable_value(const word *macro);

#endif
