/* A variant's compile in two steps, of which the second needs no kernel object. */
#ifndef KLI_AUTO_COMPILE_H
#define KLI_AUTO_COMPILE_H

#include "addons/auto/code/variant.h"
#include "launch/call.h"

kl_status kli_auto_variant_of(const kli_call *call, kli_auto_variant *v);
kl_status kli_auto_compile(kli_arena *arena, const kli_auto_variant *v, const kli_backend *backend,
                           const kli_program *plain, const kli_device *device, kli_image *image,
                           const char **log);

#endif
