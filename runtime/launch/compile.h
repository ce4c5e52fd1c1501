/* From a call to its image. */
#ifndef KLI_COMPILE_H
#define KLI_COMPILE_H

#include "launch/call.h"

/* For the call's variant: from the stub, the disk cache or the compiler. */
kl_status kli_compile(kli_arena *arena, const kli_call *call, kli_image *image);

#endif
