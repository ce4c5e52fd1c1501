/* Launches that are captured or profiled. */
#ifndef KLI_WATCH_H
#define KLI_WATCH_H

#include "addons/record/naming.h"
#include "launch/addons.h"

/* What this add-on knows of one kernel. Under the kernel's lock, but for `rows`. */
typedef struct kli_watch_state {
    kli_strings captures; /* the paths that were tried */
    uint64_t skipped_launches;
    bool captures_next, was_in_graph;
    struct row *rows; /* the profile's, under its lock */
} kli_watch_state;

/* capture.c. Returns the launch's own status: a capture that fails is a warning. Without
 * `with_variant`, the file's name has the variant only if another has the plain name. */
kl_status kli_capture(const kli_watched *launch, const kli_launch_name *name, bool with_variant);

/* profile.c. The kernel has its kli_watch_state. */
kl_status kli_profile_launch(const kli_watched *launch);
void kli_profile_binary(const kli_call *call, bool was_compiled, double seconds);

#endif
