/* What a choice of automatic tunables means for one launch: its constants, code and shape. */
#ifndef KLI_AUTO_VARIANT_H
#define KLI_AUTO_VARIANT_H

#include "addons/auto/code/fields.h"
#include "addons/auto/code/tunables.h"
#include "compile/program.h"
#include "compile/toolkit.h"

enum {
    KLI_SHAPE_NUMBERS = 6, /* the grid and then the block, as the kernel was launched */
    KLI_MOST_BAKED = 64 - KLI_SHAPE_NUMBERS,
    KLI_MOST_RESTRICTED = 60
};

/* Set the first six. */
typedef struct kli_auto_variant {
    const kli_model *model;
    const kli_launch_fields *fields;
    kli_auto_config config;
    const void *const *args;
    uint32_t as_written[KLI_SHAPE_NUMBERS];
    int proven_with; /* the NVRTC version of its record; 0 if any will do */

    uint64_t baked; /* a bit for each number of the shape, and then for each of the integers */
    int64_t grid[3], block[3]; /* that it runs in */
    uint64_t code;             /* not 0, and the same for variants that compile the same */
} kli_auto_variant;

/* Which values may become constants. */
typedef struct kli_constancy {
    bool is_all;               /* for a pin */
    const kli_expr *condition; /* else those that it equates with a constant; may be NULL */
    bool has_own_shape;        /* which the spec's expressions do not give */
} kli_constancy;

kl_status kli_auto_settle(kli_auto_variant *variant, kli_constancy constancy);

/* Sets `as_written` from the spec's expressions, with 1 for what has no value. */
void kli_auto_guess_shape(kli_auto_variant *variant, const kli_env *given);

/* Stores the constants that the condition equates values with. */
void kli_auto_meet_condition(const kli_expr *condition, void *const *args, int64_t problem[3]);

/* What the code of one configuration of the spec allows. */
typedef struct kli_auto_rules {
    const char *against_remapping, *against_restrict; /* NULL if nothing is */
    uint64_t opaque;      /* as `baked`: what would have floating-point arithmetic folded */
    bool keeps_built_ins; /* the body does not compile with parameters that hide threadIdx */
} kli_auto_rules;

/* Compiles the body to PTX, with the indices as parameters, and reads that. */
kl_status kli_auto_survey(kli_arena *arena, const kli_auto_variant *variant,
                          const kli_program *plain, const kli_device *device,
                          kli_auto_rules *rules);

/* Another NVRTC may fuse other operations, so the bits that kltune compared need not hold. */
kl_status kli_auto_check_nvrtc(int proven_with, const kli_toolkit *toolkit);

/* Fails with KL_ERROR_COMPILE if the rules are against it. */
kl_status kli_auto_program(kli_arena *arena, const kli_auto_variant *variant,
                           const kli_auto_rules *rules, const kli_program *plain,
                           kli_program *wrapped);

/* The wrapper takes these before the kernel's own: the shape, and each pointer that it restricts.
 */
static inline size_t kli_auto_added_parameters(const kli_auto_config *config,
                                               const kli_launch_fields *fields) {
    return 1 + (config->values[KLI_RESTRICT] ? fields->pointers.count : 0);
}

/* Leaves the image with the sizes of the kernel's own parameters. */
void kli_auto_hide_parameters(size_t added, kli_image *image);

#endif
