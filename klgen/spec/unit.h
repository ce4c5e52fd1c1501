/* Opens one input file, a spec or a source. */
#ifndef KLGEN_SPEC_UNIT_H
#define KLGEN_SPEC_UNIT_H

#include "klgen/spec/kernel.h"

bool is_spec_file(const char *path);
const char *source_of_spec(const char *path, const node *spec);

/* Reads the file and its sources. It has no kernels yet. */
unit *unit_open(const settings *s, const char *path);

#endif
