/* The Driver API, loaded into a private table. For this folder and addons/instruments alone. */
#ifndef KLI_DRIVER_H
#define KLI_DRIVER_H

#include <cuda.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/error.h"

/* Each is asked for as of its version of CUDA, and declared as it was then: cuda.h follows later
 * changes of signature. They are in order of version, and NULL in an earlier driver. */
#define KLI_DRIVER_FUNCTIONS(X)                                                                    \
    X(Init, 12000, unsigned)                                                                       \
    X(DriverGetVersion, 12000, int *)                                                              \
    X(GetErrorName, 12000, CUresult, const char **)                                                \
    X(GetErrorString, 12000, CUresult, const char **)                                              \
    X(DeviceGetCount, 12000, int *)                                                                \
    X(DeviceGetName, 12000, char *, int, CUdevice)                                                 \
    X(DeviceGetUuid, 12000, void *, CUdevice)                                                      \
    X(DeviceGetAttribute, 12000, int *, CUdevice_attribute, CUdevice)                              \
    X(DevicePrimaryCtxRetain, 12000, CUcontext *, CUdevice)                                        \
    X(CtxGetCurrent, 12000, CUcontext *)                                                           \
    X(CtxSetCurrent, 12000, CUcontext)                                                             \
    X(CtxPushCurrent, 12000, CUcontext)                                                            \
    X(CtxPopCurrent, 12000, CUcontext *)                                                           \
    X(CtxGetId, 12000, CUcontext, unsigned long long *)                                            \
    X(CtxGetDevice, 12000, CUdevice *)                                                             \
    X(StreamGetCtx, 12000, CUstream, CUcontext *)                                                  \
    X(StreamIsCapturing, 12000, CUstream, CUstreamCaptureStatus *)                                 \
    X(StreamGetCaptureInfo, 12000, CUstream, CUstreamCaptureStatus *, cuuint64_t *, void *,        \
      void *, void *)                                                                              \
    X(StreamCreate, 12000, CUstream *, unsigned)                                                   \
    X(StreamDestroy, 12000, CUstream)                                                              \
    X(StreamSynchronize, 12000, CUstream)                                                          \
    X(ThreadExchangeStreamCaptureMode, 12000, CUstreamCaptureMode *)                               \
    X(MemAlloc, 12000, CUdeviceptr *, size_t)                                                      \
    X(MemFree, 12000, CUdeviceptr)                                                                 \
    X(MemHostAlloc, 12000, void **, size_t, unsigned)                                              \
    X(MemFreeHost, 12000, void *)                                                                  \
    X(MemGetAddressRange, 12000, CUdeviceptr *, size_t *, CUdeviceptr)                             \
    X(EventCreate, 12000, CUevent *, unsigned)                                                     \
    X(EventDestroy, 12000, CUevent)                                                                \
    X(EventRecord, 12000, CUevent, CUstream)                                                       \
    X(EventQuery, 12000, CUevent)                                                                  \
    X(EventSynchronize, 12000, CUevent)                                                            \
    X(EventElapsedTime, 12000, float *, CUevent, CUevent)                                          \
    X(MemcpyAsync, 12000, CUdeviceptr, CUdeviceptr, size_t, CUstream)                              \
    X(ModuleLoadData, 12000, CUmodule *, const void *)                                             \
    X(ModuleUnload, 12000, CUmodule)                                                               \
    X(ModuleGetFunction, 12000, CUfunction *, CUmodule, const char *)                              \
    X(ModuleGetGlobal, 12000, CUdeviceptr *, size_t *, CUmodule, const char *)                     \
    X(FuncGetAttribute, 12000, int *, CUfunction_attribute, CUfunction)                            \
    X(FuncSetAttribute, 12000, CUfunction, CUfunction_attribute, int)                              \
    X(FuncSetCacheConfig, 12000, CUfunction, CUfunc_cache)                                         \
    X(FuncSetSharedMemConfig, 12000, CUfunction, CUsharedconfig)                                   \
    X(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags, 12000, int *, CUfunction, int, size_t,   \
      unsigned)                                                                                    \
    X(OccupancyMaxActiveClusters, 12000, int *, CUfunction, const CUlaunchConfig *)                \
    X(LaunchKernelEx, 12000, const CUlaunchConfig *, CUfunction, void **, void **)                 \
    X(FuncGetParamInfo, 12040, CUfunction, size_t, size_t *, size_t *)                             \
    X(CtxGetDevResource, 12040, CUcontext, void *, int)                                            \
    X(CtxFromGreenCtx, 12040, CUcontext *, void *)                                                 \
    X(StreamGetCtx_v2, 12050, CUstream, CUcontext *, void **)                                      \
    X(CtxRecordEvent, 12050, CUcontext, CUevent)                                                   \
    X(StreamQuery, 12050, CUstream)                                                                \
    X(StreamBeginCapture_v2, 12050, CUstream, CUstreamCaptureMode)                                 \
    X(StreamEndCapture, 12050, CUstream, CUgraph *)                                                \
    X(GraphDestroy, 12050, CUgraph)

#define KLI_DRIVER_MEMBER(name, version, ...) CUresult (*name)(__VA_ARGS__);

typedef struct kli_driver {
    KLI_DRIVER_FUNCTIONS(KLI_DRIVER_MEMBER)
    int version, device_count;
} kli_driver;

extern kli_driver kli_cu;
extern atomic_bool kli_driver_ready;

kl_status kli_driver_open(void);

static inline kl_status kli_driver_load(void) {
    return KLI_LIKELY(atomic_load_explicit(&kli_driver_ready, memory_order_acquire))
               ? KL_OK
               : kli_driver_open();
}

__attribute__((cold)) void kli_driver_explain(CUresult result, const char *function);

static inline kl_status kli_driver_status(CUresult result, const char *function) {
    if (KLI_LIKELY(result == CUDA_SUCCESS))
        return KL_OK;
    kli_driver_explain(result, function);
    return result == CUDA_ERROR_OUT_OF_MEMORY ? KL_ERROR_MEMORY : KL_ERROR_DRIVER;
}

#define KLI_CU(name, ...) kli_driver_status(kli_cu.name(__VA_ARGS__), "cu" #name)

static inline bool kli_is_default_stream(kl_stream stream) {
    return !stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
}

#endif
