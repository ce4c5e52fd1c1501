#ifndef KLI_SPEC_COPY_H
#define KLI_SPEC_COPY_H

#include "base/arena.h"
#include "kl/spec.h"

/* Replaces every pointer in the spec by one to a copy in `arena`, and fills in parameter sizes. */
kl_status kli_spec_copy(kli_arena *arena, kl_spec *spec);

#endif
