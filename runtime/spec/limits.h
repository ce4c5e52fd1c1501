/* A device's limits on a shape. Each error names the field and the limit. */
#ifndef KLI_LIMITS_H
#define KLI_LIMITS_H

#include "kl/status.h"
#include "spec/device.h"

kl_status kli_check_block(const kli_device *device, const int64_t block[3]);
kl_status kli_check_grid(const kli_device *device, const int64_t grid[3]);
kl_status kli_check_shared_memory(const kli_device *device, int64_t dynamic_bytes,
                                  int64_t static_bytes);

/* For sizes of 0 or more and divisors of 1 or more. */
static inline int64_t kli_div_ceil(int64_t size, int64_t divisor) {
    return size <= 1 ? size : (size - 1) / divisor + 1;
}

#endif
