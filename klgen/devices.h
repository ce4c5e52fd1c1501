/* What klgen knows of GPUs without having one. */
#ifndef KLGEN_DEVICES_H
#define KLGEN_DEVICES_H

#include "spec/device.h"

/* The best-known card of that compute capability, under this name. */
kli_device typical_device(const char *name, int capability);

/* How well a cubin for "80" or "90a" suits the capability: more is better, and 0 does not run. */
int architecture_fit(const char *architecture, int capability);

#endif
