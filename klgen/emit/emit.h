/* Writes the text of a unit's NAME.kl.h and NAME.kl.c. */
#ifndef KLGEN_EMIT_H
#define KLGEN_EMIT_H

#include "klgen/spec/kernel.h"

typedef struct stub_files {
    const char *header, *source;
} stub_files;

/* `functions` holds the names that earlier units took, to refuse a collision. */
stub_files emit_unit(const unit *u, table *functions);

/* Returns its row among the stubs, and adds what that points to. */
const char *emit_stub(const kernel *k, table *texts, table *images, kli_text *tables);

#endif
