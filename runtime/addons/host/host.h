/* The host location: kernels run on the CPU. */
#ifndef KLI_HOST_H
#define KLI_HOST_H

#include "cuda/backend.h"

extern const kli_backend kli_host_backend;

#endif
