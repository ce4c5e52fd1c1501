#include "launch/shape.h"

#include <inttypes.h>

enum {
    PORTABLE_CLUSTER = 8,
    LARGEST_CLUSTER = 16
};

#define BAD_SHAPE(...) KLI_FAIL(KL_ERROR_SHAPE, __VA_ARGS__)

static int64_t product(const int64_t axes[3]) {
    return axes[0] * axes[1] * axes[2];
}

static int64_t device_attribute(const kli_shaper *shaper, kli_device_attribute attribute) {
    return shaper->context->device.attributes[attribute];
}

static const kli_backend *backend_of(const kli_shaper *shaper) {
    return shaper->context->ref.backend;
}

kl_status kli_function_describe(const kli_context *context, kl_function handle,
                                kli_function *function) {
    kl_attributes attributes;
    KLI_TRY(context->ref.backend->attributes(handle, &attributes, &function->clusters));
    function->handle = handle;
    function->max_threads = attributes.max_threads;
    function->static_shared = (int64_t)attributes.static_shared_memory;
    function->dynamic_limit = (int64_t)attributes.max_dynamic_shared_memory;
    return KL_OK;
}

static int64_t most_dynamic_shared(const kli_context *context, const kli_function *function) {
    if (function && function->dynamic_limit_is_users)
        return function->dynamic_limit;
    return context->device.attributes[KLI_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] -
           (function ? function->static_shared : 0);
}

kl_status kli_function_allow_shared(const kli_context *context, kli_function *function,
                                    int64_t bytes) {
    if (function && bytes >= 0 && bytes <= function->dynamic_limit)
        return KL_OK;
    KLI_TRY(
        kli_check_shared_memory(&context->device, bytes, function ? function->static_shared : 0));
    if (!function)
        return KL_OK;
    /* Always to the most, so that threads that race here agree. */
    int64_t most = most_dynamic_shared(context, function);
    if (bytes > most)
        return BAD_SHAPE("shared_memory is %" PRId64 " bytes, past the kernel's attribute "
                         "max_dynamic_shared_memory (%" PRId64 ")",
                         bytes, most);
    KLI_ENTER(&context->ref);
    KLI_TRY(context->ref.backend->set_attribute(function->handle,
                                                KL_ATTRIBUTE_MAX_DYNAMIC_SHARED_MEMORY, (int)most));
    function->dynamic_limit = most;
    return KL_OK;
}

typedef kl_status (*question)(const kli_shaper *shaper, int detail, int *answer);

/* Asks the driver, unless this thread has the answer to `about`, which may be NULL. */
static kl_status ask(const kli_shaper *shaper, question asker, int detail, const kli_hash *about,
                     int *answer) {
    kli_answer *slot = NULL;
    kli_hash key = {0};
    if (about && shaper->function && shaper->function->serial && kli_this_thread) {
        key = *about;
        kli_hash_add_number(&key, shaper->function->serial << 2 | (unsigned)detail);
        slot = &kli_this_thread->answers[key.low % KLI_ANSWER_SLOTS];
        if (kli_hash_equal(slot->question, key)) {
            *answer = slot->value;
            return KL_OK;
        }
    }
    KLI_ENTER(&shaper->context->ref);
    KLI_TRY(asker(shaper, detail, answer));
    if (slot)
        *slot = (kli_answer){key, *answer};
    return KL_OK;
}

static kl_status shared_for(const kli_shaper *shaper, const int64_t block[3], int64_t *bytes) {
    *bytes = shaper->shared;
    return shaper->shared_for ? shaper->shared_for(shaper, block, bytes) : KL_OK;
}

