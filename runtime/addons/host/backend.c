/* The table, and the stand-in device. Every call has finished its work when it returns. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>

#include "addons/host/run.h"
#include "addons/instruments/instruments.h"
#include "launch/addons.h"

enum {
    WARP_SIZE = 32
};

/* A driver counts its contexts up from 1. */
#define CONTEXT_ID UINT64_MAX

static const kli_backend backend;

static kl_status count_devices(int *count) {
    *count = 1;
    return KL_OK;
}

static kl_status find_context(kl_stream stream, int device, kli_context_ref *ref) {
    (void)stream, (void)device;
    *ref = (kli_context_ref){.backend = &backend, .id = CONTEXT_ID};
    return KL_OK;
}

static void settle(kli_context_ref *ref) {
    ref->home_id = ref->id;
}

static bool is_alive(void *handle, uint64_t id) {
    (void)handle, (void)id;
    return true;
}

static uint64_t current_id(void) {
    return CONTEXT_ID;
}

static uint64_t graph_capture(kl_stream stream) {
    (void)stream;
    return 0;
}

static kl_status enter(const kli_context_ref *ref, kli_entered *entered) {
    (void)ref, (void)entered;
    return KL_OK;
}

/* Not every architecture names its model. */
static void name_processor(char *name, size_t size) {
    struct utsname system = {0};
    uname(&system);
    snprintf(name, size, "CPU: %s", system.machine);
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    for (char line[200]; fgets(line, sizeof line, file);) {
        const char *colon = strchr(line, ':');
        if (colon && kli_starts_with(line, "model name")) {
            const char *model = kli_skip_space(colon + 1);
            snprintf(name, size, "CPU: %.*s", (int)strcspn(model, "\n"), model);
            break;
        }
    }
    fclose(file);
}

