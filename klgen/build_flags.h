/* The flags that a build gives nvcc, one to a line, as klgen_add_kernels writes them. A line may
 * also be "SHELL:" and several flags, or "DEFINE:" and one macro, whose commas are its own. */
#ifndef KLGEN_BUILD_FLAGS_H
#define KLGEN_BUILD_FLAGS_H

#include "settings.h"

/* Keeps those that change device code, as the settings' inherited options and headers. */
void read_build_flags(const char *path, settings *s);

/* The same for the words of a command line. */
void take_build_flags(settings *s, const kli_strings *words);

/* And for those of an environment variable that nvcc reads. */
void take_variable_flags(settings *s, const char *variable);

#endif
