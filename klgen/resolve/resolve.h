/* From a kernel's entry and its source to the complete spec that its stub holds. */
#ifndef KLGEN_RESOLVE_RESOLVE_H
#define KLGEN_RESOLVE_RESOLVE_H

#include "klgen/spec/kernel.h"

/* Reads the entry, and finds its function and template arguments. All of a source's kernels take
 * this step first, so that one slow parse can serve them all. */
void bind_kernel(kernel *k);

/* Fills in all of the kernel but its embedding, or ends the program. */
void resolve_kernel(kernel *k);

#endif
