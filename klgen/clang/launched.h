/* The instances of template kernels that a source launches or instantiates. */
#ifndef KLGEN_CLANG_LAUNCHED_H
#define KLGEN_CLANG_LAUNCHED_H

#include "klgen/clang/parse.h"

typedef struct launched_instance {
    const item *item;
    const char *name;      /* in place of that, for a specialisation */
    kli_strings arguments; /* as C++, with those of a pack one by one */
} launched_instance;

typedef LIST(launched_instance) launched_instances;

launched_instances find_launched(parse_request request);

static inline bool is_instance_of(const launched_instance *instance, const declaration *d) {
    return instance->item == d->item || (instance->name && kli_equal(instance->name, d->name));
}

#endif
