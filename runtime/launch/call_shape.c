#include "launch/call_shape.h"

#include <inttypes.h>

static kl_status spec_shared_memory(const kli_shaper *shaper, const int64_t block[3],
                                    int64_t *bytes) {
    const kli_call *call = shaper->user;
    kli_env env = call->env;
    env.block = block;
    return kli_eval_integer(call->kernel->model.shared_memory, &env, bytes);
}

kl_status kli_call_fill_shaper(const kli_call *call, kli_shaper *shaper) {
    const kli_model *model = &call->kernel->model;
    bool needs_shared = model->shared_memory && !shaper->shared && !shaper->shared_for;
    bool needs_cluster = model->cluster.axes[0] && !shaper->cluster[0];
    unsigned reads = (needs_shared ? model->shared_memory->reads : 0) |
                     (needs_cluster ? model->cluster.reads : 0);
    if (!call->env.args && (reads & KLI_READS_LAUNCH))
        return KLI_FAIL(KL_ERROR_ARGUMENT,
                        "the spec's shared_memory or cluster_size needs a launch's arguments");
    shaper->context = call->state->context;
    shaper->stream = call->ref.stream;
    shaper->function = call->binary->function;
    shaper->cooperative |= model->spec.cooperative;
    if (needs_shared) {
        shaper->shared_for = spec_shared_memory;
        shaper->user = call;
    }
    return needs_cluster ? kli_eval_size(&model->cluster, &call->env, shaper->cluster) : KL_OK;
}

/* Hashes the values that an expression reads from the launch. */
static kl_status hash_launch_values(const kli_expr *expr, const kli_env *env, kli_hash *hash) {
    if (!(expr->reads & KLI_READS_LAUNCH))
        return KL_OK;
    for (size_t i = 0; i < expr->operand_count; i++)
        KLI_TRY(hash_launch_values(expr->operands[i], env, hash));
    return expr->operand_count ? KL_OK : kli_eval_hash(expr, env, hash);
}

static kl_status spec_block(const kli_call *call, kli_shaper *shaper) {
    const kli_model *model = &call->kernel->model;
    if (model->block.axes[0])
        return kli_eval_size(&model->block, &call->env, shaper->block);
    if (model->block.rule == KL_BLOCK_GIVEN)
        return KLI_FAIL(KL_ERROR_SHAPE,
                        "there is no block size: give the spec's block_size, or the "
                        "policy's block_size or shape");
    kli_hash about = call->variant->key;
    if (model->shared_memory)
        KLI_TRY(hash_launch_values(model->shared_memory, &call->env, &about));
    return kli_shape_choose_block(shaper, model->block.rule, &about);
}

static bool shares_arguments(const kli_expr *a, const kli_expr *b) {
    if (!(a->reads & b->reads & KLI_READS_LAUNCH))
        return false;
    if (!a->operand_count && !b->operand_count)
        return a->op == b->op && a->index == b->index && a->field.parameter == b->field.parameter &&
               a->field.offset == b->field.offset;
    const kli_expr *split = a->operand_count ? a : b;
    for (size_t i = 0; i < split->operand_count; i++)
        if (shares_arguments(split->operands[i], split == a ? b : a))
            return true;
    return false;
}

static bool block_is_compiled_in(const kli_model *model) {
    KLI_EACH (baked, model->baked)
        for (size_t axis = 0; axis < 3; axis++)
            if (shares_arguments(*baked, model->block.axes[axis]))
                return true;
    return (model->block.tunables & model->code_tunables) != 0;
}

/* What else in the spec would go on assuming the spec's own block; NULL if nothing. */
static const char *tied_to_block(const kli_model *model, const kl_shape *shape) {
    if (block_is_compiled_in(model))
        return "which is compiled in";
    const kli_size_exprs *grid = model->grid.axes[0] ? &model->grid : &model->divisor;
    if (!shape && grid->axes[0] && !(grid->reads & KLI_READS_BLOCK))
        return "which its grid assumes (write that with block.x)";
    if (model->shared_memory && (model->shared_memory->tunables & model->block.tunables) &&
        !(shape && shape->shared_memory))
        return "which its shared_memory assumes";
    return NULL;
}

static kl_status override_block(const kli_call *call, kl_dim3 size, kli_shaper *shaper) {
    const kli_model *model = &call->kernel->model;
    kli_dim3_read(size, shaper->block);
    const char *tie = model->block.axes[0] ? tied_to_block(model, call->policy->shape) : NULL;
    if (!tie)
        return KL_OK;
    int64_t own[3];
    KLI_TRY(kli_eval_size(&model->block, &call->env, own));
    if (memcmp(own, shaper->block, sizeof own) == 0)
        return KL_OK;
    return KLI_FAIL(KL_ERROR_CONFIG,
                    "the policy's block differs from the %" PRId64 " x %" PRId64 " x %" PRId64
                    " of configuration {%s}, %s; pin a configuration with that block instead",
                    own[0], own[1], own[2], call->variant->text, tie);
}

/* Most kernels divide the problem by a tile, and nothing else in their shape follows the launch. */
static bool only_grid_varies(const kli_call *call, const kli_shaper *shaper) {
    const kli_model *model = &call->kernel->model;
    unsigned reads = model->block.reads | model->divisor.reads |
                     (model->shared_memory ? model->shared_memory->reads : 0);
    return !(reads & KLI_READS_LAUNCH) && !model->cluster.axes[0] && !shaper->cluster[0] &&
           !shaper->cooperative && !model->baked.count && !kli_policy_changes_code(call->policy) &&
           !kli_dim3_given(call->policy->block_size);
}

