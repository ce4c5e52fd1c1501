/* Reading the caller's option structs, of whichever release. */
#ifndef KLI_POLICY_H
#define KLI_POLICY_H

#include "base/error.h"
#include "cuda/gpu.h"

/* Copies a struct that begins with its size, taking what it lacks as zero. A size of 0 stands for
 * `first_size`, the struct's size in the first release. Such a struct must not end in padding,
 * where a later field would read an older caller's garbage. */
kl_status kli_read_struct(const char *name, const void *given, size_t first_size, void *own,
                          size_t own_size);

#define KLI_SIZE_THROUGH(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

extern const kl_policy kli_default_policy;

/* Points `policy` at one of this release's layout, using `copy` if it has to. */
static inline kl_status kli_policy_read(const kl_policy **policy, kl_policy *copy) {
    if (!*policy) {
        *policy = &kli_default_policy;
    } else if ((*policy)->size != sizeof *copy) {
        KLI_TRY(kli_read_struct("kl_policy", *policy, KLI_SIZE_THROUGH(kl_policy, max_binaries),
                                copy, sizeof *copy));
        *policy = copy;
    }
    return KL_OK;
}

static inline int kli_policy_device(const kl_policy *policy) {
    return policy->has_device || policy->device ? policy->device : KLI_ANY_DEVICE;
}

/* Settles the default and auto. */
const kli_backend *kli_backend_at(kl_location location);

static inline kl_status kli_policy_site(const kl_policy *policy, kli_site *site) {
    return kli_backend_at(policy->location)
        ->find_site(policy->stream, kli_policy_device(policy), site);
}

#endif
