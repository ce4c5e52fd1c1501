/* Finds what would let a kernel's source and its launch silently disagree. */
#ifndef KLGEN_RESOLVE_SOURCE_CHECKS_H
#define KLGEN_RESOLVE_SOURCE_CHECKS_H

#include "klgen/clang/parse.h"
#include "klgen/spec/kernel.h"

/* Refuses a source that redefines one of the spec's macros or has a variable of that name, or whose
 * #if tests a name that only expressions know. */
void check_macro_use(const kernel *k, const reach *code, const parse *p);

void check_variable_templates(const kernel *k);

bool is_spec_macro(const kli_model *model, const char *name);

#endif
