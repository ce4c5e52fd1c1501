#include "compile/fingerprint.h"

/* By meaning, so that spacing, `set` names and the order of tunables do not count. */
static void add_expression(const kli_expr *expr, kli_hash *hash) {
    kli_hash_add_number(hash, expr ? expr->op + 1 + (expr->operand_count << 8) : 0);
    for (size_t i = 0; expr && i < expr->operand_count; i++)
        add_expression(expr->operands[i], hash);
    if (expr && expr->op == KLI_OP_CONSTANT)
        kli_value_hash(expr->constant, hash);
    else if (expr && !expr->operand_count)
        kli_hash_add_string(hash, expr->source);
}

void kli_print_fingerprint(const kli_model *model, const kli_code *code,
                           char text[KLI_HASH_TEXT_SIZE]) {
    kli_hash hash = kli_sources_code_hash(code->sources, true);
    KLI_EACH (macro, model->macros) {
        kli_hash own = {0};
        kli_hash_add_string(&own, macro->name);
        add_expression(macro->value, &own);
        hash.low += own.low;
    }
    kli_hash_add_string(&hash, model->spec.function);
    kli_hash_add_string(&hash, model->spec.signature);
    kli_hash_add_strings(&hash, code->options.items);
    kli_hash_add_strings(&hash, code->defines.items);
    KLI_EACH (argument, model->template_args)
        add_expression(*argument, &hash);
    const kli_size_exprs *sizes[] = {&model->problem, &model->block, &model->divisor, &model->grid,
                                     &model->cluster};
    for (size_t i = 0; i < KLI_COUNT(sizes); i++) {
        kli_hash_add_number(&hash, sizes[i]->rule);
        for (size_t axis = 0; axis < 3; axis++)
            add_expression(sizes[i]->axes[axis], &hash);
    }
    add_expression(model->shared_memory, &hash);
    kli_hash_print(hash, text);
}

KLI_APART uint64_t kli_policy_code(const kl_policy *policy) {
    kli_hash hash = {.low = policy->source_callback != NULL};
    kli_hash_add_strings(&hash, policy->headers);
    kli_hash_add_strings(&hash, policy->options);
    kl_dim3 block = policy->shape ? policy->shape->block : policy->block_size;
    kli_hash_add(&hash, &block, sizeof block);
    bool adds = block.x || policy->source_callback || (policy->headers && *policy->headers) ||
                (policy->options && *policy->options);
    return adds ? hash.low : 0;
}
