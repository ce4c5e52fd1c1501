/* The program's other sources, which may write a device variable of a header that they share. */
#ifndef KLGEN_HOST_SOURCES_H
#define KLGEN_HOST_SOURCES_H

#include "klgen/spec/kernel.h"

/* Gives the unit's outline the cudaMemcpyToSymbol calls in the files of --host-sources. */
void read_host_sources(unit *u);

#endif
