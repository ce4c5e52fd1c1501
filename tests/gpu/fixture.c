#include "fixture.h"

#include <dlfcn.h>
#include <stdlib.h>

void enter_gpu(void) {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0)
        cr_skip_test("there is no GPU");
    enter_scratch();
}

void enter_gpu_with_background(void) {
    enter_gpu();
    unsetenv("KERNEL_LAUNCHER_BACKGROUND");
}

int multiprocessors(void) {
    const char *share = getenv("GREEN_MULTIPROCESSORS");
    int all;
    CUDA(cudaDeviceGetAttribute(&all, cudaDevAttrMultiProcessorCount, 0));
    return share ? (int)strtol(share, NULL, 10) : all;
}

void skip_in_green_context(const char *what) {
    if (getenv("GREEN_MULTIPROCESSORS")) {
        leave_scratch();
        cr_skip_test("a green context has no %s", what);
    }
}

void (*driver_function(const char *name))(void) {
    CUresult (*get)(const char *, void **, int, cuuint64_t, void *);
    void *address = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuGetProcAddress_v2");
    memcpy(&get, &address, sizeof get);
    CUDA(get(name, &address, 12000, 0, NULL));
    void (*function)(void);
    memcpy(&function, &address, sizeof function);
    return function;
}

void *on_device(const void *values, size_t size) {
    void *memory;
    CUDA(cudaMalloc(&memory, size));
    CUDA(values ? cudaMemcpy(memory, values, size, cudaMemcpyDefault)
                : cudaMemset(memory, 0, size));
    CUDA(cudaDeviceSynchronize());
    return memory;
}

int int_at(const int *device, size_t index) {
    int value;
    CUDA(cudaDeviceSynchronize());
    CUDA(cudaMemcpy(&value, device + index, sizeof value, cudaMemcpyDefault));
    return value;
}

cudaStream_t new_stream(void) {
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

cudaGraphExec_t end_capture(cudaStream_t stream) {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&runnable, graph, 0));
    return runnable;
}

void check_filled(const int *device, int n, int items) {
    int *host = calloc((size_t)n, sizeof *host);
    OK(kl_memcpy(host, device, (size_t)n * sizeof *host));
    int right = 0;
    for (int i = 0; host && i < n; i++)
        right += host[i] == i + items * 1000000;
    free(host);
    SAME(right, n);
}
