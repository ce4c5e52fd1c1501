/* Writes a kernel and its space into a capture. */
#ifndef KLI_DESCRIBE_H
#define KLI_DESCRIBE_H

#include "addons/record/format/format.h"
#include "compile/code.h"

/* The capture without its name, arguments and symbols. The values that expressions read from this
 * launch are written in their place. `attributes` has an expression or NULL for each. */
kl_status kli_capture_describe(const kli_model *model, const kli_code *code, const kli_env *env,
                               const kli_expr *const *attributes, json_t **capture);

#endif
