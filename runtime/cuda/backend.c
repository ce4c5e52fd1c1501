#include "cuda/functions.h"

#include <stdio.h>

#include "compile/nvrtc.h"

/* An NVRTC of a later major version than the driver's makes code that the driver cannot load. */
kl_status kli_gpu_toolkit(const kli_device *device, const kli_toolkit **toolkit) {
    char architecture[12];
    snprintf(architecture, sizeof architecture, "%d",
             (int)device->attributes[KLI_COMPUTE_CAPABILITY]);
    return kli_toolkit_find(KLI_FOR_DEVICE, architecture, device->driver_version / 1000, toolkit);
}

kl_status kli_gpu_identify_compiler(const kli_device *device, kli_hash *identity) {
    const kli_toolkit *toolkit;
    KLI_TRY(kli_gpu_toolkit(device, &toolkit));
    *identity = toolkit->identity;
    kli_hash_add_number(identity, (uint64_t)device->attributes[KLI_COMPUTE_CAPABILITY]);
    return KL_OK;
}

kl_status kli_gpu_compile(kli_arena *arena, const kli_program *program, const kli_device *device,
                          kli_image *image, const char **log) {
    const kli_toolkit *toolkit;
    KLI_TRY(kli_gpu_toolkit(device, &toolkit));
    return kli_nvrtc_compile(arena, toolkit, program, toolkit->architecture, image, log);
}

#define MEMBER(name) .name = kli_gpu_##name,
const kli_backend kli_gpu_backend = {.loads_cubins = true,
                                     .queues_launches = true,
                                     .precompiles_headers = true,
                                     KLI_GPU_FUNCTIONS(MEMBER)};
