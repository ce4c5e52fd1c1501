/* Completes and checks a shape. The builder and the spec's keys both come here. */
#ifndef KLI_SHAPE_H
#define KLI_SHAPE_H

#include "kl/shape.h"
#include "launch/context.h"
#include "spec/limits.h"

/* What a loaded function allows. */
typedef struct kli_function {
    kl_function handle;
    uint64_t serial; /* new whenever its settings change; 0 where answers must not be remembered */
    int64_t max_threads, static_shared;
    _Atomic int64_t dynamic_limit;
    bool dynamic_limit_is_users;
    kli_clustering clusters;
} kli_function;

/* In the function's context, entered. Sets all but the serial and who set the limit. */
kl_status kli_function_describe(const kli_context *context, kl_function handle,
                                kli_function *function);

/* Raises the function's limit on dynamic shared memory if `bytes` needs that. */
kl_status kli_function_allow_shared(const kli_context *context, kli_function *function,
                                    int64_t bytes);

typedef struct kli_shaper {
    const kli_context *context;
    kl_stream stream;       /* the call's, which tells a green context that is not current */
    kli_function *function; /* may be NULL */
    /* The dynamic bytes for a block; NULL for none. */
    kl_status (*shared_for)(const struct kli_shaper *shaper, const int64_t block[3],
                            int64_t *bytes);
    const void *user;
    int64_t block[3], grid[3], cluster[3]; /* the cluster is zeros for none */
    int64_t shared;
    bool cooperative;
} kli_shaper;

/* The steps, in this order. Each fills in or checks the shaper's own fields. */

/* `about_shared` identifies what `shared_for` computes; with NULL the answer is not remembered. */
kl_status kli_shape_choose_block(kli_shaper *shaper, kl_block_rule rule,
                                 const kli_hash *about_shared);
kl_status kli_shape_accept_block(kli_shaper *shaper);

/* One of these two, unless the grid is given. */
void kli_shape_cover(kli_shaper *shaper, const int64_t items[3], const int64_t per_block[3]);
kl_status kli_shape_saturate(kli_shaper *shaper);

kl_status kli_shape_finish(const kli_shaper *shaper, kl_shape *shape);

#endif
