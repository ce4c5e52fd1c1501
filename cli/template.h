/* Fills in the texts of templates/, which are built into the program. */
#ifndef CLI_TEMPLATE_H
#define CLI_TEMPLATE_H

#include "kl/spec.h"

/* Replaces each ${name}. A name without a value is a bug, and fatal. */
const char *fill_template(const char *template_name, const kl_definition *values);

#define FILL(template_name, ...) fill_template(template_name, KL_LIST(kl_definition, __VA_ARGS__))

#endif
