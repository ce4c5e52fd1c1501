#include "spec/limits.h"

#include <inttypes.h>
#include <stddef.h>

#include "base/error.h"

static inline kl_status check_axes(const kli_device *device, const char *what,
                                   const int64_t axes[3], int64_t least, size_t first_limit) {
#pragma GCC unroll 3
    for (size_t axis = 0; axis < 3; axis++) {
        int64_t limit = device->attributes[first_limit + axis];
        if (axes[axis] < least)
            return KLI_FAIL(KL_ERROR_SHAPE, "%s.%c is %" PRId64 ", and must be at least %" PRId64,
                            what, "xyz"[axis], axes[axis], least);
        if (axes[axis] > limit)
            return KLI_FAIL(KL_ERROR_SHAPE, "%s.%c is %" PRId64 ", past %s (%" PRId64 ")", what,
                            "xyz"[axis], axes[axis], kli_device_names[first_limit + axis][0],
                            limit);
    }
    return KL_OK;
}

kl_status kli_check_block(const kli_device *device, const int64_t block[3]) {
    KLI_TRY(check_axes(device, "block", block, 1, KLI_MAX_BLOCK_DIM_X));
    int64_t threads = block[0] * block[1] * block[2];
    int64_t limit = device->attributes[KLI_MAX_THREADS_PER_BLOCK];
    if (threads > limit)
        return KLI_FAIL(KL_ERROR_SHAPE,
                        "block has %" PRId64 " threads, past device.max_threads_per_block (%" PRId64
                        ")",
                        threads, limit);
    return KL_OK;
}

kl_status kli_check_grid(const kli_device *device, const int64_t grid[3]) {
    return check_axes(device, "grid", grid, 0, KLI_MAX_GRID_DIM_X);
}

kl_status kli_check_shared_memory(const kli_device *device, int64_t dynamic_bytes,
                                  int64_t static_bytes) {
    int64_t limit = device->attributes[KLI_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN];
    if (dynamic_bytes < 0)
        return KLI_FAIL(KL_ERROR_SHAPE, "shared_memory is negative (%" PRId64 ")", dynamic_bytes);
    if (dynamic_bytes > limit - static_bytes)
        return KLI_FAIL(KL_ERROR_SHAPE,
                        "shared_memory is %" PRId64 " bytes beside %" PRId64
                        " static ones, past device.max_shared_memory_per_block_optin (%" PRId64 ")",
                        dynamic_bytes, static_bytes, limit);
    return KL_OK;
}
