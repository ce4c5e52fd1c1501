/* Reads from a kernel's PTX what its automatic tunables may do. */
#ifndef KLI_AUTO_RULES_H
#define KLI_AUTO_RULES_H

#include "addons/auto/code/variant.h"

/* The entry takes a __kl_shape with the indices, and then the kernel's arguments. */
kl_status kli_read_rules(kli_arena *arena, const char *ptx, const char *entry,
                         const kli_auto_variant *variant, kli_auto_rules *rules);

#endif
