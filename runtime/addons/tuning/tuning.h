/* All that kltune uses of `launch`, beside the public API. This room is no part of libkl. */
#ifndef KLI_TUNING_H
#define KLI_TUNING_H

#include "cuda/backend.h"

/* As in launch/addons.h and launch/create.h, which kltune does not see. */
/* NOLINTBEGIN(readability-redundant-declaration) */
kl_status kli_find_backend(kl_location location, const kli_backend **backend);
kl_status kli_kernel_adopt(const kl_spec *spec, kl_kernel **kernel);
/* NOLINTEND(readability-redundant-declaration) */

/* Both live as long as the kernel. */
const kli_model *kli_kernel_model(const kl_kernel *kernel);
const kli_code *kli_kernel_code(const kl_kernel *kernel);

/* Each binary that the kernel needs from now on is loaded from this image, and not compiled. */
void kli_kernel_give_image(kl_kernel *kernel, const kli_image *image);

/* Loads the binary that this launch would run, and gives the place of each symbol in it. */
typedef struct kli_variable_place {
    char *address;
    size_t size;
} kli_variable_place;
kl_status kli_kernel_locate(kl_kernel *kernel, const kl_policy *policy, const kl_arg *args,
                            size_t count, kli_variable_place *places);

#endif
