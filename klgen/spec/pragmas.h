/* #pragma kernel lines, which mean what they mean to Kernel Launcher. */
#ifndef KLGEN_PRAGMAS_H
#define KLGEN_PRAGMAS_H

#include "klgen/slice/outline.h"
#include "klgen/spec/node.h"

typedef struct pragmas {
    node *entry;     /* as a spec would have it; NULL if the kernel has no pragmas */
    node *instances; /* a map from each instance's name to its template arguments */
} pragmas;

/* Those between the kernel and the declaration before it, in every branch of an #if. */
directives pragma_lines(const item *kernel);

/* Ends the program at a line that is wrong. */
pragmas read_pragmas(directives lines);

/* Refuses one that no kernel follows. Says whether there are any. */
bool check_pragma_places(const outline *o);

#endif
