/* Configurations: arrays with one value for each of a model's tunables. */
#ifndef KLI_CONFIG_H
#define KLI_CONFIG_H

#include "spec/model.h"

void kli_config_default(const kli_model *model, kli_value *config);

/* Sets a tunable to its own value that equals `value`. */
kl_status kli_config_choose(const kli_model *model, size_t tunable, kli_value value,
                            kli_value *config);

/* Of a name that no tunable of the spec has. Only the add-on that wraps kernels knows these. */
#define KLI_AUTOMATIC "kl_"
void kli_note_automatic(kli_text *automatic, const char *name, kli_value value);

/* Reads "threads=128, T=float". Tunables that are not named take their defaults. */
kl_status kli_config_parse(const kli_model *model, const char *text, kli_value *config,
                           kli_text *automatic);

/* In the same form; NULL if out of memory. */
const char *kli_config_text(kli_arena *arena, const kli_model *model, const kli_value *config);
kli_hash kli_config_hash(const kli_model *model, const kli_value *config);

/* The first restriction that fails or has no value, among those that read a launch's arguments or
 * among those that do not; else NULL. */
const kli_expr *kli_config_broken(const kli_model *model, const kli_env *env, bool at_launch);

/* Whether the device can run the configuration, as far as that shows without a launch. */
kl_status kli_config_check(const kli_model *model, const kli_value *config,
                           const kli_device *device);

typedef struct kli_pin {
    const char *pattern, *config;
} kli_pin;
typedef KLI_LIST(kli_pin) kli_pins;

/* Reads "pattern: config; pattern: config", or NULL. */
kl_status kli_config_split_pins(kli_arena *arena, const char *text, kli_pins *pins);

#endif
