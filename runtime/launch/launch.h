/* The launch path. Each thread remembers its recent launches of each kernel, keyed on all that
 * selection reads, so that a repeat is a comparison and a driver call. */
#ifndef KLI_LAUNCH_H
#define KLI_LAUNCH_H

#include "launch/call.h"

/* `args` points to the value of each parameter. `typed` is NULL, or the same arguments, to check
 * against the compiled function. `stream` counts where there is no policy. */
kl_status kli_launch(kl_kernel *kernel, const kl_policy *policy, kl_stream stream,
                     const void *const *args, const kli_typed_args *typed);

/* The same, for a caller that has found the context. */
kl_status kli_launch_in(const kli_request *r);

#endif
