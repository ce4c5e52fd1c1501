/* What klgen and libkl must agree on about the binaries that a stub embeds. */
#ifndef KLI_EMBEDDED_H
#define KLI_EMBEDDED_H

#include "spec/model.h"

/* The values of the macros and template arguments, a line each: either those that a launch bakes
 * in, or the others. Only these tell one program of a spec from another. Stubs hold this text, so
 * its form is part of their contract. */
kl_status kli_code_values(kli_arena *arena, const kli_model *model, const kli_env *env, bool baked,
                          const char **values);

/* How well a cubin for "80" or "90a" suits a compute capability: higher is better, and 0 if it does
 * not run there. */
int kli_architecture_fit(const char *architecture, int capability);

#endif
