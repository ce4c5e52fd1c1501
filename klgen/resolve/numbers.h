/* The C types of a spec's expressions, which the arguments that they read decide. */
#ifndef KLGEN_RESOLVE_NUMBERS_H
#define KLGEN_RESOLVE_NUMBERS_H

#include "klgen/spec/kernel.h"

/* Refuses ceil, floor and round of an integer division, which has rounded already. */
void check_rounding(const kernel *k);

/* Makes each macro and template argument that bakes in an integer spell it with its type. */
void keep_baked_types(kernel *k);

#endif
