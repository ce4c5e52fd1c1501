#include "green.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

/* The driver is not linked, so that the tests start without one. */
#define CALL(name, ...)                                                                            \
    ((__extension__(__typeof__(&name))                                                             \
          dlsym(dlopen("libcuda.so.1", RTLD_LAZY), #name))(__VA_ARGS__))

CUcontext new_green_context(unsigned multiprocessors, CUstream *stream) {
    CUcontext context = NULL;
#if CUDA_VERSION >= 12050
    CUdevResource all;
    CUdevResource part;
    CUdevResourceDesc description;
    CUgreenCtx green;
    unsigned parts = 1;
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!driver || !dlsym(driver, "cuGreenCtxStreamCreate") || CALL(cuInit, 0) ||
        CALL(cuDeviceGetDevResource, 0, &all, CU_DEV_RESOURCE_TYPE_SM) ||
        CALL(cuDevSmResourceSplitByCount, &part, &parts, &all, NULL, 0, multiprocessors) ||
        CALL(cuDevResourceGenerateDesc, &description, &part, 1) ||
        CALL(cuGreenCtxCreate, &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM) ||
        (stream && CALL(cuGreenCtxStreamCreate, stream, green, CU_STREAM_NON_BLOCKING, 0)) ||
        CALL(cuCtxFromGreenCtx, &context, green))
        return NULL;
#else
    (void)multiprocessors, (void)stream;
#endif
    return context;
}

__attribute__((constructor)) static void begin_in_green_context(void) {
    const char *wanted = getenv("GREEN_MULTIPROCESSORS");
    if (!wanted)
        return;
    CUcontext context = new_green_context((unsigned)strtoul(wanted, NULL, 10), NULL);
    if (!context || CALL(cuCtxSetCurrent, context)) {
        fputs("cannot make a green context\n", stderr);
        exit(1);
    }
}
