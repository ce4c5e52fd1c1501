/* Where a source launches a kernel with <<<>>>. */
#ifndef KLGEN_COMMANDS_LAUNCH_SITES_H
#define KLGEN_COMMANDS_LAUNCH_SITES_H

#include "klgen/clang/parse.h"

typedef struct launch_site {
    const item *function;
    bool is_method;
    const token *open; /* the <<< */
} launch_site;

typedef LIST(launch_site) launch_sites;

/* None if the source may launch it in another way too, such as in a macro or through a pointer. */
launch_sites find_launch_sites(const parse *p, const declaration *d);

#endif
