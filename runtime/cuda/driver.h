/* The Driver API, loaded into a private table. For this folder alone. */
#ifndef KLI_DRIVER_H
#define KLI_DRIVER_H

#include <cuda.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/error.h"

/* Each is asked for as of CUDA 12.0, and declared here as it was then: cuda.h follows later
 * changes of signature. */
#define KLI_DRIVER_FUNCTIONS(X)                                                                    \
    X(Init, unsigned)                                                                              \
    X(DriverGetVersion, int *)                                                                     \
    X(GetErrorName, CUresult, const char **)                                                       \
    X(GetErrorString, CUresult, const char **)                                                     \
    X(DeviceGetCount, int *)                                                                       \
    X(DeviceGetName, char *, int, CUdevice)                                                        \
    X(DeviceGetUuid, void *, CUdevice)                                                             \
    X(DeviceGetAttribute, int *, CUdevice_attribute, CUdevice)                                     \
    X(DevicePrimaryCtxRetain, CUcontext *, CUdevice)                                               \
    X(CtxGetCurrent, CUcontext *)                                                                  \
    X(CtxSetCurrent, CUcontext)                                                                    \
    X(CtxPushCurrent, CUcontext)                                                                   \
    X(CtxPopCurrent, CUcontext *)                                                                  \
    X(CtxGetId, CUcontext, unsigned long long *)                                                   \
    X(CtxGetDevice, CUdevice *)                                                                    \
    X(StreamGetCtx, CUstream, CUcontext *)                                                         \
    X(StreamIsCapturing, CUstream, CUstreamCaptureStatus *)                                        \
    X(StreamGetCaptureInfo, CUstream, CUstreamCaptureStatus *, cuuint64_t *, void *, void *,       \
      void *)                                                                                      \
    X(StreamCreate, CUstream *, unsigned)                                                          \
    X(StreamDestroy, CUstream)                                                                     \
    X(StreamSynchronize, CUstream)                                                                 \
    X(ThreadExchangeStreamCaptureMode, CUstreamCaptureMode *)                                      \
    X(MemAlloc, CUdeviceptr *, size_t)                                                             \
    X(MemFree, CUdeviceptr)                                                                        \
    X(MemHostAlloc, void **, size_t, unsigned)                                                     \
    X(MemFreeHost, void *)                                                                         \
    X(MemGetAddressRange, CUdeviceptr *, size_t *, CUdeviceptr)                                    \
    X(EventCreate, CUevent *, unsigned)                                                            \
    X(EventDestroy, CUevent)                                                                       \
    X(EventRecord, CUevent, CUstream)                                                              \
    X(EventQuery, CUevent)                                                                         \
    X(EventSynchronize, CUevent)                                                                   \
    X(EventElapsedTime, float *, CUevent, CUevent)                                                 \
    X(MemcpyAsync, CUdeviceptr, CUdeviceptr, size_t, CUstream)                                     \
    X(ModuleLoadData, CUmodule *, const void *)                                                    \
    X(ModuleUnload, CUmodule)                                                                      \
    X(ModuleGetFunction, CUfunction *, CUmodule, const char *)                                     \
    X(ModuleGetGlobal, CUdeviceptr *, size_t *, CUmodule, const char *)                            \
    X(FuncGetAttribute, int *, CUfunction_attribute, CUfunction)                                   \
    X(FuncSetAttribute, CUfunction, CUfunction_attribute, int)                                     \
    X(FuncSetCacheConfig, CUfunction, CUfunc_cache)                                                \
    X(FuncSetSharedMemConfig, CUfunction, CUsharedconfig)                                          \
    X(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int *, CUfunction, int, size_t,          \
      unsigned)                                                                                    \
    X(OccupancyMaxActiveClusters, int *, CUfunction, const CUlaunchConfig *)                       \
    X(LaunchKernelEx, const CUlaunchConfig *, CUfunction, void **, void **)

/* Those that later drivers added, each with its version. They are NULL in an earlier one. */
#define KLI_LATER_DRIVER_FUNCTIONS(X)                                                              \
    X(FuncGetParamInfo, "cuFuncGetParamInfo", 12040, CUfunction, size_t, size_t *, size_t *)       \
    X(CtxGetDevResource, "cuCtxGetDevResource", 12040, CUcontext, void *, int)                     \
    X(CtxFromGreenCtx, "cuCtxFromGreenCtx", 12040, CUcontext *, void *)                            \
    X(StreamGetCtx_v2, "cuStreamGetCtx", 12050, CUstream, CUcontext *, void **)

#define KLI_LATER_DRIVER_MEMBER(name, symbol, version, ...) CUresult (*name)(__VA_ARGS__);
#define KLI_DRIVER_MEMBER(name, ...) CUresult (*name)(__VA_ARGS__);

typedef struct kli_driver {
    KLI_DRIVER_FUNCTIONS(KLI_DRIVER_MEMBER)
    KLI_LATER_DRIVER_FUNCTIONS(KLI_LATER_DRIVER_MEMBER)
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

#endif
