#include "cuda/functions.h"

enum {
    MOST_DEVICES = 128
};

/* Retained once each and never released: modules live in them. */
static _Atomic(CUcontext) primary_contexts[MOST_DEVICES];

static bool is_default(kl_stream stream) {
    return !stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
}

KLI_APART static kl_status find_primary(int device, kli_site *site) {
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
    *site = (kli_site){.backend = &kli_gpu_backend, .handle = primary, .id = id};
    return KL_OK;
}

/* The thread has no context, or one that was reset. */
KLI_COLD static kl_status revive_current(kli_site *site) {
    CUcontext current;
    KLI_TRY(KLI_CU(CtxGetCurrent, &current));
    if (!current) {
        KLI_TRY(find_primary(0, site));
        return KLI_CU(CtxSetCurrent, site->handle);
    }
    CUdevice device = 0;
    if (kli_cu.CtxGetDevice(&device) != CUDA_SUCCESS)
        for (int i = 0; i < MOST_DEVICES; i++)
            device = primary_contexts[i] == current ? i : device;
    KLI_TRY(find_primary(device, site));
    if (site->handle != current)
        return KLI_FAIL(KL_ERROR_DRIVER, "this thread's current context was destroyed");
    return KL_OK;
}

bool kli_gpu_current_site(kli_site *site) {
    unsigned long long id;
    CUcontext current;
    if (!kli_driver_ready || kli_cu.CtxGetCurrent(&current) != CUDA_SUCCESS || !current ||
        kli_cu.CtxGetId(current, &id) != CUDA_SUCCESS)
        return false;
    *site = (kli_site){.backend = &kli_gpu_backend, .handle = current, .id = id};
    return true;
}

bool kli_gpu_is_alive(const kli_site *site) {
    unsigned long long id;
    return kli_cu.CtxGetId(site->handle, &id) == CUDA_SUCCESS && id == site->id;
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

kl_status kli_gpu_find_site(kl_stream stream, int device, kli_site *site) {
    KLI_TRY(kli_driver_load());
    if (!is_default(stream)) {
        /* The driver takes a launch on such a stream whichever context is current.
         * cuStreamGetId would be one call, not two, but it breaks a graph capture. */
        unsigned long long id;
        CUcontext context;
        CUresult result = kli_cu.StreamGetCtx(stream, &context);
        if (!KLI_LIKELY(result == CUDA_SUCCESS))
            KLI_TRY(find_green_context(stream, result, &context));
        KLI_TRY(KLI_CU(CtxGetId, context, &id));
        *site =
            (kli_site){.backend = &kli_gpu_backend, .handle = context, .id = id, .stream = stream};
        return KL_OK;
    }
    if (device == KLI_ANY_DEVICE)
        return kli_gpu_current_site(site) ? KL_OK : revive_current(site);
    CUcontext current;
    KLI_TRY(find_primary(device, site));
    KLI_TRY(KLI_CU(CtxGetCurrent, &current));
    site->must_enter = current != site->handle;
    return KL_OK;
}

static CUcontext home_of(const kli_site *site) {
    void *green;
    CUcontext home =
        site->home || site->must_enter ? site->home : primary_behind(site->stream, &green);
    return home ? home : site->handle;
}

void kli_gpu_settle(kli_site *site) {
    unsigned long long id = site->id;
    site->home = home_of(site);
    if (site->home != site->handle)
        kli_cu.CtxGetId(site->home, &id);
    site->home_id = id;
    site->stream = NULL;
}

/* Only one thread at a time may have a green context current, and that is for the program to
 * arrange. Any other thread enters the primary context, whose code and memory it shares. */
kl_status kli_gpu_enter(const kli_site *site, kli_visit *visit) {
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    CUcontext current;
    KLI_TRY(KLI_CU(CtxGetCurrent, &current));
    KLI_TRY(KLI_CU(ThreadExchangeStreamCaptureMode, &mode));
    visit->capture_mode = (int)mode;
    kl_status status = KLI_CU(CtxPushCurrent, current == site->handle ? current : home_of(site));
    if (status != KL_OK)
        kli_cu.ThreadExchangeStreamCaptureMode(&mode);
    return status;
}

void kli_gpu_leave(kli_visit visit) {
    CUcontext left;
    CUstreamCaptureMode mode = (CUstreamCaptureMode)visit.capture_mode;
    kli_cu.CtxPopCurrent(&left);
    kli_cu.ThreadExchangeStreamCaptureMode(&mode);
}

static void take_share(const kli_site *site, int64_t *multiprocessors) {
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
        kli_cu.CtxGetDevResource(site->handle, &share, OF_MULTIPROCESSORS) == CUDA_SUCCESS &&
        share.multiprocessors && share.multiprocessors < *multiprocessors)
        *multiprocessors = share.multiprocessors;
}

kl_status kli_gpu_describe(const kli_site *site, kli_device *device) {
#define DRIVER_NAME(upper, lower) [KLI_##upper] = CU_DEVICE_ATTRIBUTE_##upper,
    static const CUdevice_attribute names[] = {KLI_DEVICE_ATTRIBUTES(DRIVER_NAME)};
    CUdevice ordinal;
    *device = (kli_device){.driver_version = kli_cu.version};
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
    take_share(site, &device->attributes[KLI_MULTIPROCESSOR_COUNT]);
    return KL_OK;
}

bool kli_gpu_is_capturing(kl_stream stream) {
    CUstreamCaptureStatus status;
    return stream && stream != CU_STREAM_LEGACY &&
           (kli_cu.StreamIsCapturing(stream, &status) != CUDA_SUCCESS ||
            status != CU_STREAM_CAPTURE_STATUS_NONE);
}

uint64_t kli_gpu_capture_id(kl_stream stream) {
    CUstreamCaptureStatus status;
    cuuint64_t id = 0;
    if (!kli_gpu_is_capturing(stream))
        return 0;
    kli_cu.StreamGetCaptureInfo(stream, &status, &id, NULL, NULL, NULL);
    return id + 1;
}

kl_stream kl_per_thread_stream(kl_stream stream) {
    return stream ? stream : CU_STREAM_PER_THREAD;
}
