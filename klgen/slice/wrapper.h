/* The edits that make a kernel's body a lambda inside another kernel: see shims/kl_auto.h. */
#ifndef KLGEN_SLICE_WRAPPER_H
#define KLGEN_SLICE_WRAPPER_H

#include "klgen/slice/prune.h"

#define WRAPPER_NAME "__kl_wrapper"

/* `names` are those of the definition's parameters, with "..." after a pack's. Returns NULL, or why
 * it cannot be done. */
const char *wrap_body(const item *i, const kli_strings *names, edits *changes);

#endif
