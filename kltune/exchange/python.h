/* Text, values and expressions as Python source. */
#ifndef KLTUNE_PYTHON_H
#define KLTUNE_PYTHON_H

#include "spec/model.h"
#include "util.h"

/* A literal, on several lines if the text is; None for NULL. */
const char *python_string(const char *text);
const char *python_value(kli_value value);

/* Reads `p`, `block`, `device` and PROBLEM_SIZE, and calls templates/kltune/export.arithmetic.py.
 * The expression must read no argument. */
const char *python_expression(const kli_model *model, const kli_expr *expr);

#endif
