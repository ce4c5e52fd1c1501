/* The text that a kernel's stub holds, for the compiler that it gets. */
#ifndef KLGEN_RESOLVE_CODE_H
#define KLGEN_RESOLVE_CODE_H

#include "klgen/spec/kernel.h"

/* Sets the kernel's sources, headers, options and fingerprint. It gets nvcc if its entry says so,
 * or if an #if that it depends on would come out differently under NVRTC. */
void settle_code(kernel *k);

/* Sets them anew, for nvcc. `reason` follows "since" in a message. */
void hand_to_nvcc(kernel *k, place at, const char *reason);

#endif
