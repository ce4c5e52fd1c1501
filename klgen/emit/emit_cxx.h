/* A header's C++ part: overloads that take the caller's own types, and a function template for each
 * entry with `for`. All of it is inline, and calls the C functions. */
#ifndef KLGEN_EMIT_CXX_H
#define KLGEN_EMIT_CXX_H

#include "klgen/emit/c_types.h"

typedef struct c_parameter {
    const char *name;
    const char *plain_type; /* of one that klgen adds; else the next are set */
    ctype *type;
    const char *pattern;
} c_parameter;

typedef LIST(c_parameter) c_parameters;

/* kl_<verb>_<kernel><suffix> */
typedef struct c_function {
    const kernel *kernel;
    const char *verb, *suffix;
    c_parameters parameters;
    const char *runs_on; /* "stream" or "policy", if that parameter has a default per thread */
} c_function;

typedef LIST(c_function) c_functions;

typedef struct cxx_part {
    const char *code;
    const char *macros; /* which go after those for per-thread streams */
} cxx_part;

cxx_part emit_cxx(c_types *types, const c_functions *functions);

#endif
