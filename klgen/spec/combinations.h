/* The key `for`: one entry for each combination of its values. */
#ifndef KLGEN_SPEC_COMBINATIONS_H
#define KLGEN_SPEC_COMBINATIONS_H

#include "klgen/spec/kernel.h"

typedef struct combination {
    const char *name;
    node *entry;
    choices choices;
} combination;

typedef LIST(combination) combinations;

/* `kernel_item` may be NULL. */
combinations combinations_of(const unit *u, const item *kernel_item, const char *name, node *entry);

/* For an instance's name: with words for the signs that tell template arguments apart. */
const char *in_words(const char *code);

/* The text with each name that `values` has replaced by its value. */
const char *with_values(outline *o, const char *text, const node *values);

/* The first of the entry's tunables and `set` names in some C++ text; else NULL. */
const char *spec_name_in(outline *o, const node *entry, const char *text);

#endif
