/* The shape of one call, from its spec and its policy. */
#ifndef KLI_CALL_SHAPE_H
#define KLI_CALL_SHAPE_H

#include "launch/call.h"

/* The call has its binary. */
kl_status kli_call_shape(kli_call *call);

/* Gives a shaper the spec's shared memory, cluster and cooperation, where it has none itself. */
kl_status kli_call_fill_shaper(const kli_call *call, kli_shaper *shaper);

/* A zero stands for 1 only where it cannot mean "none": on an axis whose index the kernel does not
 * read. `counted` is what the size counts: "threadIdx", "blockIdx", or "Idx" for both. */
kl_status kli_check_zero_axes(const kl_kernel *kernel, kl_dim3 size, const char *counted);
kl_status kli_check_given_sizes(const kli_call *call);

#endif
