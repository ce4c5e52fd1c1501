/* What the compiler knows of an entry's C++: constants such as F::block, and the values of `for`.
 */
#ifndef KLGEN_CLANG_CONSTANTS_H
#define KLGEN_CLANG_CONSTANTS_H

#include "klgen/spec/kernel.h"

/* For all kernels first, so that one slow parse answers them all. */
void expect_constants(kernel *k);

/* Puts each constant's value into the entry, and completes the kernel's choices. */
void read_constants(kernel *k);

/* Refuses a constant that changes with a tunable or a baked value. */
void check_constants(const kernel *k, const kli_model *model);

#endif
