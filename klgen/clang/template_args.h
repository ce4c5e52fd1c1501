/* Matches a template's parameters with what the entry gives. */
#ifndef KLGEN_CLANG_TEMPLATE_ARGS_H
#define KLGEN_CLANG_TEMPLATE_ARGS_H

#include "klgen/clang/parse.h"
#include "klgen/spec/kernel.h"

typedef struct template_parameter {
    const char *name;
    enum {
        TAKES_TYPE,
        TAKES_VALUE
    } takes; /* a template counts as a type */
    bool is_pack;
    const char *type; /* of a value */
    bool is_enum, is_integer;
    const char *default_text; /* may be NULL */
} template_parameter;

typedef LIST(template_parameter) template_parameters;

/* None for a plain function. */
template_parameters template_parameters_of(const declaration *d);

/* The first parameter that the entry gives no argument and that has no default; else NULL. */
const char *missing_template_argument(const declaration *d, const node *entry);

/* As an entry's `template`, without those that the entry gives; NULL if one has no name. `suffix`
 * tells it from other instances in a launcher's name. */
node *instance_arguments(const declaration *d, const node *entry, const kli_strings *arguments,
                         const char **suffix);

/* Sets the spec's template arguments, and adds their names to its `set`. */
void bind_template_arguments(kernel *k, const declaration *d);

/* C++ text as an expression, in which the spec's own names stand for their values. */
const char *text_expression(const kernel *k, const char *text);

#endif
