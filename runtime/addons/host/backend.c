/* The table, and the stand-in device. Every call has finished its work when it returns. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>

#include "addons/host/host.h"
#include "addons/host/run.h"

enum {
    WARP_SIZE = 32
};

static kl_status find_site(kl_stream stream, int device, kli_site *site) {
    (void)stream, (void)device;
    *site = (kli_site){.backend = &kli_host_backend, .id = KLI_HOST_SITE_ID};
    return KL_OK;
}

static void settle(kli_site *site) {
    site->home_id = site->id;
}

static bool is_alive(const kli_site *site) {
    (void)site;
    return true;
}

static bool is_capturing(kl_stream stream) {
    (void)stream;
    return false;
}

static uint64_t capture_id(kl_stream stream) {
    (void)stream;
    return 0;
}

static kl_status enter(const kli_site *site, kli_visit *visit) {
    (void)site, (void)visit;
    return KL_OK;
}

static void leave(kli_visit visit) {
    (void)visit;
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

static kl_status describe(const kli_site *site, kli_device *device) {
    (void)site;
    *device = kli_nominal_device("", KLI_HOST_CAPABILITY);
    name_processor(device->name, sizeof device->name);
    device->is_host = true;
    device->attributes[KLI_MULTIPROCESSOR_COUNT] = kli_host_cores();
    device->attributes[KLI_MAX_BLOCKS_PER_MULTIPROCESSOR] = KLI_HOST_BLOCKS_PER_CORE;
    device->attributes[KLI_MAX_THREADS_PER_MULTIPROCESSOR] = KLI_HOST_MOST_THREADS;
    device->attributes[KLI_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = KLI_HOST_MOST_SHARED;
    device->attributes[KLI_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = KLI_HOST_MOST_SHARED;
    return KL_OK;
}

static kl_status attributes(kl_function function, kl_attributes *found) {
    const kli_host_module *module = (kli_host_module *)function;
    if (!kli_host_has_loaded(function))
        return KLI_FAIL(KL_ERROR_UNSUPPORTED, "a GPU's function cannot run on the host");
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

static kl_status cluster_needs(kl_function function, int64_t cluster[3], bool *non_portable) {
    (void)function;
    cluster[0] = cluster[1] = cluster[2] = 0;
    *non_portable = false;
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

const kli_backend kli_host_backend = {
    .identify_compiler = kli_host_identify_compiler,
    .compile = kli_host_compile,
    .find_site = find_site,
    .settle = settle,
    .is_alive = is_alive,
    .launch = kli_host_launch,
    .is_capturing = is_capturing,
    .capture_id = capture_id,
    .enter = enter,
    .leave = leave,
    .describe = describe,
    .load = kli_host_load,
    .unload = kli_host_unload,
    .find_symbol = kli_host_find_symbol,
    .attributes = attributes,
    .set_attribute = set_attribute,
    .cluster_needs = cluster_needs,
    .parameter_sizes = parameter_sizes,
    .active_blocks = active_blocks,
    .active_clusters = active_clusters,
    .allocate = kli_host_allocate,
    .release = kli_host_release,
    .allocate_pinned = kli_host_allocate,
    .release_pinned = release_pinned,
    .find_allocation = kli_host_find_allocation,
    .copy = copy,
    .copy_aside = copy_aside,
    .wait = wait_for,
    .mark = mark,
    .has_passed = has_passed,
    .elapsed = elapsed,
    .drop_event = free,
};
