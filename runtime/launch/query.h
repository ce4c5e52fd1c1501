/* The way in for public calls that take typed arguments, or that select without launching. */
#ifndef KLI_QUERY_H
#define KLI_QUERY_H

#include "launch/call.h"

typedef struct kli_query {
    kli_call call;
    const void *args[KLI_MAX_PARAMETERS];
} kli_query;

static inline void kli_query_end(const kli_query *query) {
    if (query->call.kernel && kli_this_thread)
        kli_read_end(kli_this_thread);
}

/* A query that ends with the block. Set its `call.ref` to choose a context other than the
 * policy's. */
#define KLI_QUERY(name) KLI_AT_BLOCK_END(kli_query_end) kli_query name = {0}

/* Finds the kernel's state. The policy and `args` may be NULL. */
kl_status kli_query_begin(kli_query *query, kl_kernel *kernel, const kl_policy *policy,
                          const void *const *args);

/* The same for typed arguments, which it checks; then it selects. */
kl_status kli_query_select(kli_query *query, kl_kernel *kernel, const kl_policy *policy,
                           kli_typed_args typed, bool with_shape);

#endif
