/* Turns what is known about a launch into a complete shape that the device accepts. */
#ifndef KL_SHAPE_H
#define KL_SHAPE_H

#include "kl/kernel.h"

typedef enum kl_block_rule {
    KL_BLOCK_GIVEN = 0,
    KL_BLOCK_AUTO = 1, /* the one-dimensional block with the best occupancy */
    KL_BLOCK_MAX = 2   /* the largest one-dimensional block */
} kl_block_rule;

typedef enum kl_grid_rule {
    KL_GRID_GIVEN = 0,
    KL_GRID_SATURATE = 1 /* as many blocks as the device runs at once */
} kl_grid_rule;

/* Give two of block, grid and overall, or all three if they agree. A rule counts as given. */
typedef struct kl_shape_request {
    size_t size;             /* not read */
    const kl_policy *policy; /* chooses the device and the kernel's configuration */
    kl_kernel *kernel;       /* give this or `function`; with neither, only the device is checked */
    const kl_arg *args;      /* select the kernel's binary, as in kl_kernel_attributes */
    size_t arg_count;
    kl_function function;
    kl_dim3 block;
    kl_dim3 grid;
    kl_dim3 overall; /* total threads on each axis; the shape has at least this many */
    kl_block_rule block_rule;
    kl_grid_rule grid_rule;
    size_t shared_memory; /* dynamic bytes; without this or the callback, as the spec says */
    size_t (*shared_memory_for)(int64_t threads_per_block, void *user); /* must not call libkl */
    void *user;
    bool cooperative;
    kl_dim3 cluster;
} kl_shape_request;

/* Fills in `shape`. A request that is incomplete, contradictory or past a limit of the device or
 * the kernel gives KL_ERROR_SHAPE. */
KL_API kl_status kl_shape_build(const kl_shape_request *request, kl_shape *shape);

/* Gives the block with the best occupancy, and a grid with a thread for each of `items`. */
KL_API kl_status kl_shape_for_items(kl_kernel *kernel, const kl_policy *policy, const kl_arg *args,
                                    size_t count, int64_t items, kl_shape *shape);

#endif
