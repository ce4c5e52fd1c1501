/* Whether the header that declares a type is also valid C, so that the launcher can use it. */
#ifndef KLGEN_EMIT_USER_TYPES_H
#define KLGEN_EMIT_USER_TYPES_H

#include "klgen/clang/types.h"
#include "klgen/spec/kernel.h"

/* The type's name in C and the header to include, if C can include the user's own. */
bool find_in_c_header(const unit *u, const ctype *type, const char **name, const char **header);

#endif
