/* The program's other sources may use nvcc's copy of a device variable that launchers have too. */
#ifndef KLGEN_CLANG_OUTSIDE_USES_H
#define KLGEN_CLANG_OUTSIDE_USES_H

#include "klgen/spec/kernel.h"

/* Gives the unit's outline the places where host code in that source names a device variable. */
void find_outside_uses(unit *u, const char *path);

#endif
