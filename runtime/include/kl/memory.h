/* Memory for programs that have no other CUDA code. Each call works where a launch with the same
 * policy would run: on that device, or on the host. */
#ifndef KL_MEMORY_H
#define KL_MEMORY_H

#include "kl/policy.h"

/* The caller frees the memory with kl_free. A size of 0 gives NULL, which kl_free accepts. */
KL_API kl_status kl_malloc(void **pointer, size_t size);
KL_API kl_status kl_malloc_with(const kl_policy *policy, void **pointer, size_t size);

KL_API kl_status kl_free(void *pointer);
KL_API kl_status kl_free_with(const kl_policy *policy, void *pointer);

/* Copies in any direction, after the stream's earlier work, and waits for the copy. */
KL_API kl_status kl_memcpy(void *destination, const void *source, size_t size);
KL_API kl_status kl_memcpy_with(const kl_policy *policy, void *destination, const void *source,
                                size_t size);

/* Waits until the stream's work has finished. */
KL_API kl_status kl_synchronize(kl_stream stream);
KL_API kl_status kl_synchronize_with(const kl_policy *policy);

#endif
