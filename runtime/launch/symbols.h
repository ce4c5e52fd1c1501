/* __constant__ and __device__ variables. Each binary has its own, so a value is written to all
 * that are loaded, and kept to replay into those that come later. Where the length depends on the
 * configuration, each binary takes as much as it holds. */
#ifndef KLI_SYMBOLS_H
#define KLI_SYMBOLS_H

#include "launch/call.h"

kl_status kli_symbol_set(const kli_call *call, size_t index, const void *values, size_t size);

/* Under the kernel's lock, in the context. */
kl_status kli_symbols_replay(const kli_call *call, const kli_image *image, kli_binary *binary);

kl_status kli_symbols_before_launch(const kli_call *call, kl_stream stream);

#endif
