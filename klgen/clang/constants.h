/* What the compiler knows of an entry's C++: constants such as F::block, and the values of `for`.
 */
#ifndef KLGEN_CLANG_CONSTANTS_H
#define KLGEN_CLANG_CONSTANTS_H

#include "klgen/clang/parse.h"
#include "klgen/spec/kernel.h"

/* For all kernels first, so that one slow parse answers them all. */
void expect_constants(kernel *k);

/* Puts each constant's value into the entry, and completes the kernel's choices. */
void read_constants(kernel *k);

/* Lets expressions see a choice such as geo::HALO or Mode::fast as its number. */
void number_choices(kernel *k, const declaration *d);

/* Refuses a constant that may change with a tunable, a baked value or the device. */
void check_constants(const kernel *k);

#endif
