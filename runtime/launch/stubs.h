/* The stubs that are linked into the process. */
#ifndef KLI_STUBS_H
#define KLI_STUBS_H

#include "launch/kernel.h"

/* Visits the kernels after this one and then those before it, until `visit` gives false. No
 * library's stubs go away meanwhile. */
void kli_visit_stubs(const kl_kernel *from, bool (*visit)(kl_kernel *kernel, void *user),
                     void *user);

#endif
