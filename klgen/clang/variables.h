/* The __device__ variables that a kernel may change and that its spec does not list. Captures hold
 * them, so that kltune can compare them. */
#ifndef KLGEN_CLANG_VARIABLES_H
#define KLGEN_CLANG_VARIABLES_H

#include "klgen/slice/reach.h"
#include "klgen/spec/kernel.h"

/* After the signature. Only those that are sure to be there, and alike, in every configuration. */
void read_variables(kernel *k, const reach *code);

#endif