/* Tries the largest block and each multiple of the warp below it; the largest wins a tie. */
static kl_status best_threads(const kli_shaper *shaper, int rule, int *best) {
    kli_function *function = shaper->function;
    int64_t warp = device_attribute(shaper, KLI_WARP_SIZE);
    int64_t threads =
        function ? function->max_threads : device_attribute(shaper, KLI_MAX_THREADS_PER_BLOCK);
    int64_t bytes = 0;
    int64_t most_resident = 0;
    for (; threads > 0; threads = (threads - 1) / warp * warp) {
        KLI_TRY(shared_for(shaper, (int64_t[]){threads, 1, 1}, &bytes));
        if (bytes > most_dynamic_shared(shaper->context, function))
            continue;
        if (rule == KL_BLOCK_MAX || !function) {
            *best = (int)threads;
            return KL_OK;
        }
        int blocks;
        KLI_TRY(kli_function_allow_shared(shaper->context, function, bytes));
        KLI_TRY(backend_of(shaper)->active_blocks(function->handle, (int)threads, (size_t)bytes, 0,
                                                  &blocks));
        if (blocks * threads > most_resident) {
            most_resident = blocks * threads;
            *best = (int)threads;
        }
        if (most_resident == device_attribute(shaper, KLI_MAX_THREADS_PER_MULTIPROCESSOR))
            break;
    }
    if (most_resident)
        return KL_OK;
    KLI_TRY(kli_function_allow_shared(shaper->context, function, bytes));
    return BAD_SHAPE("no block of this kernel fits on a multiprocessor");
}

kl_status kli_shape_choose_block(kli_shaper *shaper, kl_block_rule rule,
                                 const kli_hash *about_shared) {
    if (rule == KL_BLOCK_AUTO && !shaper->function)
        return BAD_SHAPE("block_rule KL_BLOCK_AUTO needs a kernel or a function");
    int threads = 0;
    KLI_TRY(ask(shaper, best_threads, (int)rule, about_shared, &threads));
    shaper->block[0] = threads;
    shaper->block[1] = shaper->block[2] = 1;
    return KL_OK;
}

static kl_status accept_cluster(kli_shaper *shaper) {
    const kli_function *function = shaper->function;
    int64_t *cluster = shaper->cluster;
    bool given = (cluster[0] | cluster[1] | cluster[2]) != 0;
    if (function && function->clusters.fixed[0]) {
        const int64_t *fixed = function->clusters.fixed;
        if (given && memcmp(cluster, fixed, sizeof shaper->cluster) != 0)
            return BAD_SHAPE("cluster differs from the kernel's __cluster_dims__(%" PRId64
                             ", %" PRId64 ", %" PRId64 ")",
                             fixed[0], fixed[1], fixed[2]);
        memcpy(cluster, fixed, sizeof shaper->cluster);
    } else if (!given) {
        return KL_OK;
    }
    if (device_attribute(shaper, KLI_COMPUTE_CAPABILITY) < KLI_FIRST_WITH_CLUSTERS) {
        if (cluster[0] != 1 || cluster[1] != 1 || cluster[2] != 1)
            return BAD_SHAPE("cluster needs compute capability 9.0, which %s lacks",
                             shaper->context->device.name);
        memset(cluster, 0, sizeof shaper->cluster);
        return KL_OK;
    }
    int64_t limit =
        function && function->clusters.may_be_large ? LARGEST_CLUSTER : PORTABLE_CLUSTER;
    bool fits = true;
    for (size_t axis = 0; axis < 3; axis++)
        fits = fits && cluster[axis] >= 1 && cluster[axis] <= limit;
    if (fits && product(cluster) <= limit)
        return KL_OK;
    return BAD_SHAPE(
        "cluster is %" PRId64 " x %" PRId64 " x %" PRId64 ", and must have 1 to %" PRId64
        " blocks%s",
        cluster[0], cluster[1], cluster[2], limit,
        limit == PORTABLE_CLUSTER ? " unless the attribute non_portable_cluster_size is set" : "");
}

