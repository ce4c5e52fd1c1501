/* The keys of a spec that only capturing and tuning read. */
#ifndef KLI_TUNING_KEYS_H
#define KLI_TUNING_KEYS_H

#include "spec/model.h"

/* Checks the priors, the tolerances, the buffers' lengths and `scratch`, and adds them to a built
 * model. They live in `arena`. `blame` is set on failure. */
kl_status kli_read_tuning_keys(kli_arena *arena, kli_model *model, kli_blame *blame);

#endif
