/* Gives each device variable one value for all the kernels and configurations of its source. See
 * launch/symbols.h for how libkl does its part. */
#ifndef KLGEN_RESOLVE_SHARING_H
#define KLGEN_RESOLVE_SHARING_H

#include "klgen/spec/kernel.h"

/* Sets the kernel's group and its edits, and adds the constants that have no setter to its
 * variables. Refuses host code whose use of a variable would go unseen. */
void plan_sharing(kernel *k);

/* Refuses a variable that cannot be shared, if more than one binary would have it. */
void check_sharing(const unit *u);

bool is_reached(const kernel *k, const variable *v);

#endif
