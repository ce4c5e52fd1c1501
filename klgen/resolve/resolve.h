/* From a kernel's entry and its source to the complete spec that its stub holds. */
#ifndef KLGEN_RESOLVE_RESOLVE_H
#define KLGEN_RESOLVE_RESOLVE_H

#include "klgen/spec/kernel.h"

/* Fills in all of the kernel but its embedding, or ends the program. */
void resolve_kernel(kernel *k);

#endif
