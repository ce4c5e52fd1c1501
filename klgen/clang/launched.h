/* The instances of template kernels that a source launches or instantiates. */
#ifndef KLGEN_CLANG_LAUNCHED_H
#define KLGEN_CLANG_LAUNCHED_H

#include "klgen/clang/parse.h"

typedef struct launched_instance {
    const item *item;
    kli_strings arguments; /* as C++, with those of a pack one by one */
} launched_instance;

typedef LIST(launched_instance) launched_instances;

launched_instances find_launched(parse_request request);

#endif
