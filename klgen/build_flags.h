/* The flags that a build gives nvcc, one to a line, as klgen_add_kernels writes them. */
#ifndef KLGEN_BUILD_FLAGS_H
#define KLGEN_BUILD_FLAGS_H

#include "settings.h"

/* Keeps those that change device code, as the settings' inherited options and headers. */
void read_build_flags(const char *path, settings *s);

#endif
