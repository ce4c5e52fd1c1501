/* Writes the text of a unit's NAME.kl.h and NAME.kl.c. */
#ifndef KLGEN_EMIT_H
#define KLGEN_EMIT_H

#include "klgen/spec/unit.h"

typedef struct stub_files {
    const char *header, *source;
} stub_files;

/* `functions` holds the names that earlier units took, to refuse a collision. */
stub_files emit_unit(const unit *u, table *functions);

/* emit_tables.c: a kernel's kl_spec and its lists. `texts` shares equal sources among kernels. */
const char *emit_spec(const kernel *k, table *texts);

/* As a C string, or NULL. */
const char *c_literal(const char *string);

/* comment.c: the comment above a kernel, as lines without their comment marks. */
kli_strings comment_above(const item *i);

#endif
