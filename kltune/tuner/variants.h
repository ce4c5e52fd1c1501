/* The space of a kernel's automatic tunables, around one configuration of its own. */
#ifndef KLTUNE_VARIANTS_H
#define KLTUNE_VARIANTS_H

#include "addons/auto/code/variant.h"
#include "probe/subject.h"

/* What a record requires of the launch's integers, since the variant compiles them in. */
typedef enum binding {
    BINDS_NOTHING,
    BINDS_BLOCK,
    BINDS_KEPT,
    BINDS_BOTH,
    BINDING_COUNT
} binding;

typedef struct variants {
    size_t own_count;          /* of the spec's tunables, which come first */
    const char *own_condition; /* of their configuration; may be NULL */
    double own_time;           /* in its record; 0 if it has none */
    kli_strings varied;        /* the values that changed in the program's run */
    bool follows_own;          /* a search of the spec's tunables */

    /* Once the device is known. */
    bool is_surveyed;
    kli_auto_rules rules;
    kli_launch_fields fields;
    uint32_t as_written[KLI_SHAPE_NUMBERS];
    struct {
        kli_strings terms;
        kli_fields fields;
        const kli_expr *condition;
    } bindings[BINDING_COUNT];
} variants;

bool has_variants(const capture *c);

/* A copy of the capture with that space. Its default is `own`, as the kernel is written. */
capture *with_variants(const capture *c, const kli_value *own, variants *v);

/* Fails, with the reason, if the kernel cannot be wrapped. */
kl_status survey_variants(const subject *s, const kli_device *device);

/* False for a capture without variants, and for the kernel as it is written. */
bool is_variant(const capture *c, const kli_value *config);
kli_auto_config automatic_part(const capture *c, const kli_value *config);

/* `values` are a probe's, or NULL for the captured ones. */
kl_status settle_variant(kli_arena *arena, const subject *s, const kli_device *device,
                         const kli_value *config, const double *values, kli_auto_variant *variant);

binding binding_of(const subject *s, const kli_value *config);

/* For its record. `found` is what the probes ask for, or NULL. */
const char *variant_condition(const subject *s, const kli_value *config, const char *found);

/* variant_space.c */

kli_tunable automatic_axis(const kl_spec *spec, kli_auto_tunable which);
bool is_sensible_variant(const subject *s, const kli_device *device, const kli_value *config);

/* Those that most often win, the likeliest first. Ends with the kernel as it is written. */
const kli_auto_config *promising_variants(const subject *s);

#endif
