/* Where an entry's expressions read constants of the source, such as F::block.x. */
#ifndef KLGEN_SPEC_CONSTANTS_H
#define KLGEN_SPEC_CONSTANTS_H

#include "klgen/spec/kernel.h"

void find_constants(kernel *k);

/* The entry with a stand-in for each, so that its macros can be worked out before they are known.
 */
node *without_constants(const kernel *k);

/* The entry with their values. */
node *with_constants(const kernel *k);

#endif
