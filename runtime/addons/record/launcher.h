/* Writes into a capture what kltune needs to derive other launches from it. */
#ifndef KLI_LAUNCHER_H
#define KLI_LAUNCHER_H

#include "addons/record/format/format.h"

/* The spec's parameters, members and expressions as they were written, and this launch's values for
 * the parameters that the kernel itself is not given. NULL if out of memory. */
json_t *kli_describe_launcher(const kli_model *model, const void *const *args);

#endif
