/* Finds what klgen made of a kernel that the program launches. */
#ifndef KLI_INTERCEPT_RESOLVE_H
#define KLI_INTERCEPT_RESOLVE_H

#include "addons/intercept/registry.h"

/* Sets its kernel, whose default configuration is given to `use_original`. */
void kli_resolve_function(kli_host_function *function, kl_status (*use_original)(kli_call *call));

/* Whether no wisdom or setting concerns the kernel now, so that it needs no kernel object. */
bool kli_has_nothing_to_offer(const kli_host_function *function);

#endif
