/* The one walk over all expressions of a kernel's spec. */
#ifndef KLGEN_RESOLVE_EXPRESSIONS_H
#define KLGEN_RESOLVE_EXPRESSIONS_H

#include "klgen/spec/kernel.h"

/* `expr` is a whole expression, or NULL for one that the spec leaves out. */
typedef void (*expression_check)(const kernel *k, const kli_expr *expr);

void check_each_expression(const kernel *k, expression_check check);

#endif
