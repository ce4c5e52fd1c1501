/* Launches that are captured or profiled. */
#ifndef KLI_WATCH_H
#define KLI_WATCH_H

#include "launch/addons.h"

/* What this add-on knows of one kernel. Under the kernel's lock, but for `rows`. */
typedef struct kli_watch_state {
    kli_strings captures; /* the paths that were tried */
    uint64_t skipped_launches;
    bool captures_next, was_in_graph;
    struct row *rows; /* the profile's, under its lock */
} kli_watch_state;

/* Whether its record was measured on another source. */
static inline bool kli_call_is_stale(const kli_call *call) {
    const char *measured = call->record ? call->record->source_hash : NULL;
    return measured && !kli_equal(measured, call->kernel->source_hash);
}

/* capture.c. Returns the launch's own status: a capture that fails is a warning. */
kl_status kli_capture(const kli_watched *launch, const char *folder, const char *path);

/* profile.c. The kernel has its kli_watch_state. */
kl_status kli_profile_launch(const kli_watched *launch);
void kli_profile_binary(const kli_call *call, bool was_compiled, double seconds);

#endif
