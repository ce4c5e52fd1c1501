/* The program's other sources may use nvcc's copy of a device variable that launchers have too. */
#ifndef KLGEN_CLANG_OUTSIDE_USES_H
#define KLGEN_CLANG_OUTSIDE_USES_H

#include "klgen/spec/kernel.h"

typedef struct host_source {
    const char *path;
    settings *settings; /* with its own flags */
} host_source;

/* Gives the unit's outline the places where host code in that source names a device variable. */
void find_outside_uses(unit *u, const host_source *source);

#endif
