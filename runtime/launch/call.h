/* One call of a kernel, while its code and shape are chosen. */
#ifndef KLI_CALL_H
#define KLI_CALL_H

#include "launch/state.h"
#include "wisdom/records.h"

struct kli_request;

/* Of a binary that an add-on launches, such as one that wraps the kernel's body. */
typedef struct kli_wrapping {
    uint64_t code; /* tells it from others of its configuration; 0 if there is no such add-on */
    kl_status (*launch)(const struct kli_request *request, const struct kli_wrapping *wrapping,
                        const kli_binary *binary, const kl_shape *shape,
                        const kli_launch_extras *extras);
    const kli_variant *variant;
    uint32_t as_written[6]; /* the grid and the block */
} kli_wrapping;

/* What becomes of code that is neither embedded nor in the cache. */
typedef enum kli_on_miss {
    KLI_COMPILE,
    KLI_GIVE_UP, /* this and the next give KLI_NOT_READY, which never leaves libkl */
    KLI_ORDER    /* from the background */
} kli_on_miss;

#define KLI_NOT_READY ((kl_status)15)

typedef struct kli_call {
    kl_kernel *kernel;
    const kl_policy *policy; /* never NULL */
    kli_context_ref ref;
    kli_state *state;
    kli_env env; /* `args` is NULL for a call without arguments */
    int64_t problem[3];

    size_t unfit; /* binaries that were loaded, and could not take the shape */
    kli_variant *variant;
    kl_match match;
    const kli_record *record;
    kli_binary *binary; /* NULL for an empty problem */
    kl_shape shape;
    kli_wrapping wrapping;
    kli_hash binary_key;
    kli_on_miss on_miss;
    bool is_fleeting;    /* its code may never be needed again */
    bool is_provisional; /* after either, no later launch may follow its plan */
    bool is_launch;
    bool was_refused; /* its embedded binary, by the driver */
} kli_call;

/* The arguments as the caller typed them, for a kernel that has no table of parameters. */
typedef struct kli_typed_args {
    const kl_arg *items;
    size_t count;
} kli_typed_args;

/* A launch, as its caller gives it. */
typedef struct kli_request {
    kl_kernel *kernel;
    const kl_policy *policy;
    kl_stream stream;
    const void *const *args;
    const kli_typed_args *typed;
    kli_context_ref ref;
} kli_request;

/* The call's kernel, policy and ref are set. Begins a read section, which the caller ends. */
static inline kl_status kli_call_begin(kli_call *call, const void *const *args) {
    kli_thread *thread = kli_thread_get();
    KLI_NEED(thread);
    kli_read_begin(thread);
    kli_state *state;
    KLI_TRY(kli_state_get(call->kernel, &call->ref, &state));
    call->state = state;
    call->env =
        (kli_env){.device = &call->state->context->device, .args = args, .problem = call->problem};
    call->binary = NULL;
    call->unfit = call->wrapping.code = 0;
    call->on_miss = KLI_COMPILE;
    call->is_fleeting = call->is_provisional = call->is_launch = call->was_refused = false;
    return KL_OK;
}

static inline bool kli_policy_gives_block(const kl_policy *policy) {
    return policy->shape || kli_dim3_given(policy->block_size);
}

#endif
