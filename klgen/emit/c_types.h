/* Gives C names to a header's types, and writes what declares them. */
#ifndef KLGEN_C_TYPES_H
#define KLGEN_C_TYPES_H

#include "klgen/clang/types.h"
#include "klgen/spec/kernel.h"

typedef struct c_types {
    const unit *unit;
    const char *prefix; /* of mirrors: kl_<stem>_ */
    table by_layout;    /* from a C++ spelling and a fingerprint to its c_type */
    table names;        /* all that are taken */
    kli_strings includes;
    LIST(ctype *) pointed_to;
    kli_text forwards, definitions, assertions;
} c_types;

c_types c_types_for(const unit *u);

/* "const float (*x)[4]". Declares, along the way, the types that it needs. */
const char *c_declaration(c_types *types, ctype *type, const char *qualifiers, const char *name);

/* What C has in place of a named type; NULL if it has the type itself. */
const char *mirror_name(c_types *types, ctype *type, bool by_value);

/* Takes the name, with a number if another has it. */
const char *unique_name(c_types *types, const char *wanted);

/* The includes, definitions and layout assertions of all types so far. */
const char *c_types_text(c_types *types);

/* A keyword or a common macro of C, which C++ allows as a name. */
bool is_reserved_in_c(const char *name);

#endif
