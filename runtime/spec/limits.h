/* Sizes of three axes, and a device's limits on them. Each error names the field and the limit. */
#ifndef KLI_LIMITS_H
#define KLI_LIMITS_H

#include "kl/policy.h"
#include "spec/device.h"

kl_status kli_check_block(const kli_device *device, const int64_t block[3]);
kl_status kli_check_grid(const kli_device *device, const int64_t grid[3]);
kl_status kli_check_shared_memory(const kli_device *device, int64_t dynamic_bytes,
                                  int64_t static_bytes);

/* For sizes of 0 or more and divisors of 1 or more. */
static inline int64_t kli_div_ceil(int64_t size, int64_t divisor) {
    return size <= 1 ? size : (size - 1) / divisor + 1;
}

static inline bool kli_dim3_given(kl_dim3 size) {
    return (size.x | size.y | size.z) != 0;
}

static inline void kli_dim3_read(kl_dim3 size, int64_t axes[3]) {
    axes[0] = size.x;
    axes[1] = size.y || size.z ? size.y : 1;
    axes[2] = size.z ? size.z : 1;
}

static inline kl_dim3 kli_dim3_of(const int64_t axes[3]) {
    return (kl_dim3){axes[0], axes[1], axes[2]};
}

#endif
