/* Launches that are captured or profiled. Neither costs anything while it is off: a watched launch
 * is one that no thread remembers, so it takes the slow path each time. */
#ifndef KLI_WATCH_H
#define KLI_WATCH_H

#include "launch/kernel.h"

/* A selected launch, for a watcher to run exactly once. */
typedef struct kli_watched {
    const kli_call *call;
    kl_stream stream;
    const kli_typed_args *typed; /* for a kernel that has no table of parameters */
    kl_status (*run)(const struct kli_watched *launch);
    const void *user;
} kli_watched;

/* Whether its record was measured on another source. */
static inline bool kli_call_is_stale(const kli_call *call) {
    const char *measured = call->record ? call->record->source_hash : NULL;
    return measured && !kli_equal(measured, call->kernel->source_hash);
}

/* watch.c. `is_settled` says that equal launches need no watching any more. */
kl_status kli_watch(const kli_watched *launch, bool *is_settled);

/* capture.c. Returns the launch's own status: a capture that fails is a warning. */
kl_status kli_capture(const kli_watched *launch, const char *folder, const char *path);

/* profile.c */
kl_status kli_profile_launch(const kli_watched *launch);
void kli_profile_binary(const kli_call *call, bool was_compiled, double seconds);

#endif
