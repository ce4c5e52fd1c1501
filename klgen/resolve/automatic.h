/* Gives a kernel its automatic tunables. */
#ifndef KLGEN_RESOLVE_AUTOMATIC_H
#define KLGEN_RESOLVE_AUTOMATIC_H

#include "klgen/clang/parse.h"
#include "klgen/spec/kernel.h"

/* Reads the entry's `auto`, and plans the edits of the wrapper. */
void plan_wrapper(kernel *k, const declaration *d);

/* The spec's `wrapper`: how the sources that have those edits differ from the plain ones. */
const kl_definition *wrapper_entries(const kernel *k, const kl_source *plain,
                                     const kl_source *wrapped);

#endif
