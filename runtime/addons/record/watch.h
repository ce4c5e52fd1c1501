/* Launches that are captured or profiled. */
#ifndef KLI_WATCH_H
#define KLI_WATCH_H

#include "addons/record/naming.h"
#include "launch/addons.h"

/* The capture of one size. One whose launch changed nothing proves little, so a few later launches
 * are tried in its place. */
typedef struct kli_attempt {
    const char *path;
    uint64_t launches;
    bool is_busy;           /* some thread is capturing, and alone uses the rest */
    kli_strings idle_files; /* its JSON and its data, while it is such a one */
} kli_attempt;

/* What this add-on knows of one kernel. Under the kernel's lock, but for `rows`. */
typedef struct kli_watch_state {
    KLI_LIST(kli_attempt *) captures;
    uint64_t skipped_launches;
    bool captures_next, was_in_graph;
    struct row *rows; /* the profile's, under its lock */
} kli_watch_state;

/* capture.c. Returns the launch's own status: a capture that fails is a warning. Without
 * `with_variant`, the file's name has the variant only if another has the plain name. */
kl_status kli_capture(const kli_watched *launch, const kli_launch_name *name, bool with_variant,
                      kli_attempt *attempt);

/* profile.c. The kernel has its kli_watch_state. */
kl_status kli_profile_launch(const kli_watched *launch);
void kli_profile_binary(const kli_call *call, bool was_compiled, double seconds);

#endif
