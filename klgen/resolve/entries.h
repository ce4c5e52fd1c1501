/* Which kernels a unit has, and the entry of each: its pragmas, `defaults` and its own keys. */
#ifndef KLGEN_RESOLVE_ENTRIES_H
#define KLGEN_RESOLVE_ENTRIES_H

#include "klgen/spec/kernel.h"
#include "klgen/spec/pragmas.h"

/* Those that the preprocessor does not skip. The item may be NULL. */
pragmas active_pragmas(unit *u, const item *kernel_item);

/* Finds the kernels and resolves them; with a name, only that one. */
void unit_resolve(unit *u, const char *only);

#endif
