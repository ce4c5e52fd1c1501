/* The code of a record that has automatic tunables. */
#ifndef KLGEN_EMIT_WRAPPED_H
#define KLGEN_EMIT_WRAPPED_H

#include "addons/auto/code/variant.h"
#include "klgen/spec/kernel.h"
#include "wisdom/records.h"

/* For a launch that meets the record's condition, and otherwise has the `examples`, which may be
 * NULL. */
kl_status settle_variant(const kernel *k, const kli_record *record, const kli_device *device,
                         const void *const *examples, kli_auto_variant *variant);

kl_status wrap_program(const kli_auto_variant *variant, const kli_device *device,
                       kli_program *program);

#endif
