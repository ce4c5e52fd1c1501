/* The proof that kl_restrict needs at each launch. */
#ifndef KLI_AUTO_APART_H
#define KLI_AUTO_APART_H

#include "addons/auto/code/fields.h"
#include "launch/call.h"

/* Fails, with the reason, unless the pointers' memory lies apart, also from the binary's variables.
 * That memory is a buffer of the length that the spec gives, or else the whole allocation. */
kl_status kli_prove_apart(const kli_request *request, const kli_binary *binary,
                          const kli_value *config, const kli_named_fields *pointers);

#endif
