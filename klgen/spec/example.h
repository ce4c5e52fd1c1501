/* `example`: values that stand in at build time for those that a launch bakes in. */
#ifndef KLGEN_SPEC_EXAMPLE_H
#define KLGEN_SPEC_EXAMPLE_H

#include "klgen/spec/kernel.h"

/* Fills in the kernel's table of examples from its entry. */
void read_examples(kernel *k);

/* For kli_model_options. `user` is a stand_in. */
typedef struct stand_in {
    const kernel *kernel;
    int64_t shift; /* added to each number, to see what changes */
    bool was_used;
} stand_in;
bool give_stand_in(const char *name, void *user, kli_value *value);

/* The arguments that `example` gives. Returns a name that `readers` need and it lacks, or NULL. */
const char *example_for(const kernel *k, const kli_exprs *readers, const void *const **out);

#endif
