/* The wisdom and the binaries that a stub carries. */
#ifndef KLI_EMBEDDED_H
#define KLI_EMBEDDED_H

#include "launch/call.h"

/* Adds the stub's records after those that are there. */
kl_status kli_embedded_wisdom(const kl_kernel *kernel, kli_wisdom *wisdom);

/* Whether the stub has binaries at all that this backend and this policy could use. */
bool kli_embedded_applies(const kli_call *call);

/* The image's bytes are NULL if the stub has none for the call's variant and baked values. */
kl_status kli_embedded_image(kli_arena *arena, const kli_call *call, bool can_compile,
                             kli_image *image);

/* Whether the configuration's code is embedded for the device, whatever it bakes in. */
bool kli_is_embedded(const kl_kernel *kernel, const kli_device *device, const kli_value *config);

#endif
