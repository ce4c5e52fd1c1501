/* Making and freeing kernel objects. */
#ifndef KLI_CREATE_H
#define KLI_CREATE_H

#include "launch/kernel.h"

/* Copies the spec, and reads its sources. */
kl_status kli_kernel_create(const kl_spec *spec, kli_origin origin, kl_kernel **kernel);

/* For a spec that outlives the kernel, and whose sources are complete as a stub's are. */
kl_status kli_kernel_adopt(const kl_spec *spec, kl_kernel **kernel);

/* Appends those of kl_kernel_create, as far as they fit; with a name, only those of that name. */
size_t kli_list_created(const char *name, kl_kernel **kernels, size_t count, size_t capacity);

#endif