kl_status kli_shape_accept_block(kli_shaper *shaper) {
    KLI_TRY(kli_check_block(&shaper->context->device, shaper->block));
    if (shaper->function && product(shaper->block) > shaper->function->max_threads)
        return BAD_SHAPE("block has %" PRId64 " threads, past the max_threads (%" PRId64
                         ") that this kernel's registers or launch bounds allow",
                         product(shaper->block), shaper->function->max_threads);
    int64_t bytes;
    KLI_TRY(shared_for(shaper, shaper->block, &bytes));
    shaper->shared = bytes;
    if (bytes)
        KLI_TRY(kli_function_allow_shared(shaper->context, shaper->function, bytes));
    return accept_cluster(shaper);
}

void kli_shape_cover(kli_shaper *shaper, const int64_t items[3], const int64_t per_block[3]) {
    for (size_t axis = 0; axis < 3; axis++) {
        int64_t blocks = kli_div_ceil(items[axis], per_block[axis]);
        int64_t multiple = shaper->cluster[axis];
        bool rounds = multiple > 1 && blocks <= INT32_MAX;
        shaper->grid[axis] = rounds ? kli_div_ceil(blocks, multiple) * multiple : blocks;
    }
}

static kl_shape shape_of(const kli_shaper *shaper) {
    return (kl_shape){kli_dim3_of(shaper->grid), kli_dim3_of(shaper->block), (size_t)shaper->shared,
                      kli_dim3_of(shaper->cluster), shaper->cooperative};
}

static kl_status count_resident_blocks(const kli_shaper *shaper, int unused, int *blocks) {
    (void)unused;
    kl_shape shape = shape_of(shaper);
    if (shape.cluster.x) {
        KLI_TRY(backend_of(shaper)->active_clusters(shaper->function->handle, &shape,
                                                    shaper->stream, blocks));
        *blocks *= (int)product(shaper->cluster);
    } else {
        KLI_TRY(backend_of(shaper)->active_blocks(
            shaper->function->handle, (int)product(shaper->block), shape.shared_memory, 0, blocks));
        *blocks *= (int)device_attribute(shaper, KLI_MULTIPROCESSOR_COUNT);
    }
    return *blocks ? KL_OK : BAD_SHAPE("no block of this kernel fits on a multiprocessor");
}

/* How many blocks the whole device runs at once. */
static kl_status resident_blocks(const kli_shaper *shaper, const char *field, int *blocks) {
    if (!shaper->function)
        return BAD_SHAPE("%s needs a kernel or a function", field);
    const int64_t *cluster = shaper->cluster;
    kli_hash about = {
        (uint64_t)(product(shaper->block) << 32 | cluster[0] << 16 | cluster[1] << 8 | cluster[2]),
        (uint64_t)shaper->shared};
    return ask(shaper, count_resident_blocks, KL_BLOCK_GIVEN, &about, blocks);
}

kl_status kli_shape_saturate(kli_shaper *shaper) {
    int blocks;
    KLI_TRY(resident_blocks(shaper, "grid_rule KL_GRID_SATURATE", &blocks));
    shaper->grid[1] = shaper->cluster[0] ? shaper->cluster[1] : 1;
    shaper->grid[2] = shaper->cluster[0] ? shaper->cluster[2] : 1;
    shaper->grid[0] = blocks / (shaper->grid[1] * shaper->grid[2]);
    return KL_OK;
}

kl_status kli_shape_finish(const kli_shaper *shaper, kl_shape *shape) {
    KLI_TRY(kli_check_grid(&shaper->context->device, shaper->grid));
    for (size_t axis = 0; shaper->cluster[0] && axis < 3; axis++)
        if (shaper->grid[axis] % shaper->cluster[axis])
            return BAD_SHAPE("grid.%c is %" PRId64 ", not a multiple of cluster.%c (%" PRId64 ")",
                             "xyz"[axis], shaper -> grid[axis], "xyz"[axis],
                             shaper -> cluster[axis]);
    if (shaper->cooperative) {
        int most;
        KLI_TRY(resident_blocks(shaper, "cooperative", &most));
        if (product(shaper->grid) > most)
            return BAD_SHAPE("a cooperative grid has %" PRId64
                             " blocks, past the %d that the device runs at once",
                             product(shaper->grid), most);
    }
    *shape = shape_of(shaper);
    return KL_OK;
}
