/* Tells the outline what libclang knows of the branches that are taken: which items are device
 * code, what they declare, which names are locals or members, and which variables there are. */
#ifndef KLGEN_CLANG_SURVEY_H
#define KLGEN_CLANG_SURVEY_H

#include "klgen/clang/parse.h"

/* May be called again with other macros. What it finds is added. */
void survey(parse_request request);

#endif
