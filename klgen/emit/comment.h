/* A kernel's doc comment, for its launcher. */
#ifndef KLGEN_EMIT_COMMENT_H
#define KLGEN_EMIT_COMMENT_H

#include "klgen/slice/outline.h"

/* The comment above a kernel, as lines without their comment marks. */
kli_strings comment_above(const item *i);

#endif
