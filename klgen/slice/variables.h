/* What the tokens add to libclang's list of device variables. */
#ifndef KLGEN_SLICE_VARIABLES_H
#define KLGEN_SLICE_VARIABLES_H

#include "klgen/slice/outline.h"

/* Returns its index. One that is known already is brought up to date. */
size_t note_variable(outline *o, variable found);

/* The mutable ones in branches that no parse has taken. */
void add_skipped_variables(outline *o);

/* Finds where host code uses each, in any branch. */
void note_host_uses(outline *o);

#endif
