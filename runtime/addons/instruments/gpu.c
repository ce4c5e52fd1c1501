#include "addons/instruments/instruments.h"
#include "cuda/driver.h"

static kl_status allocate_pinned(void **pointer, size_t size) {
    return KLI_CU(MemHostAlloc, pointer, size, CU_MEMHOSTALLOC_DEVICEMAP);
}

static void release_pinned(void *pointer) {
    kli_cu.MemFreeHost(pointer);
}

static bool find_allocation(const void *pointer, const char **start, size_t *size) {
    CUdeviceptr base;
    if (kli_cu.MemGetAddressRange(&base, size, (CUdeviceptr)pointer) != CUDA_SUCCESS)
        return false;
    *start = (const char *)base;
    return true;
}

static kl_status mark(kli_event *event, kl_stream stream) {
    CUevent handle = *event;
    if (!handle)
        KLI_TRY(KLI_CU(EventCreate, &handle, CU_EVENT_DEFAULT));
    *event = handle;
    return KLI_CU(EventRecord, handle, stream);
}

static bool has_passed(kli_event event) {
    return kli_cu.EventQuery(event) != CUDA_ERROR_NOT_READY;
}

static kl_status elapsed(kli_event start, kli_event end, double *milliseconds) {
    float elapsed;
    KLI_TRY(KLI_CU(EventSynchronize, end));
    KLI_TRY(KLI_CU(EventElapsedTime, &elapsed, start, end));
    *milliseconds = elapsed;
    return KL_OK;
}

static void drop_event(kli_event event) {
    kli_cu.EventDestroy(event);
}

const kli_instruments *kli_instruments_of(const kli_backend *backend) {
    static const kli_instruments gpu = {
        .allocate_pinned = allocate_pinned,
        .release_pinned = release_pinned,
        .find_allocation = find_allocation,
        .mark = mark,
        .has_passed = has_passed,
        .elapsed = elapsed,
        .drop_event = drop_event,
    };
    return backend->instruments ? backend->instruments : &gpu;
}
