/* The public shape builder. */
#include <inttypes.h>

#include "launch/kernel.h"
#include "launch/policy.h"
#include "spec/limits.h"

#define BAD_REQUEST(...) KLI_FAIL(KL_ERROR_SHAPE, __VA_ARGS__)

typedef struct job {
    kl_shape_request request;
    kl_shape *shape;
} job;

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

static kl_status build(const job *j, kli_shaper *shaper) {
    int64_t overall[3];
    kli_dim3_read(j->request.overall, overall);
    KLI_TRY(find_block(&j->request, overall, shaper));
    KLI_TRY(kli_shape_accept_block(shaper));
    KLI_TRY(find_grid(&j->request, overall, shaper));
    return kli_shape_finish(shaper, j->shape);
}

static kl_status build_for_kernel(kli_call *call, void *user) {
    const job *j = user;
    kli_shaper shaper = start_shaper(&j->request);
    KLI_TRY(kli_call_fill_shaper(call, &shaper));
    return build(j, &shaper);
}

static kl_status build_for_device(const job *j) {
    const kl_policy *policy = j->request.policy;
    kl_policy copy;
    kli_site site;
    kli_context *context;
    KLI_TRY(kli_policy_read(&policy, &copy));
    KLI_TRY(kli_policy_site(policy, &site));
    KLI_TRY(kli_context_get(&site, &context));
    kli_shaper shaper = start_shaper(&j->request);
    shaper.context = context;
    shaper.stream = site.stream;
    kli_function function = {0};
    if (j->request.function) {
        kli_visit visit;
        KLI_TRY(kli_enter(&site, &visit));
        kl_status status = kli_function_describe(context, j->request.function, &function);
        kli_leave(visit);
        KLI_TRY(status);
        shaper.function = &function;
    }
    return build(j, &shaper);
}

kl_status kl_shape_build(const kl_shape_request *request, kl_shape *shape) {
    job j = {.shape = shape};
    if (!shape)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "kl_shape_build has nowhere to store the shape");
    KLI_TRY(kli_read_struct("kl_shape_request", request,
                            KLI_SIZE_THROUGH(kl_shape_request, cluster), &j.request,
                            sizeof j.request));
    KLI_TRY(check_request(&j.request));
    if (!j.request.kernel)
        return build_for_device(&j);
    kli_typed_args typed = {j.request.args, j.request.arg_count};
    return kli_with_call(j.request.kernel, j.request.policy, typed, false, build_for_kernel, &j);
}

kl_status kl_shape_for_items(kl_kernel *kernel, const kl_policy *policy, const kl_arg *args,
                             size_t count, int64_t items, kl_shape *shape) {
    kl_shape_request request = {.size = sizeof request,
                                .policy = policy,
                                .kernel = kernel,
                                .args = args,
                                .arg_count = count,
                                .overall = {items, 1, 1},
                                .block_rule = KL_BLOCK_AUTO};
    return kl_shape_build(&request, shape);
}
