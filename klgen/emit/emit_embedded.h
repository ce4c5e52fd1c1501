/* The tables of a stub's wisdom and binaries. */
#ifndef KLGEN_EMIT_EMIT_EMBEDDED_H
#define KLGEN_EMIT_EMIT_EMBEDDED_H

#include "klgen/spec/kernel.h"

/* Appends the kernel's tables, and returns what its stub refers to them by.
 * `images` shares equal binaries among kernels. */
const char *emit_embedded(const kernel *k, table *images, kli_text *tables);

#endif
