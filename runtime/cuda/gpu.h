/* The device location, free of CUDA's own headers. */
#ifndef KLI_GPU_H
#define KLI_GPU_H

#include "cuda/backend.h"

extern const kli_backend kli_gpu_backend;

/* Loads the driver. Finding a site does so too. */
kl_status kli_gpu_start(void);

/* Once it is started. */
int kli_gpu_count(void);

/* False if the thread has no live context; starts none. */
bool kli_gpu_current_site(kli_site *site);

#endif
