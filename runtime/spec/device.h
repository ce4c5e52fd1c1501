/* What expressions, wisdom and shapes know about a device. */
#ifndef KLI_DEVICE_H
#define KLI_DEVICE_H

#include <stdbool.h>
#include <stdint.h>

/* The driver's name for each attribute, and ours. */
#define KLI_DEVICE_ATTRIBUTES(X)                                                                   \
    X(COMPUTE_CAPABILITY_MAJOR, compute_capability_major)                                          \
    X(COMPUTE_CAPABILITY_MINOR, compute_capability_minor)                                          \
    X(MAX_BLOCKS_PER_MULTIPROCESSOR, max_blocks_per_multiprocessor)                                \
    X(MAX_BLOCK_DIM_X, max_block_dim_x)                                                            \
    X(MAX_BLOCK_DIM_Y, max_block_dim_y)                                                            \
    X(MAX_BLOCK_DIM_Z, max_block_dim_z)                                                            \
    X(MAX_GRID_DIM_X, max_grid_dim_x)                                                              \
    X(MAX_GRID_DIM_Y, max_grid_dim_y)                                                              \
    X(MAX_GRID_DIM_Z, max_grid_dim_z)                                                              \
    X(MAX_REGISTERS_PER_BLOCK, max_registers_per_block)                                            \
    X(MAX_REGISTERS_PER_MULTIPROCESSOR, max_registers_per_multiprocessor)                          \
    X(MAX_SHARED_MEMORY_PER_BLOCK, max_shared_memory_per_block)                                    \
    X(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, max_shared_memory_per_block_optin)                        \
    X(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, max_shared_memory_per_multiprocessor)                  \
    X(MAX_THREADS_PER_BLOCK, max_threads_per_block)                                                \
    X(MAX_THREADS_PER_MULTIPROCESSOR, max_threads_per_multiprocessor)                              \
    X(MULTIPROCESSOR_COUNT, multiprocessor_count)                                                  \
    X(L2_CACHE_SIZE, l2_cache_size)                                                                \
    X(TOTAL_CONSTANT_MEMORY, total_constant_memory)                                                \
    X(WARP_SIZE, warp_size)

#define KLI_DEVICE_ENUMERATOR(upper, lower) KLI_##upper,
typedef enum kli_device_attribute {
    KLI_COMPUTE_CAPABILITY, /* 90 for 9.0 */
    KLI_DEVICE_ATTRIBUTES(KLI_DEVICE_ENUMERATOR) KLI_DEVICE_ATTRIBUTE_COUNT
} kli_device_attribute;

typedef struct kli_device {
    char name[256];
    unsigned char uuid[16]; /* of the GPU, or of its MIG slice; else zeros */
    int64_t attributes[KLI_DEVICE_ATTRIBUTE_COUNT];
    int driver_version;   /* 13000 for CUDA 13.0 */
    const char *location; /* as wisdom names it: "device" or "host" */
} kli_device;

/* "device.warp_size", and Kernel Launcher's "DEVICE_WARP_SIZE". */
extern const char *const kli_device_names[KLI_DEVICE_ATTRIBUTE_COUNT][2];

#endif
