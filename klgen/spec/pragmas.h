/* #pragma kernel lines, which mean what they mean to Kernel Launcher. */
#ifndef KLGEN_PRAGMAS_H
#define KLGEN_PRAGMAS_H

#include "klgen/spec/unit.h"

typedef struct pragmas {
    node *entry;     /* as a spec would have it; NULL if the kernel has no pragmas */
    node *instances; /* a map from each instance's name to its template arguments */
} pragmas;

/* Reads those between the kernel and the declaration before it. The item may be NULL. */
pragmas read_pragmas(unit *u, const item *kernel);

/* Refuses one that no kernel follows. */
void check_pragma_places(const outline *o);

#endif
