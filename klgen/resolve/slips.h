/* Warns of what is valid in a spec but seldom meant: a misspelt tunable or string, and a missing
 * axis. */
#ifndef KLGEN_RESOLVE_SLIPS_H
#define KLGEN_RESOLVE_SLIPS_H

#include "klgen/spec/kernel.h"

void check_likely_slips(const kernel *k);

#endif
