/* Builds libkl's model and program of a kernel. A failure ends klgen. */
#ifndef KLGEN_SPEC_BUILD_H
#define KLGEN_SPEC_BUILD_H

#include "klgen/spec/example.h"

/* Of the spec as it stands. With `unknown_names`, a name that is not yet known takes a value, and
 * the keys that only tuning reads wait for a later model. */
void build_model(const kernel *k, stand_in *unknown_names, kli_model *model);

/* What the compiler gets for one configuration. `args` may be NULL. */
kli_program build_program(const kernel *k, const kli_model *model, const kli_value *config,
                          const void *const *args);

/* Of the values of the tunables whose bits are set. */
double count_combinations(const kli_model *model, uint64_t tunables);

/* Gives those tunables their nth combination, and the others their defaults. */
void nth_combination(const kli_model *model, uint64_t tunables, size_t n, kli_value *config);

enum {
    MOST_MACRO_VALUES = 256
};

/* The C++ texts that a macro's value can have, for the first so many combinations of its tunables.
 * It must read nothing of the launch. */
kli_strings macro_values(const kernel *k, const kli_expr *value);

#endif
