/* The shape of one call, from its spec and its policy. */
#ifndef KLI_CALL_SHAPE_H
#define KLI_CALL_SHAPE_H

#include "launch/call.h"

/* The call has its binary. */
kl_status kli_call_shape(kli_call *call);

/* Gives a shaper the spec's shared memory, cluster and cooperation, where it has none itself. */
kl_status kli_call_fill_shaper(const kli_call *call, kli_shaper *shaper);

#endif
