/* The program's other sources may write a device variable of a header that they share. */
#ifndef KLGEN_CLANG_OUTSIDE_WRITES_H
#define KLGEN_CLANG_OUTSIDE_WRITES_H

#include "klgen/spec/kernel.h"

/* Gives the unit's outline the cudaMemcpyToSymbol calls in the files of --host-sources. */
void find_outside_writes(unit *u);

#endif
