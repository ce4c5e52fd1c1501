#include <stdlib.h>

#include "host/host.h"

static kl_status find_site(kl_stream stream, int device, kli_site *site) {
    (void)stream;
    (void)device;
    *site = (kli_site){.backend = &kli_host_backend, .id = KLI_HOST_SITE_ID};
    return KL_OK;
}

static kl_status enter(const kli_site *site, kli_visit *visit) {
    (void)site;
    (void)visit;
    return KL_OK;
}

static void leave(kli_visit visit) {
    (void)visit;
}

static kl_status describe(kli_device *device) {
    (void)device;
    return KLI_FAIL(KL_ERROR_UNSUPPORTED,
                    "CUDA kernels run on the device only, and the location is the host");
}

static bool is_capturing(kl_stream stream) {
    (void)stream;
    return false;
}

static kl_status allocate(void **pointer, size_t size) {
    KLI_NEED(posix_memalign(pointer, 256, size) == 0);
    return KL_OK;
}

static kl_status release(void *pointer) {
    free(pointer);
    return KL_OK;
}

static kl_status copy(void *destination, const void *source, size_t size, kl_stream stream) {
    (void)stream;
    memmove(destination, source, size);
    return KL_OK;
}

static kl_status wait_for(kl_stream stream) {
    (void)stream;
    return KL_OK;
}

const kli_backend kli_host_backend = {.find_site = find_site,
                                      .enter = enter,
                                      .leave = leave,
                                      .describe = describe,
                                      .is_capturing = is_capturing,
                                      .allocate = allocate,
                                      .release = release,
                                      .copy = copy,
                                      .wait = wait_for};
