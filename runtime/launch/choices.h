/* What a kernel may choose from in one context: a pin of the settings', or its wisdom, ranked. */
#ifndef KLI_CHOICES_H
#define KLI_CHOICES_H

#include "launch/call.h"
#include "wisdom/ranking.h"

typedef struct kli_ranked {
    kli_ranking ranking;
    _Atomic(kli_variant *) *variants; /* of each candidate, once used */
} kli_ranked;

typedef struct kli_choices {
    kli_retired retired;
    uint64_t settings_version;
    struct kli_choices *next; /* those of another computed key */
    kli_device device;        /* under the name that wisdom is looked up by */
    kli_wisdom wisdom;
    kli_ranked all;
    kli_ranked embedded; /* only the records that have a binary in the stub, once asked for */
    kli_variant *pinned; /* by KERNEL_LAUNCHER_CONFIG */
} kli_choices;

/* Reads the folders and the stub. Gives the device the name that its wisdom goes under. */
kl_status kli_rank_wisdom(const kl_kernel *kernel, kli_wisdom *wisdom, kli_device *device,
                          kli_ranking *ranking);

/* The call's tuning key, which may lie in `scratch`. */
kl_status kli_call_key(const kli_call *call, kli_scratch *scratch, const char **key);

/* Read again whenever the settings have changed. Both need a read section. */
kl_status kli_choices_get(const kli_call *call, kli_choices **choices);
kl_status kli_choices_rank_embedded(kl_kernel *kernel, kli_choices *choices);

#endif
