/* The files that were read, as a rule for Make or Ninja. */
#ifndef KLGEN_COMMANDS_DEPFILE_H
#define KLGEN_COMMANDS_DEPFILE_H

#include "klgen/spec/kernel.h"

const char *dependencies(const units *all, const kli_strings *other_inputs,
                         const kli_strings *outputs);

#endif
