/* What is settled ahead of time: a kernel's wisdom, and binaries for what it can select. */
#ifndef KLGEN_EMBED_H
#define KLGEN_EMBED_H

#include "klgen/emit/compile.h"
#include "wisdom/records.h"

typedef struct planned_binary {
    const char *architecture;
    kli_hash code, baked;     /* of what its macros and template arguments are given */
    const kli_record *record; /* the first that asks for it; NULL for the default */
    const compile_job *job;
    size_t order;
    bool is_ptx, is_optional, is_unasked;
    const kli_image *image; /* once compiled; NULL if that failed */
} planned_binary;

typedef struct embedding {
    kli_wisdom wisdom; /* only records that are in the spec's space */
    LIST(planned_binary) binaries;
    const compile_job *original; /* of an intercepted kernel's default, which is not embedded */
} embedding;

/* Gives each kernel its embedding. Ends the program if a default does not compile. */
void embed(const settings *s, const units *all);

#endif
