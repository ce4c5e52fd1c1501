/* The constant tables of a stub. */
#ifndef KLGEN_EMIT_EMIT_TABLES_H
#define KLGEN_EMIT_EMIT_TABLES_H

#include "klgen/spec/kernel.h"

/* A kernel's kl_spec and its lists. `texts` shares equal sources among kernels. */
const char *emit_spec(const kernel *k, table *texts);

/* As a C string, or NULL. */
const char *c_literal(const char *string);

#endif
