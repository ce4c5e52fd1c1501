#include "addons/auto/code/variant.h"

#include <sys/param.h>

#include "spec/limits.h"

enum {
    MOST_THREADS = 1024
};

static bool is_same_leaf(const kli_expr *a, const kli_expr *b) {
    if (a->op == KLI_OP_PROBLEM || b->op == KLI_OP_PROBLEM)
        return a->op == b->op && a->index == b->index;
    return a->field.parameter == b->field.parameter && a->field.offset == b->field.offset &&
           a->field.size == b->field.size;
}

/* Of `value == constant`, the side that reads the launch; else NULL. */
static const kli_expr *equated(const kli_expr *term, const kli_expr **constant) {
    for (size_t side = 0; term->op == KLI_OP_EQUAL && side < 2; side++) {
        const kli_expr *leaf = term->operands[side];
        *constant = term->operands[!side];
        if (!(*constant)->reads &&
            (leaf->op == KLI_OP_PROBLEM ||
             (leaf->op == KLI_OP_FIELD && kli_type_is_integer(leaf->field.type) &&
              !leaf->field.bit_count && !leaf->field.is_array)))
            return leaf;
    }
    return NULL;
}

static bool is_pinned(const kli_expr *condition, const kli_expr *leaf) {
    if (condition && condition->op == KLI_OP_AND)
        return is_pinned(condition->operands[0], leaf) || is_pinned(condition->operands[1], leaf);
    const kli_expr *own = condition ? equated(condition, &(const kli_expr *){NULL}) : NULL;
    return own && is_same_leaf(own, leaf);
}

void kli_auto_meet_condition(const kli_expr *condition, void *const *args, int64_t problem[3]) {
    for (size_t i = 0; condition->op == KLI_OP_AND && i < condition->operand_count; i++)
        kli_auto_meet_condition(condition->operands[i], args, problem);
    const kli_expr *constant;
    const kli_expr *leaf = equated(condition, &constant);
    int64_t value;
    if (!leaf || kli_eval_integer(constant, &(kli_env){0}, &value) != KL_OK)
        return;
    if (leaf->op == KLI_OP_PROBLEM)
        problem[leaf->index] = value;
    else
        memcpy((char *)args[leaf->field.parameter] + leaf->field.offset, &value, leaf->field.size);
}

/* Whether all launches that meet the condition give it one value. */
static bool is_fixed(const kli_model *model, const kli_expr *condition, const kli_expr *expr) {
    if (!expr || !(expr->reads & (KLI_READS_LAUNCH | KLI_READS_BLOCK)))
        return true;
    if (expr->op == KLI_OP_BLOCK)
        return is_fixed(model, condition, model->block.axes[expr->index]);
    if (expr->op == KLI_OP_PROBLEM && is_fixed(model, condition, model->problem.axes[expr->index]))
        return true;
    for (size_t i = 0; i < expr->operand_count; i++)
        if (!is_fixed(model, condition, expr->operands[i]))
            return false;
    return expr->operand_count || is_pinned(condition, expr);
}

static bool is_grid_fixed(const kli_model *model, const kli_expr *condition, size_t axis) {
    if (model->grid.axes[0])
        return is_fixed(model, condition, model->grid.axes[axis]);
    const kli_size_exprs *tile = model->divisor.axes[0] ? &model->divisor : &model->block;
    return is_fixed(model, condition, tile->axes[axis]) &&
           is_fixed(model, condition,
                    &(kli_expr){.op = KLI_OP_PROBLEM, .reads = KLI_READS_PROBLEM, .index = axis});
}

