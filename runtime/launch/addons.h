/* The core's side of add-ons. One gives a backend, or watches launches that have no plan yet. So
 * watching costs nothing while it is off, and a watched launch takes the slow path each time. */
#ifndef KLI_ADDONS_H
#define KLI_ADDONS_H

#include "launch/call.h"

/* A selected launch, for a watcher to run exactly once. */
typedef struct kli_watched {
    const kli_call *call;
    kl_stream stream;
    const kli_typed_args *typed; /* may be NULL */
    kl_status (*run)(const struct kli_watched *launch);
    const struct plan *plan;
} kli_watched;

typedef struct kli_addon {
    const kli_backend *backend;             /* of the host location */
    const kli_backend *nvcc, *side_by_side; /* compilers for GPUs, which do nothing but compile */

    /* Adds to a new kernel's model what only the add-on reads. */
    kl_status (*read_spec)(kli_arena *arena, kli_model *model, kli_blame *blame);

    /* `is_settled` says that equal launches need no watching any more. */
    kl_status (*watch)(const kli_watched *launch, bool *is_settled);
    /* In place of kli_compile, which it calls. */
    kl_status (*compile)(kli_arena *arena, const kli_call *call, kli_image *image);

    /* For automatic tunables: in place of getting a binary and a shape, and of compiling. */
    kl_status (*wrap)(kli_call *call);
    kl_status (*compile_wrapped)(kli_arena *arena, const kli_call *call, const kli_backend *backend,
                                 const kli_program *plain, kli_image *image, const char **log);

    /* May give a source's variables, which are new in this context, owners outside libkl. */
    kl_status (*own_variables)(struct kli_variables *variables, kli_context *context);

    /* For compiling in the background. The first stands for kli_binary_make, which it calls. The
     * next two give KLI_NOT_READY if the code was ordered, and if it was not. */
    kl_status (*make_binary)(kli_call *call);
    kl_status (*order)(const kli_call *call, const kli_backend *backend, const kli_program *program,
                       kli_hash key);
    kl_status (*collect)(kli_arena *arena, const kli_call *call, kli_hash key, kli_image *image,
                         const char **log);
    kl_status (*use_idle_moment)(kli_call *call, kl_stream stream); /* while kli_awaits_idle */

    /* Calls `work` for each index, on all cores. */
    void (*spread)(size_t count, void (*work)(size_t index, void *user), void *user);
} kli_addon;

/* The one that has this member. Without add-ons it is NULL, and `what` goes into the error. */
#define KLI_ADDON(member, what) kli_find_addon(offsetof(kli_addon, member), what)
const kli_addon *kli_find_addon(size_t member, const char *what);

/* Settles the default and auto. */
kl_status kli_find_backend(kl_location location, const kli_backend **backend);

/* Sets `watcher` to NULL if the kernel's launches need none. */
kl_status kli_find_watcher(const kl_kernel *kernel, const kli_addon **watcher);

extern const kl_policy kli_default_policy;
extern atomic_bool kli_awaits_idle;

static inline int kli_policy_device(const kl_policy *policy) {
    return policy && (policy->has_device || policy->device) ? policy->device : KLI_ANY_DEVICE;
}

/* `stream` counts where there is no policy. */
static inline kl_status kli_find_context(const kl_policy *policy, kl_stream stream,
                                         kli_context_ref *ref) {
    const kli_backend *backend;
    KLI_TRY(kli_find_backend(policy ? policy->location : KL_LOCATION_DEFAULT, &backend));
    return backend->find_context(policy ? policy->stream : stream, kli_policy_device(policy), ref);
}

#endif
