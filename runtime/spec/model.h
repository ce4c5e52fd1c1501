/* A validated spec: every name resolved and every expression parsed. */
#ifndef KLI_MODEL_H
#define KLI_MODEL_H

#include "kl/shape.h"
#include "spec/expr.h"

enum {
    KLI_MAX_TUNABLES = 64,
    KLI_MAX_VALUES = 4096, /* of one tunable */
    KLI_MAX_PARAMETERS = 256,
    KLI_ATTRIBUTE_COUNT = KL_ATTRIBUTE_SHARED_MEM_CONFIG + 1
};

typedef struct kli_tunable {
    const char *name;
    kli_values values;
    kli_values priors; /* empty, or one for each value */
    size_t default_index;
} kli_tunable;

typedef struct kli_macro {
    const char *name;
    const kli_expr *value;
} kli_macro;

/* Absent, or three axes of which those left out are 1. */
typedef struct kli_size_exprs {
    const kli_expr *axes[3];
    unsigned reads;
    uint64_t tunables;
    unsigned rule; /* in place of axes: a kl_block_rule or a kl_grid_rule */
} kli_size_exprs;

typedef struct kli_model {
    kl_spec spec; /* with defaults filled in, and no list NULL */
    size_t parameter_count, first_argument, symbol_count;
    KLI_LIST(kli_tunable) tunables;
    kli_exprs restrictions, template_args;
    KLI_LIST(kli_macro) macros;
    kli_size_exprs problem, block, divisor, grid, cluster;
    const kli_expr *shared_memory; /* may be NULL, as may these: */
    const kli_expr *attributes[KLI_ATTRIBUTE_COUNT], *key;
    const struct kli_names *names;

    /* No launch reads these or the priors, and the core leaves them empty. */
    const kli_expr *atol, *rtol;
    const kli_expr **lengths; /* of each parameter */

    kli_fields fields;      /* all that a launch's choice of code and shape reads */
    kli_exprs baked;        /* the macros and template arguments that read those, */
    kli_exprs unbaked;      /* and the others */
    uint64_t code_tunables; /* the tunables that reach the code */
    bool has_launch_restrictions;
} kli_model;

typedef struct kli_model_options {
    /* Gives values to names that the spec lacks, for work before the signature is known. */
    bool (*stand_in)(const char *name, void *user, kli_value *value);
    void *user;
    const kli_model *earlier; /* may be NULL; it has the same tunables, which are not read again */
    kli_blame blame;          /* set on failure */
} kli_model_options;

/* The model points into `spec`, whose sources must be in memory. */
kl_status kli_model_build(kli_arena *arena, const kl_spec *spec, kli_model_options *options,
                          kli_model *model);

/* Parses a further expression with the model's names, and refuses one that reads what `what` may
 * not. Only reads the model. The tree lives in `arena`, and points into the model and `text`. */
kl_status kli_model_expression(kli_arena *arena, const kli_model *model, const char *what,
                               const char *text, unsigned allowed_reads, const kli_expr **expr,
                               kli_blame *blame);

/* Adds those that the expression reads, and that are not there yet. */
kl_status kli_note_fields(kli_arena *arena, kli_fields *fields, const kli_expr *expr);

/* Makes it point only into the arena, and fills in the sizes that its parameters leave out. */
kl_status kli_spec_copy(kli_arena *arena, kl_spec *spec);

static inline bool kli_is_tunable(const kli_model *model) {
    return model->tunables.count || model->spec.wrapper->name;
}

/* SIZE_MAX if there is none. */
size_t kli_model_tunable(const kli_model *model, const char *name);

kl_status kli_eval_size(const kli_size_exprs *size, const kli_env *env, int64_t axes[3]);

/* The problem size of a launch: 1 x 1 x 1 if the spec has none. */
kl_status kli_model_problem(const kli_model *model, const kli_env *env, int64_t problem[3]);

typedef struct kli_attribute_row {
    const char *name;
    int64_t least, most;
    const char *words[4]; /* names for the values from 0 */
} kli_attribute_row;
extern const kli_attribute_row kli_attribute_table[KLI_ATTRIBUTE_COUNT];

/* Checks a value for one of the attributes that kl_kernel_set_attribute takes. */
kl_status kli_attribute_check(kl_attribute attribute, int64_t value);

#endif
