/* Loaded code: finding it, loading it, giving it its settings, and letting it go. */
#ifndef KLI_BINARY_H
#define KLI_BINARY_H

#include "launch/call.h"

/* Sets the call's binary, loading it if needed. */
kl_status kli_binary_get(kli_call *call);

/* Its slow part, for the call's `binary_key`. */
kl_status kli_binary_make(kli_call *call);

/* Under the kernel's lock, on a thread that is in the binary's context. */
kl_status kli_binary_apply_settings(kl_kernel *kernel, kli_binary *binary);

/* Fails unless the compiled function takes arguments of those sizes. */
kl_status kli_check_arg_sizes(const kli_typed_args *typed, const kli_binary *binary);

/* Adds what in a policy changes the code. */
void kli_hash_policy_code(const kl_policy *policy, kli_hash *hash);

static inline void kli_binary_keep(kli_binary *binary) {
    if (!(binary->flags & KLI_STAYS_LOADED))
        binary->flags |= KLI_STAYS_LOADED;
}

/* Writes nothing while one binary is used again and again. */
static inline void kli_binary_touch(kli_state *state, kli_binary *binary) {
    uint64_t now = atomic_load_explicit(&state->clock, memory_order_relaxed);
    if (atomic_load_explicit(&binary->last_used, memory_order_relaxed) != now) {
        atomic_store_explicit(&state->clock, now + 1, memory_order_relaxed);
        atomic_store_explicit(&binary->last_used, now + 1, memory_order_relaxed);
    }
}

#endif
