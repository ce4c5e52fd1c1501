/* A call's code, on its way to a job and back. */
#ifndef KLI_ORDER_H
#define KLI_ORDER_H

#include "launch/call.h"

/* The add-on's `order` and `collect`. A launch whose order fails gets KL_OK, and compiles. */
kl_status kli_order(const kli_call *call, const kli_backend *backend, const kli_program *program,
                    kli_hash key);
kl_status kli_collect(kli_arena *arena, const kli_call *call, kli_hash key, kli_image *image,
                      const char **log);

#endif
