/* Finds what would let a kernel's source and its launch silently disagree. */
#ifndef KLGEN_RESOLVE_SOURCE_CHECKS_H
#define KLGEN_RESOLVE_SOURCE_CHECKS_H

#include "klgen/clang/parse.h"
#include "klgen/spec/kernel.h"

/* Refuses a source that redefines one of the spec's macros or has a variable of that name, or whose
 * #if tests a name that only expressions know. */
void check_macro_use(const kernel *k, const reach *code, const parse *p);

void check_variable_templates(const kernel *k);

/* Warns of what is valid but seldom meant: a misspelt tunable, and a missing axis. */
void check_likely_slips(const kernel *k);

#endif
