/* The key `include`: files of keys that several specs share. */
#ifndef KLGEN_SPEC_INCLUDE_H
#define KLGEN_SPEC_INCLUDE_H

#include "klgen/spec/node.h"

/* Reads a spec, with the keys of each included file in place, and the defaults in each entry. Adds
 * those files to `included`. */
node *read_spec(const char *path, kli_strings *included);

/* The restrictions of a merged entry's included files, which hold beside its own. */
node *included_restrictions(const node *entry);

#endif
