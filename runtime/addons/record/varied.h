/* Which of a kernel's integers have changed from one launch to another. */
#ifndef KLI_VARIED_H
#define KLI_VARIED_H

#include <jansson.h>

#include "addons/auto/code/fields.h"
#include "launch/call.h"

/* A zeroed one has seen no launch. */
typedef struct kli_varied {
    KLI_LIST(struct kli_watched_value) values;
} kli_varied;

/* It keeps nothing of the kernel's. */
kl_status kli_varied_note(kli_arena *arena, kli_varied *varied, const kli_call *call);

/* A list of their names. */
json_t *kli_varied_json(const kli_varied *varied);

#endif
