/* How a generated header can know one of the user's types without including its header. */
#ifndef KLGEN_CLANG_CXX_NAMES_H
#define KLGEN_CLANG_CXX_NAMES_H

#include "klgen/clang/parse.h"

typedef struct cxx_name {
    const char *declared;     /* valid after these declarations; NULL if C++ allows none, */
    kli_strings declarations; /* as for a nested class */
    kli_strings printed;      /* as GCC, Clang and nvcc may print it, without spaces */
} cxx_name;

const cxx_name *name_in_cxx(const parse *p, CXType type);

/* From "... 'ns::kernel<float, 3>' ...": those of the first template. */
kli_strings template_arguments_in(const char *text);

#endif
