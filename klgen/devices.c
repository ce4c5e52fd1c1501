#include "devices.h"

#include <stdio.h>

#include "base/text.h"

#define KIB INT64_C(1024)

/* Each row holds from its capability up to the next row's. */
static const struct generation {
    int capability;
    int64_t blocks, threads, block_shared_kib, shared_kib, multiprocessors, l2_mib;
} generations[] = {
    /* clang-format off */
    {0, 32, 2048, 48, 64, 56, 4},
    {61, 32, 2048, 48, 96, 30, 3},
    {62, 32, 2048, 48, 64, 2, 1},
    {70, 32, 2048, 96, 96, 80, 6},
    {75, 16, 1024, 64, 64, 40, 4},
    {80, 32, 2048, 163, 164, 108, 40},
    {86, 16, 1536, 99, 100, 84, 6},
    {87, 16, 1536, 163, 164, 16, 4},
    {88, 16, 1536, 99, 100, 12, 1},
    {89, 24, 1536, 99, 100, 142, 96},
    {90, 32, 2048, 227, 228, 132, 50},
    {100, 32, 2048, 227, 228, 148, 126},
    {101, 24, 1536, 227, 228, 20, 32},
    {103, 32, 2048, 227, 228, 148, 126},
    {110, 24, 1536, 227, 228, 20, 32},
    {120, 24, 1536, 99, 100, 170, 96},
    /* clang-format on */
};

kli_device typical_device(const char *name, int capability) {
    const struct generation *row = generations;
    const struct generation *last = generations + sizeof generations / sizeof *row - 1;
    while (row < last && row[1].capability <= capability)
        row++;
    kli_device device = {.location = "device",
                         .attributes = {
                             [KLI_COMPUTE_CAPABILITY] = capability,
                             [KLI_COMPUTE_CAPABILITY_MAJOR] = capability / 10,
                             [KLI_COMPUTE_CAPABILITY_MINOR] = capability % 10,
                             [KLI_MAX_BLOCKS_PER_MULTIPROCESSOR] = row->blocks,
                             [KLI_MAX_BLOCK_DIM_X] = 1024,
                             [KLI_MAX_BLOCK_DIM_Y] = 1024,
                             [KLI_MAX_BLOCK_DIM_Z] = 64,
                             [KLI_MAX_GRID_DIM_X] = INT32_MAX,
                             [KLI_MAX_GRID_DIM_Y] = UINT16_MAX,
                             [KLI_MAX_GRID_DIM_Z] = UINT16_MAX,
                             [KLI_MAX_REGISTERS_PER_BLOCK] = 64 * KIB,
                             [KLI_MAX_REGISTERS_PER_MULTIPROCESSOR] = 64 * KIB,
                             [KLI_MAX_SHARED_MEMORY_PER_BLOCK] = 48 * KIB,
                             [KLI_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = row->block_shared_kib * KIB,
                             [KLI_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = row->shared_kib * KIB,
                             [KLI_MAX_THREADS_PER_BLOCK] = 1024,
                             [KLI_MAX_THREADS_PER_MULTIPROCESSOR] = row->threads,
                             [KLI_MULTIPROCESSOR_COUNT] = row->multiprocessors,
                             [KLI_L2_CACHE_SIZE] = row->l2_mib * KIB * KIB,
                             [KLI_TOTAL_CONSTANT_MEMORY] = 64 * KIB,
                             [KLI_WARP_SIZE] = 32,
                         }};
    snprintf(device.name, sizeof device.name, "%s", name);
    return device;
}

/* NVIDIA promises nothing across minor versions for these. */
static bool is_tegra(int capability) {
    return capability == 53 || capability == 62 || capability == 72 || capability == 87 ||
           capability == 101 || capability == 110;
}

int architecture_fit(const char *architecture, int capability) {
    int own = 0;
    for (; kli_is_digit(*architecture); architecture++)
        own = 10 * own + (*architecture - '0');
    bool stands_alone = *architecture == 'a' || is_tegra(own) || is_tegra(capability);
    if (own != capability && (stands_alone || own > capability || own / 10 != capability / 10))
        return 0;
    return 3 * own + (*architecture == 'a' ? 2 : *architecture == 'f');
}