/* Once for each variant: after a change of settings, its launches take the general way. */
static void remember_tiling(const kli_call *call, const kli_shaper *shaper, const int64_t tile[3]) {
    KLI_HOLD(&call->kernel->lock);
    kli_tiling *tiling =
        call->variant->tiling ? NULL : KLI_NEW(&call->state->retired.arena, kli_tiling, 1);
    if (!tiling)
        return;
    *tiling = (kli_tiling){.serial = shaper->function->serial,
                           .block = kli_dim3_of(shaper->block),
                           .shared_memory = (size_t)shaper->shared,
                           .tile = {tile[0], tile[1], tile[2]}};
    call->variant->tiling = tiling;
}

static kl_status apply_tiling(kli_call *call, const kli_tiling *tiling) {
    const int64_t grid[3] = {kli_div_ceil(call->problem[0], tiling->tile[0]),
                             kli_div_ceil(call->problem[1], tiling->tile[1]),
                             kli_div_ceil(call->problem[2], tiling->tile[2])};
    call->shape.grid = kli_dim3_of(grid);
    call->shape.block = tiling->block;
    call->shape.shared_memory = tiling->shared_memory;
    call->shape.cluster = (kl_dim3){0, 0, 0};
    call->shape.cooperative = false;
    return kli_check_grid(call->env.device, grid);
}

static kl_status spec_grid(const kli_call *call, kli_shaper *shaper) {
    const kli_model *model = &call->kernel->model;
    kli_env env = call->env;
    env.block = shaper->block;
    if (model->grid.rule == KL_GRID_SATURATE)
        return kli_shape_saturate(shaper);
    if (model->grid.axes[0])
        return kli_eval_size(&model->grid, &env, shaper->grid);
    if (!model->problem.axes[0])
        return KLI_FAIL(KL_ERROR_SHAPE, "there is no grid: give the spec's problem_size or "
                                        "grid_size, or the policy's shape");
    int64_t divisor[3];
    if (model->divisor.axes[0]) {
        KLI_TRY(kli_eval_size(&model->divisor, &env, divisor));
        if (divisor[0] < 1 || divisor[1] < 1 || divisor[2] < 1)
            return KLI_FAIL(KL_ERROR_SHAPE,
                            "grid_divisor must be at least 1 on every axis, also for {%s}",
                            call->variant->text);
    }
    const int64_t *tile = model->divisor.axes[0] ? divisor : shaper->block;
    if (!call->variant->tiling && only_grid_varies(call, shaper))
        remember_tiling(call, shaper, tile);
    kli_shape_cover(shaper, call->problem, tile);
    return KL_OK;
}

KLI_APART static kl_status work_out_shape(kli_call *call) {
    const kl_shape *given = call->policy->shape;
    kl_dim3 block = given ? given->block : call->policy->block_size;

    kli_shaper shaper = {0};
    if (given) {
        if (kli_dim3_given(call->policy->block_size))
            return KLI_FAIL(KL_ERROR_ARGUMENT, "a policy takes block_size or shape, not both");
        kli_dim3_read(given->grid, shaper.grid);
        if (kli_dim3_given(given->cluster))
            kli_dim3_read(given->cluster, shaper.cluster);
        shaper.shared = (int64_t)given->shared_memory;
        shaper.cooperative = given->cooperative;
    }
    KLI_TRY(kli_call_fill_shaper(call, &shaper));
    KLI_TRY(given || kli_dim3_given(block) ? override_block(call, block, &shaper)
                                           : spec_block(call, &shaper));
    KLI_TRY(kli_shape_accept_block(&shaper));
    if (!given)
        KLI_TRY(spec_grid(call, &shaper));
    return kli_shape_finish(&shaper, &call->shape);
}

kl_status kli_call_shape(kli_call *call) {
    const kli_tiling *tiling = call->variant->tiling;
    if (KLI_LIKELY(tiling && !kli_policy_gives_block(call->policy) &&
                   tiling->serial == call->binary->function->serial))
        return apply_tiling(call, tiling);
    return work_out_shape(call);
}

kl_status kli_check_zero_axes(const kl_kernel *kernel, kl_dim3 size, const char *counted) {
    const char *indices = kernel->model.spec.indices;
    for (const char *at = indices; indices && size.x && !size.z && (at = strstr(at, counted));
         at++) {
        char axis = strchr(at, '.')[1];
        if (axis == 'z' || !size.y)
            return KLI_FAIL(KL_ERROR_SHAPE,
                            "a kl_dim3 has 0 for %c, and the kernel reads its index in %c; give "
                            "all three axes, as in {n, 1, 1}, or {n, 0, 1} for an empty launch",
                            axis, axis);
    }
    return KL_OK;
}

KLI_APART kl_status kli_check_given_sizes(const kli_call *call) {
    const kl_kernel *kernel = call->kernel;
    for (size_t i = 0; i < kernel->model.first_argument; i++) {
        kl_role role = kernel->model.spec.parameters[i].role;
        if (role > KL_ROLE_INPUT)
            KLI_TRY(kli_check_zero_axes(kernel, *(const kl_dim3 *)call->env.args[i],
                                        role == KL_ROLE_BLOCK_SIZE ? "threadIdx" : "Idx"));
    }
    const kl_shape *shape = call->policy->shape;
    KLI_TRY(shape ? kli_check_zero_axes(kernel, shape->grid, "blockIdx") : KL_OK);
    return kli_check_zero_axes(kernel, shape ? shape->block : call->policy->block_size,
                               "threadIdx");
}
