#include "klgen/resolve/expressions.h"

#include "spec/keys.h"

void check_each_expression(const kernel *k, expression_check check) {
    const kli_model *model = &k->model;
    KLI_EACH_KEY (key) {
        if (key->in_model && key->kind == KLI_KEY_EXPRESSION)
            check(k, *KLI_IN_MODEL(const kli_expr *, model, key));
        for (size_t axis = 0; key->kind == KLI_KEY_SIZE && axis < 3; axis++)
            check(k, KLI_IN_MODEL(kli_size_exprs, model, key)->axes[axis]);
        if (key->kind == KLI_KEY_EXPRESSIONS)
            EACH (expr, *KLI_IN_MODEL(kli_exprs, model, key))
                check(k, *expr);
    }
    EACH (macro, model->macros)
        check(k, macro->value);
    for (size_t i = 0; i < KLI_ATTRIBUTE_COUNT; i++)
        check(k, model->attributes[i]);
    for (size_t i = 0; model->lengths && i < model->parameter_count; i++)
        check(k, model->lengths[i]);
}
