/* What all the parses of one kernel's signature have in common. */
#ifndef KLGEN_CLANG_QUERY_H
#define KLGEN_CLANG_QUERY_H

#include "klgen/slice/reach.h"
#include "klgen/spec/kernel.h"

typedef struct signature_query {
    kernel *k;
    const reach *code;  /* all that the kernel needs */
    reach *reach;       /* the signature and the symbols that the kernel uses */
    reach *with_unused; /* and the symbols that it does not */
    kli_model model;
    const char *architecture; /* NULL for the first */
} signature_query;

#endif
