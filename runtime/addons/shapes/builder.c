/* The public shape builder. */
#include <inttypes.h>

#include "launch/addons.h"
#include "launch/call_shape.h"
#include "launch/query.h"

#define BAD_REQUEST(...) KLI_FAIL(KL_ERROR_SHAPE, __VA_ARGS__)

static kl_status check_request(const kl_shape_request *r) {
    bool has_block = kli_dim3_given(r->block);
    bool has_grid = kli_dim3_given(r->grid);
    if ((unsigned)r->block_rule > KL_BLOCK_MAX || (unsigned)r->grid_rule > KL_GRID_SATURATE)
        return BAD_REQUEST("block_rule or grid_rule is unknown");
    if (r->kernel && r->function)
        return BAD_REQUEST("give kernel or function, not both");
    if (has_block && r->block_rule)
        return BAD_REQUEST("give block or block_rule, not both");
    if (r->grid_rule && (has_grid || kli_dim3_given(r->overall)))
        return BAD_REQUEST("grid_rule fixes the grid, so give neither grid nor overall");
    if (r->shared_memory && r->shared_memory_for)
        return BAD_REQUEST("give shared_memory or shared_memory_for, not both");
    if ((has_block || r->block_rule) + (has_grid || r->grid_rule) + kli_dim3_given(r->overall) < 2)
        return BAD_REQUEST("give two of block (or block_rule), grid (or grid_rule) and overall");
    if ((r->overall.x | r->overall.y | r->overall.z) < 0)
        return BAD_REQUEST("overall must not be negative");
    return KL_OK;
}

static kl_status callers_shared_memory(const kli_shaper *shaper, const int64_t block[3],
                                       int64_t *bytes) {
    const kl_shape_request *r = shaper->user;
    *bytes = (int64_t)r->shared_memory_for(block[0] * block[1] * block[2], r->user);
    return KL_OK;
}

static kli_shaper start_shaper(const kl_shape_request *r) {
    kli_shaper shaper = {.shared_for = r->shared_memory_for ? callers_shared_memory : NULL,
                         .user = r,
                         .shared = (int64_t)r->shared_memory,
                         .cooperative = r->cooperative};
    kli_dim3_read(r->block, shaper.block);
    kli_dim3_read(r->grid, shaper.grid);
    if (kli_dim3_given(r->cluster))
        kli_dim3_read(r->cluster, shaper.cluster);
    return shaper;
}

static kl_status find_block(const kl_shape_request *r, const int64_t overall[3],
                            kli_shaper *shaper) {
    if (r->block_rule) {
        kli_hash about = {.high = (uint64_t)shaper->shared};
        return kli_shape_choose_block(shaper, r->block_rule, shaper->shared_for ? NULL : &about);
    }
    for (size_t axis = 0; !kli_dim3_given(r->block) && axis < 3; axis++) {
        if (shaper->grid[axis] < 1)
            return BAD_REQUEST("grid.%c must be at least 1", "xyz"[axis]);
        shaper->block[axis] = kli_div_ceil(overall[axis], shaper->grid[axis]);
    }
    return KL_OK;
}

static kl_status find_grid(const kl_shape_request *r, const int64_t overall[3],
                           kli_shaper *shaper) {
    if (r->grid_rule)
        return kli_shape_saturate(shaper);
    if (!kli_dim3_given(r->overall) || (!kli_dim3_given(r->block) && !r->block_rule))
        return KL_OK;
    int64_t given[3];
    kli_dim3_read(r->grid, given);
    kli_shape_cover(shaper, overall, shaper->block);
    for (size_t axis = 0; kli_dim3_given(r->grid) && axis < 3; axis++)
        if (given[axis] != shaper->grid[axis])
            return BAD_REQUEST("grid.%c is %" PRId64 ", but overall and block make it %" PRId64,
                               "xyz"[axis], given[axis], shaper -> grid[axis]);
    return KL_OK;
}

static kl_status build(const kl_shape_request *r, kli_shaper *shaper, kl_shape *shape) {
    int64_t overall[3];
    kli_dim3_read(r->overall, overall);
    KLI_TRY(find_block(r, overall, shaper));
    KLI_TRY(kli_shape_accept_block(shaper));
    KLI_TRY(find_grid(r, overall, shaper));
    return kli_shape_finish(shaper, shape);
}

static kl_status build_for_device(const kl_shape_request *r, kli_shaper shaper, kl_shape *shape) {
    kli_context_ref ref;
    kli_context *context;
    kli_function function = {0};
    KLI_TRY(kli_find_context(r->policy, NULL, &ref));
    KLI_TRY(kli_context_get(&ref, &context));
    shaper.context = context;
    shaper.stream = ref.stream;
    if (r->function) {
        KLI_ENTER(&context->ref);
        KLI_TRY(kli_function_describe(context, r->function, shaper.function = &function));
    }
    return build(r, &shaper, shape);
}

kl_status kl_shape_build(const kl_shape_request *request, kl_shape *shape) {
    if (!request || !shape)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "kl_shape_build is given NULL");
    KLI_TRY(check_request(request));
    kli_shaper shaper = start_shaper(request);
    if (!request->kernel)
        return build_for_device(request, shaper, shape);
    KLI_TRY(kli_check_zero_axes(request->kernel, request->block, "threadIdx"));
    KLI_TRY(kli_check_zero_axes(request->kernel, request->grid, "blockIdx"));
    KLI_TRY(kli_check_zero_axes(request->kernel, request->overall, "Idx"));
    KLI_QUERY(q);
    kli_typed_args typed = {request->args, request->arg_count};
    KLI_TRY(kli_query_select(&q, request->kernel, request->policy, typed, false));
    kl_status status = kli_call_fill_shaper(&q.call, &shaper);
    return kli_kernel_error(request->kernel,
                            status == KL_OK ? build(request, &shaper, shape) : status);
}

kl_status kl_shape_for_items(kl_kernel *kernel, const kl_policy *policy, const kl_arg *args,
                             size_t count, int64_t items, kl_shape *shape) {
    kl_shape_request request = {.policy = policy,
                                .kernel = kernel,
                                .args = args,
                                .arg_count = count,
                                .overall = {items, 1, 1},
                                .block_rule = KL_BLOCK_AUTO};
    return kl_shape_build(&request, shape);
}
