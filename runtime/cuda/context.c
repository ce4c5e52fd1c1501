#include "cuda/functions.h"

enum {
    MOST_DEVICES = 128
};

/* Retained once each and never released: modules live in them. */
static _Atomic(CUcontext) primary_contexts[MOST_DEVICES];

KLI_APART static kl_status find_primary(int device, kli_context_ref *ref) {
    if (device < 0 || device >= kli_cu.device_count || device >= MOST_DEVICES)
        return KLI_FAIL(KL_ERROR_NO_DEVICE, "there is no device %d; the driver sees %d", device,
                        kli_cu.device_count);
    unsigned long long id;
    CUcontext primary = primary_contexts[device];
    /* After a reset the context has no id until it is retained again. */
    if (!primary || kli_cu.CtxGetId(primary, &id) != CUDA_SUCCESS) {
        KLI_TRY(KLI_CU(DevicePrimaryCtxRetain, &primary, device));
        primary_contexts[device] = primary;
        KLI_TRY(KLI_CU(CtxGetId, primary, &id));
    }
    *ref = (kli_context_ref){.backend = &kli_gpu_backend, .handle = primary, .id = id};
    return KL_OK;
}

/* The thread has no context, or one that was reset. */
KLI_COLD static kl_status revive_current(kli_context_ref *ref) {
    CUcontext current;
    KLI_TRY(KLI_CU(CtxGetCurrent, &current));
    if (!current) {
        KLI_TRY(find_primary(0, ref));
        return KLI_CU(CtxSetCurrent, ref->handle);
    }
    CUdevice device = 0;
    if (kli_cu.CtxGetDevice(&device) != CUDA_SUCCESS)
        for (int i = 0; i < MOST_DEVICES; i++)
            device = primary_contexts[i] == current ? i : device;
    KLI_TRY(find_primary(device, ref));
    if (ref->handle != current)
        return KLI_FAIL(KL_ERROR_DRIVER, "this thread's current context was destroyed");
    return KL_OK;
}

static bool find_current(kli_context_ref *ref) {
    unsigned long long id;
    CUcontext current;
    if (kli_cu.CtxGetCurrent(&current) != CUDA_SUCCESS || !current ||
        kli_cu.CtxGetId(current, &id) != CUDA_SUCCESS)
        return false;
    *ref = (kli_context_ref){.backend = &kli_gpu_backend, .handle = current, .id = id};
    return true;
}

uint64_t kli_gpu_current_id(void) {
    kli_context_ref ref;
    return find_current(&ref) ? ref.id : 0;
}

/* The driver checks the handle, so one that is stale does no harm. */
bool kli_gpu_is_alive(void *handle, uint64_t id) {
    unsigned long long own;
    CUresult result = kli_cu.CtxGetId(handle, &own);
    if (result == CUDA_SUCCESS)
        return own == id;
    return result != CUDA_ERROR_CONTEXT_IS_DESTROYED && result != CUDA_ERROR_INVALID_CONTEXT &&
           result != CUDA_ERROR_DEINITIALIZED;
}

/* The primary context of the stream's green context; NULL if that is not a green one. */
static CUcontext primary_behind(kl_stream stream, void **green) {
    CUcontext primary;
    *green = NULL;
    bool is_told =
        kli_cu.StreamGetCtx_v2 && kli_cu.StreamGetCtx_v2(stream, &primary, green) == CUDA_SUCCESS;
    return is_told && *green ? primary : NULL;
}

/* Before CUDA 13, cuStreamGetCtx refuses a stream that cuGreenCtxStreamCreate made. */
KLI_APART static kl_status find_green_context(kl_stream stream, CUresult refusal,
                                              CUcontext *context) {
    void *green;
    if (refusal != CUDA_ERROR_NOT_SUPPORTED || !primary_behind(stream, &green))
        return kli_driver_status(refusal, "cuStreamGetCtx");
    return KLI_CU(CtxFromGreenCtx, context, green);
}

kl_status kli_gpu_find_context(kl_stream stream, int device, kli_context_ref *ref) {
    KLI_TRY(kli_driver_load());
    if (!kli_is_default_stream(stream)) {
        /* The driver takes a launch on such a stream whichever context is current.
         * cuStreamGetId would be one call, not two, but it breaks a graph capture. */
        unsigned long long id;
        CUcontext context;
        CUresult result = kli_cu.StreamGetCtx(stream, &context);
        if (!KLI_LIKELY(result == CUDA_SUCCESS))
            KLI_TRY(find_green_context(stream, result, &context));
        KLI_TRY(KLI_CU(CtxGetId, context, &id));
        *ref = (kli_context_ref){
            .backend = &kli_gpu_backend, .handle = context, .id = id, .stream = stream};
        return KL_OK;
    }
    if (device == KLI_ANY_DEVICE)
        return find_current(ref) ? KL_OK : revive_current(ref);
    CUcontext current;
    KLI_TRY(find_primary(device, ref));
    KLI_TRY(KLI_CU(CtxGetCurrent, &current));
    ref->must_enter = current != ref->handle;
    return KL_OK;
}

