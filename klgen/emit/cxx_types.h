/* The caller's own types in a header's C++ part, beside their mirrors. */
#ifndef KLGEN_EMIT_CXX_TYPES_H
#define KLGEN_EMIT_CXX_TYPES_H

#include "klgen/clang/cxx_names.h"
#include "klgen/emit/c_types.h"

typedef struct own_type {
    const ctype *type;
    const char *mirror;
    const char *knower; /* the generated struct that recognises it, and asserts its layout */
    bool is_declared;
} own_type;

typedef struct cxx_types {
    c_types *in_c;
    LIST(own_type *) all;
    table by_mirror;
    kli_strings declarations;
} cxx_types;

/* The type that a parameter is or points to; NULL unless C has a mirror for it. */
own_type *own_type_in(cxx_types *types, ctype *parameter_type);

/* Declares a type ahead. False if C++ cannot. */
bool declare_ahead(cxx_types *types, const cxx_name *name);

/* `test` is a function template that compares a type's printed name with its argument. */
const char *name_test(const cxx_name *name, const char *test);

const char *knowers_text(const cxx_types *types);

#endif
