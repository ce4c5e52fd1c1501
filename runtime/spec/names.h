/* What the names in a spec's expressions stand for. For model.c alone. */
#ifndef KLI_NAMES_H
#define KLI_NAMES_H

#include "base/table.h"
#include "spec/model.h"

typedef struct kli_names {
    kli_scope scope; /* first, so that a scope can be cast back */
    const kli_model *model;
    const kli_model_options *options;
    kli_table set_entries, macros; /* by name */
    const kli_expr **sets;         /* each `set` entry, once parsed */
    bool *sets_open;
    size_t open_count;
} kli_names;

/* Refuses invalid and repeated names, and parses every `set` entry. */
kl_status kli_names_prepare(kli_names *names);
kl_status kli_names_resolve(kli_scope *scope, const char *name, const kli_expr **expr);

#define KLI_BLAME(names, where, ...)                                                               \
    ((names)->scope.blame = (kli_blame){where, 0}, KLI_FAIL(KL_ERROR_SPEC, __VA_ARGS__))

#endif
