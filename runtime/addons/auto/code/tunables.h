/* The tunables that every generated kernel has. Zero is always the kernel as it is written. */
#ifndef KLI_AUTO_TUNABLES_H
#define KLI_AUTO_TUNABLES_H

#include "spec/model.h"

typedef enum kli_auto_tunable {
    KLI_BAKE,
    KLI_MIN_BLOCKS,
    KLI_RESTRICT,
    KLI_BLOCK_X, /* this and the rest remap the threads */
    KLI_BLOCK_Y,
    KLI_BLOCK_Z,
    KLI_AXES,
    KLI_ITEMS,
    KLI_AUTO_COUNT
} kli_auto_tunable;

extern const char *const kli_auto_names[KLI_AUTO_COUNT];

/* For each value of kl_axes: the kernel's axes that the launch's x, y and z run along. */
extern const char *const kli_axis_orders[6];

typedef struct kli_auto_config {
    int64_t values[KLI_AUTO_COUNT];
} kli_auto_config;

/* The entries of a spec's `wrapper`. Any other names a source, and says "OFFSET LENGTH TEXT": what
 * to put in place of those bytes. */
#define KLI_WRAPPER_ALLOWS "<allows>"     /* names of tunables, with spaces between */
#define KLI_WRAPPER_FUNCTION "<function>" /* the kernel that the new text defines */
#define KLI_WRAPPER_REFUSAL "<refusal>"   /* why there is none */

/* NULL if it has none. */
const char *kli_wrapper_entry(const kl_spec *spec, const char *name);

bool kli_auto_is_allowed(const kl_spec *spec, kli_auto_tunable tunable);

/* Reads what kli_note_automatic wrote. Fails for a tunable that the spec does not allow. */
kl_status kli_auto_parse(const kl_spec *spec, const char *text, kli_auto_config *config);

bool kli_auto_remaps(const kli_auto_config *config);
bool kli_auto_wraps(const kli_auto_config *config);

#endif