/* A block that no launch changes costs no compile, and spares a remapped thread its divisions. */
static uint64_t choose_constants(const kli_auto_variant *v, kli_constancy c) {
    const kli_model *model = v->model;
    bool bakes = v->config.values[KLI_BAKE];
    bool is_all = bakes && c.is_all;
    bool has_spec_shape = !c.has_own_shape && model->block.axes[0];
    uint64_t baked = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        if (is_all || (bakes && has_spec_shape && !model->grid.rule && !model->cluster.axes[0] &&
                       is_grid_fixed(model, c.condition, axis)))
            baked |= UINT64_C(1) << axis;
        if (is_all || ((bakes || kli_auto_remaps(&v->config)) && has_spec_shape &&
                       is_fixed(model, bakes ? c.condition : NULL, model->block.axes[axis])))
            baked |= UINT64_C(8) << axis;
    }
    for (size_t i = 0; bakes && i < MIN(v->fields->integers.count, KLI_MOST_BAKED); i++) {
        kli_expr leaf = {.op = KLI_OP_FIELD, .field = v->fields->integers.items[i].field};
        if (leaf.field.parameter >= model->first_argument &&
            (is_all || is_pinned(c.condition, &leaf)))
            baked |= UINT64_C(1) << (KLI_SHAPE_NUMBERS + i);
    }
    return baked;
}

/* An axis of the block that is not given stays as it was written, as far as it fits. */
static kl_status remap(kli_auto_variant *v) {
    const int64_t *given = &v->config.values[KLI_BLOCK_X];
    int64_t room = MOST_THREADS;
    for (size_t axis = 0; axis < 3; axis++)
        room /= MAX(given[axis], 1);
    for (size_t axis = 0; axis < 3; axis++) {
        int own = kli_axis_orders[v->config.values[KLI_AXES]][axis] - 'x';
        int64_t threads = (int64_t)v->as_written[own] * v->as_written[3 + own];
        if (threads > INT32_MAX)
            return KLI_FAIL(KL_ERROR_SHAPE, "the launch has too many threads in %c to be remapped",
                            'x' + own);
        int64_t fitting = MIN(v->as_written[3 + own], MIN(MAX(room, 1), axis == 2 ? 64 : room + 1));
        v->block[axis] = given[axis] ? given[axis] : fitting;
        room /= given[axis] ? 1 : fitting;
        int64_t items = axis ? 1 : MAX(v->config.values[KLI_ITEMS], 1);
        v->grid[axis] = kli_div_ceil(threads, v->block[axis] * items);
    }
    return KL_OK;
}

kl_status kli_auto_settle(kli_auto_variant *v, kli_constancy constancy) {
    for (size_t axis = 0; axis < 3; axis++) {
        v->grid[axis] = v->as_written[axis];
        v->block[axis] = v->as_written[3 + axis];
    }
    bool remaps = kli_auto_remaps(&v->config);
    KLI_TRY(remaps ? remap(v) : KL_OK);
    v->baked = choose_constants(v, constancy);

    kli_hash hash = {.low = v->baked};
    kli_hash_add(&hash, &v->config, sizeof v->config);
    for (const kl_definition *entry = v->model->spec.wrapper; entry->name; entry++)
        kli_hash_add_string(&hash, entry->value);
    if (remaps || v->config.values[KLI_MIN_BLOCKS])
        kli_hash_add(&hash, v->block, sizeof v->block);
    for (uint64_t left = v->baked; left; left &= left - 1) {
        int bit = __builtin_ctzll(left);
        kli_hash_add_number(
            &hash, bit < KLI_SHAPE_NUMBERS
                       ? v->as_written[bit]
                       : kli_field_bits(&v->fields->integers.items[bit - KLI_SHAPE_NUMBERS].field,
                                        v->args));
    }
    v->code = hash.low | 1;
    return KL_OK;
}

static int64_t value_or_one(const kli_expr *expr, const kli_env *env) {
    int64_t value;
    return expr && kli_eval_integer(expr, env, &value) == KL_OK && value > 0 ? value : 1;
}

void kli_auto_guess_shape(kli_auto_variant *v, const kli_env *given) {
    const kli_model *model = v->model;
    int64_t block[3];
    kli_env env = *given;
    for (size_t axis = 0; axis < 3; axis++)
        v->as_written[3 + axis] =
            (uint32_t)(block[axis] = value_or_one(model->block.axes[axis], &env));
    env.block = block;
    for (size_t axis = 0; axis < 3; axis++) {
        int64_t tile =
            model->divisor.axes[0] ? value_or_one(model->divisor.axes[axis], &env) : block[axis];
        v->as_written[axis] =
            (uint32_t)(model->grid.axes[0] ? value_or_one(model->grid.axes[axis], &env)
                                           : kli_div_ceil(MAX(env.problem[axis], 1), tile));
    }
}