static kl_status describe(const kli_context_ref *ref, kli_device *device) {
    (void)ref;
    *device = (kli_device){.location = "host",
                           .attributes = {
                               [KLI_COMPUTE_CAPABILITY] = KLI_HOST_CAPABILITY,
                               [KLI_COMPUTE_CAPABILITY_MAJOR] = KLI_HOST_CAPABILITY / 10,
                               [KLI_COMPUTE_CAPABILITY_MINOR] = KLI_HOST_CAPABILITY % 10,
                               [KLI_MAX_BLOCKS_PER_MULTIPROCESSOR] = KLI_HOST_BLOCKS_PER_CORE,
                               [KLI_MAX_BLOCK_DIM_X] = KLI_HOST_MOST_THREADS,
                               [KLI_MAX_BLOCK_DIM_Y] = KLI_HOST_MOST_THREADS,
                               [KLI_MAX_BLOCK_DIM_Z] = 64,
                               [KLI_MAX_GRID_DIM_X] = INT32_MAX,
                               [KLI_MAX_GRID_DIM_Y] = UINT16_MAX,
                               [KLI_MAX_GRID_DIM_Z] = UINT16_MAX,
                               [KLI_MAX_REGISTERS_PER_BLOCK] = 64 << 10,
                               [KLI_MAX_REGISTERS_PER_MULTIPROCESSOR] = 64 << 10,
                               [KLI_MAX_SHARED_MEMORY_PER_BLOCK] = 48 << 10,
                               [KLI_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = KLI_HOST_MOST_SHARED,
                               [KLI_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = KLI_HOST_MOST_SHARED,
                               [KLI_MAX_THREADS_PER_BLOCK] = KLI_HOST_MOST_THREADS,
                               [KLI_MAX_THREADS_PER_MULTIPROCESSOR] = KLI_HOST_MOST_THREADS,
                               [KLI_MULTIPROCESSOR_COUNT] = kli_host_cores(),
                               [KLI_L2_CACHE_SIZE] = 40 << 20,
                               [KLI_TOTAL_CONSTANT_MEMORY] = 64 << 10,
                               [KLI_WARP_SIZE] = WARP_SIZE,
                           }};
    name_processor(device->name, sizeof device->name);
    return KL_OK;
}

static kl_status attributes(kl_function function, kl_attributes *found, kli_clustering *clusters) {
    const kli_host_module *module = (kli_host_module *)function;
    if (!kli_host_has_loaded(function))
        return KLI_FAIL(KL_ERROR_UNSUPPORTED, "a GPU's function cannot run on the host");
    *clusters = (kli_clustering){0};
    *found = (kl_attributes){.max_threads = module->max_threads,
                             .static_shared_memory = module->static_shared,
                             .max_dynamic_shared_memory = (size_t)module->dynamic_limit,
                             .shared_memory_carveout = module->carveout,
                             .binary_version = KLI_HOST_CAPABILITY};
    return KL_OK;
}

static kl_status set_attribute(kl_function function, kl_attribute attribute, int value) {
    kli_host_module *module = (kli_host_module *)function;
    if (attribute == KL_ATTRIBUTE_MAX_DYNAMIC_SHARED_MEMORY)
        module->dynamic_limit = value;
    if (attribute == KL_ATTRIBUTE_SHARED_MEMORY_CARVEOUT)
        module->carveout = value;
    return KL_OK;
}

static void parameter_sizes(kl_function function, uint32_t *sizes, size_t capacity, size_t *count) {
    (void)function, (void)sizes, (void)capacity;
    *count = SIZE_MAX;
}

static kl_status active_blocks(kl_function function, int threads, size_t shared_memory,
                               unsigned flags, int *blocks) {
    (void)flags;
    const kli_host_module *module = (kli_host_module *)function;
    *blocks = 0;
    if (threads < 1 || threads > module->max_threads || shared_memory > KLI_HOST_MOST_SHARED)
        return KL_OK;
    int shared = (int)(module->static_shared + shared_memory);
    *blocks = KLI_HOST_MOST_THREADS / WARP_SIZE / ((threads + WARP_SIZE - 1) / WARP_SIZE);
    if (*blocks > KLI_HOST_BLOCKS_PER_CORE)
        *blocks = KLI_HOST_BLOCKS_PER_CORE;
    if (*blocks * shared > KLI_HOST_MOST_SHARED)
        *blocks = KLI_HOST_MOST_SHARED / shared;
    return KL_OK;
}

static kl_status active_clusters(kl_function function, const kl_shape *shape, kl_stream stream,
                                 int *clusters) {
    (void)function, (void)shape, (void)stream;
    *clusters = 0;
    return KLI_FAIL(KL_ERROR_UNSUPPORTED, "clusters are not supported on the host");
}

static void release_pinned(void *pointer) {
    kli_host_release(pointer);
}

static kl_status copy_aside(void *destination, const void *source, size_t size) {
    memmove(destination, source, size);
    return KL_OK;
}

static kl_status copy(void *destination, const void *source, size_t size, kl_stream stream) {
    (void)stream;
    return copy_aside(destination, source, size);
}

static kl_status wait_for(kl_stream stream) {
    (void)stream;
    return KL_OK;
}

static kl_status mark(kli_event *event, kl_stream stream) {
    (void)stream;
    if (!*event)
        KLI_NEED(*event = malloc(sizeof(struct timespec)));
    clock_gettime(CLOCK_MONOTONIC, *event);
    return KL_OK;
}

static bool has_passed(kli_event event) {
    (void)event;
    return true;
}

static kl_status elapsed(kli_event start, kli_event end, double *milliseconds) {
    const struct timespec *from = start;
    const struct timespec *to = end;
    *milliseconds =
        1e3 * (double)(to->tv_sec - from->tv_sec) + 1e-6 * (double)(to->tv_nsec - from->tv_nsec);
    return KL_OK;
}

/* Loading disturbs no kernel here. */
static kli_activity activity(const kli_context_ref *ref, kl_stream stream) {
    (void)ref, (void)stream;
    return KLI_IDLE;
}

static const kli_instruments instruments = {
    .allocate_pinned = kli_host_allocate,
    .release_pinned = release_pinned,
    .find_allocation = kli_host_find_allocation,
    .mark = mark,
    .has_passed = has_passed,
    .elapsed = elapsed,
    .drop_event = free,
    .activity = activity,
};

static const kli_backend backend = {
    .identify_compiler = kli_host_identify_compiler,
    .compile = kli_host_compile,
    .count_devices = count_devices,
    .find_context = find_context,
    .settle = settle,
    .is_alive = is_alive,
    .current_id = current_id,
    .launch = kli_host_launch,
    .graph_capture = graph_capture,
    .enter = enter,
    .describe = describe,
    .load = kli_host_load,
    .unload = kli_host_unload,
    .find_symbol = kli_host_find_symbol,
    .attributes = attributes,
    .set_attribute = set_attribute,
    .parameter_sizes = parameter_sizes,
    .active_blocks = active_blocks,
    .active_clusters = active_clusters,
    .allocate = kli_host_allocate,
    .release = kli_host_release,
    .copy = copy,
    .copy_aside = copy_aside,
    .wait = wait_for,
    .instruments = &instruments,
};

const kli_addon kli_host_addon = {.backend = &backend};
