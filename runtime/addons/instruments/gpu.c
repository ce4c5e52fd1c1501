#include "addons/common/clock.h"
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

/* To ask about the whole context would ruin a graph capture on any of its streams, and the driver
 * lists none. But it numbers them, so an empty one of our own tells if there ever was another. */
static bool has_never_captured(void) {
    static cuuint64_t own_count;
    CUstream stream;
    CUgraph graph;
    cuuint64_t id = 0;
    if (kli_cu.StreamCreate(&stream, CU_STREAM_NON_BLOCKING) != CUDA_SUCCESS)
        return false;
    if (kli_cu.StreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_RELAXED) == CUDA_SUCCESS) {
        kli_cu.StreamGetCaptureInfo(stream, &(CUstreamCaptureStatus){0}, &id, NULL, NULL, NULL);
        if (kli_cu.StreamEndCapture(stream, &graph) == CUDA_SUCCESS)
            kli_cu.GraphDestroy(graph);
    }
    kli_cu.StreamDestroy(stream);
    return id == ++own_count;
}

static kli_activity activity_of(const kli_context_ref *ref, kl_stream stream) {
    static double not_before, pause;
    CUstreamCaptureStatus capture;
    if (!kli_cu.CtxRecordEvent || !kli_cu.StreamBeginCapture_v2 || ref->id != ref->home_id ||
        kli_cu.StreamIsCapturing(stream, &capture) != CUDA_SUCCESS || capture)
        return KLI_UNKNOWABLE;
    if (kli_seconds() < not_before || kli_cu.StreamQuery(stream) != CUDA_SUCCESS)
        return KLI_BUSY;
    CUevent event;
    if (!has_never_captured() ||
        kli_cu.EventCreate(&event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
        return KLI_UNKNOWABLE;
    kli_activity found = kli_cu.CtxRecordEvent(ref->handle, event) != CUDA_SUCCESS ? KLI_UNKNOWABLE
                         : kli_cu.EventQuery(event) == CUDA_SUCCESS                ? KLI_IDLE
                                                                                   : KLI_BUSY;
    kli_cu.EventDestroy(event);
    /* The question costs several launches' time, and another stream may never rest. */
    pause = found == KLI_IDLE ? 0 : pause + (pause < 1 ? pause / 4 + 1e-4 : 0);
    not_before = kli_seconds() + pause;
    return found;
}

/* Another stream's capture would forbid this thread even to query its own. */
static kli_activity activity(const kli_context_ref *ref, kl_stream stream) {
    static bool is_unknowable;
    if (is_unknowable)
        return KLI_UNKNOWABLE;
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    kli_cu.ThreadExchangeStreamCaptureMode(&mode);
    kli_activity found = activity_of(ref, stream);
    kli_cu.ThreadExchangeStreamCaptureMode(&mode);
    is_unknowable = found == KLI_UNKNOWABLE;
    return found;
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
        .activity = activity,
    };
    return backend->instruments ? backend->instruments : &gpu;
}