static CUcontext home_of(const kli_context_ref *ref) {
    void *green;
    CUcontext home = ref->home || ref->must_enter ? ref->home : primary_behind(ref->stream, &green);
    return home ? home : ref->handle;
}

void kli_gpu_settle(kli_context_ref *ref) {
    unsigned long long id = ref->id;
    ref->home = home_of(ref);
    if (ref->home != ref->handle)
        kli_cu.CtxGetId(ref->home, &id);
    ref->home_id = id;
    ref->stream = NULL;
}

/* Only one thread at a time may have a green context current, and that is for the program to
 * arrange. Any other thread enters the primary context, whose code and memory it shares. */
kl_status kli_gpu_enter(const kli_context_ref *ref, kli_entered *entered) {
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    CUcontext current;
    KLI_TRY(KLI_CU(CtxGetCurrent, &current));
    KLI_TRY(KLI_CU(ThreadExchangeStreamCaptureMode, &mode));
    kl_status status = KLI_CU(CtxPushCurrent, current == ref->handle ? current : home_of(ref));
    if (status == KL_OK)
        *entered = (kli_entered){&kli_gpu_backend, (int)mode};
    else
        kli_cu.ThreadExchangeStreamCaptureMode(&mode);
    return status;
}

void kli_gpu_leave(kli_entered entered) {
    CUcontext left;
    CUstreamCaptureMode mode = (CUstreamCaptureMode)entered.capture_mode;
    kli_cu.CtxPopCurrent(&left);
    kli_cu.ThreadExchangeStreamCaptureMode(&mode);
}

static void take_share(const kli_context_ref *ref, int64_t *multiprocessors) {
    /* CUdevResource, which cuda.h lacks before 12.4. */
    struct {
        char head[96];
        unsigned multiprocessors;
        char rest[156];
    } share = {0};
    enum {
        OF_MULTIPROCESSORS = 1
    };
    if (kli_cu.CtxGetDevResource &&
        kli_cu.CtxGetDevResource(ref->handle, &share, OF_MULTIPROCESSORS) == CUDA_SUCCESS &&
        share.multiprocessors && share.multiprocessors < *multiprocessors)
        *multiprocessors = share.multiprocessors;
}

kl_status kli_gpu_describe(const kli_context_ref *ref, kli_device *device) {
#define DRIVER_NAME(upper, lower) [KLI_##upper] = CU_DEVICE_ATTRIBUTE_##upper,
    static const CUdevice_attribute names[] = {KLI_DEVICE_ATTRIBUTES(DRIVER_NAME)};
    CUdevice ordinal;
    *device = (kli_device){.driver_version = kli_cu.version, .location = "device"};
    KLI_TRY(KLI_CU(CtxGetDevice, &ordinal));
    KLI_TRY(KLI_CU(DeviceGetName, device->name, (int)sizeof device->name, ordinal));
    KLI_TRY(KLI_CU(DeviceGetUuid, device->uuid, ordinal));
    for (size_t i = KLI_COMPUTE_CAPABILITY + 1; i < KLI_DEVICE_ATTRIBUTE_COUNT; i++) {
        int value;
        KLI_TRY(KLI_CU(DeviceGetAttribute, &value, names[i], ordinal));
        device->attributes[i] = value;
    }
    device->attributes[KLI_COMPUTE_CAPABILITY] =
        10 * device->attributes[KLI_COMPUTE_CAPABILITY_MAJOR] +
        device->attributes[KLI_COMPUTE_CAPABILITY_MINOR];
    take_share(ref, &device->attributes[KLI_MULTIPROCESSOR_COUNT]);
    return KL_OK;
}

uint64_t kli_gpu_graph_capture(kl_stream stream) {
    CUstreamCaptureStatus status;
    cuuint64_t id = 0;
    if (!stream || stream == CU_STREAM_LEGACY ||
        (kli_cu.StreamIsCapturing(stream, &status) == CUDA_SUCCESS &&
         status == CU_STREAM_CAPTURE_STATUS_NONE))
        return 0;
    kli_cu.StreamGetCaptureInfo(stream, &status, &id, NULL, NULL, NULL);
    return id + 1;
}

kl_stream kl_per_thread_stream(kl_stream stream) {
    return stream ? stream : CU_STREAM_PER_THREAD;
}
