/* The edits that make code use a variable through a pointer: see shims/kl_shared.h. */
#ifndef KLGEN_REDIRECT_H
#define KLGEN_REDIRECT_H

#include "klgen/slice/prune.h"

typedef struct redirection {
    edits changes;
    const char *obstacle; /* why there can be none, or NULL */
    place at;             /* of that */
    bool may_be_written;
} redirection;

const redirection *redirection_of(const outline *o, const variable *v);

/* Without the variable's name. */
const char *declaration_text(const variable *v);

#endif
