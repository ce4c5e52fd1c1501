/* Building a model: what the names in a spec's expressions stand for. For this room alone. */
#ifndef KLI_NAMES_H
#define KLI_NAMES_H

#include "spec/model.h"

typedef struct kli_declaration {
    const char *name, *what;
    size_t position; /* among those of its list, before they are sorted */
} kli_declaration;
typedef KLI_LIST(kli_declaration) kli_declarations;

typedef struct kli_names {
    kli_scope scope; /* first, so that a scope can be cast back */
    kli_model *model;
    const kli_model_options *options;
    kli_declarations declared; /* sorted; the `set` entries were declared last */
    size_t first_set;
    const kli_expr **sets; /* each `set` entry, once parsed */
    bool *sets_open;
    size_t open_count;
} kli_names;

/* Refuses invalid and repeated names, and parses every `set` entry. */
kl_status kli_names_prepare(kli_names *names);
kl_status kli_names_resolve(kli_scope *scope, const char *name, const kli_expr **expr);

kl_status kli_declare(kli_names *names, kli_declarations *known, const char *name,
                      const char *what);
kl_status kli_refuse_repeats(kli_names *names, kli_declarations *known);

/* Refuses one that reads what `what` may not. */
kl_status kli_read_expression(kli_names *names, const char *what, const char *text,
                              unsigned allowed, const kli_expr **expr);

/* These add to the model. */
kl_status kli_read_tunable(kli_names *names, const kl_tunable *given);
kl_status kli_read_attribute(kli_names *names, const kl_definition *given);

#define KLI_BLAME(names, where, ...)                                                               \
    ((names)->scope.blame = (kli_blame){where, 0}, KLI_FAIL(KL_ERROR_SPEC, __VA_ARGS__))

#endif
