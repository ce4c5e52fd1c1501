/* The text of each file, as one reader or another is to see it. */
#ifndef KLGEN_PRUNE_H
#define KLGEN_PRUNE_H

#include "klgen/slice/reach.h"

/* Puts one line of text in place of some; or, in place of none, after the token that ends there. */
typedef struct edit {
    const file *file;
    size_t begin, end;
    const char *text;
} edit;

typedef LIST(edit) edits;

/* Each of these keeps every offset as it was, and blanks out the rest. */
typedef enum kept_code {
    KEEP_REACHED,
    KEEP_ALL, /* but not the <<<>>> of launches */
    KEEP_NO_CODE
} kept_code;

/* Of the includes, those that `r` needs are kept; with NULL, all. */
char *pruned_text(const file *f, const reach *r, kept_code code);
const kl_source *pruned_sources(const reach *r);

/* What is reached, without the blanks, and with each line number as it was. */
const kl_source *compact_sources(const reach *r, const edits *changes);

/* Each file as it was written, but for the changes. */
const kl_source *edited_sources(const outline *o, const edits *changes);

#endif
