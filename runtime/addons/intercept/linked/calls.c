/* The linker sends the program's calls of the CUDA runtime here: see `wrapped`. This is linked into
 * the program, since only that has the runtime's own functions. */
#include "kl/intercept.h"

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names */

/* Each library calls its own. Were they hidden, one without a runtime could not be linked with. */
#define WRAPPER __attribute__((visibility("protected")))

/* Weak, since each release of CUDA lacks some. A program calls only those that its own has. */
#define WRAP(result, name, ...)                                                                    \
    __attribute__((weak, visibility("default"))) result __real_##name(__VA_ARGS__);                \
    WRAPPER result __wrap_##name(__VA_ARGS__);                                                     \
    result __wrap_##name(__VA_ARGS__)

int cudaFuncGetAttributes(kl_cudart_attributes *attributes, const void *function);
int __real_cudaGetSymbolAddress(void **address, const void *symbol);
int cudaPeekAtLastError(void);
int cudaGetLastError(void);
extern const bool kl_intercept_edits_graphs __attribute__((weak));

static const kl_cudart cudart = {cudaFuncGetAttributes, __real_cudaGetSymbolAddress,
                                 cudaPeekAtLastError, cudaGetLastError, &kl_intercept_edits_graphs};

WRAP(void, __cudaRegisterFunction, void **module, const char *function, char *device_function,
     const char *name, int limit, void *thread, void *block, void *block_size, void *grid_size,
     int *warp_size) {
    __real___cudaRegisterFunction(module, function, device_function, name, limit, thread, block,
                                  block_size, grid_size, warp_size);
    kl_intercept_function(&cudart, module, function, name);
}

WRAP(void, __cudaRegisterVar, void **module, char *symbol, char *address, const char *name,
     int is_extern, size_t size, int is_constant, int is_global) {
    __real___cudaRegisterVar(module, symbol, address, name, is_extern, size, is_constant,
                             is_global);
    kl_intercept_variable(&cudart, module, symbol, name, size, is_constant);
}

WRAP(void, __cudaUnregisterFatBinary, void **module) {
    kl_intercept_unload(module);
    __real___cudaUnregisterFatBinary(module);
}

WRAP(int, __cudaGetKernel, void **handle, const void *function) {
    int error = __real___cudaGetKernel(handle, function);
    if (!error)
        kl_intercept_handle(*handle, function);
    return error;
}

#define WRAP_LAUNCH(name, is_per_thread)                                                           \
    WRAP(int, name, const void *function, kl_cudart_dim3 grid, kl_cudart_dim3 block, void **args,  \
         size_t shared_memory, kl_stream stream) {                                                 \
        return kl_intercept_launch(&(kl_cudart_launch){__real_##name, function, grid, block, args, \
                                                       shared_memory, stream, is_per_thread});     \
    }

WRAP_LAUNCH(cudaLaunchKernel, false)
WRAP_LAUNCH(cudaLaunchKernel_ptsz, true)
WRAP_LAUNCH(__cudaLaunchKernel, false)
WRAP_LAUNCH(__cudaLaunchKernel_ptsz, true)

WRAP(int, cudaFuncSetAttribute, const void *function, int attribute, int value) {
    int error = __real_cudaFuncSetAttribute(function, attribute, value);
    kl_intercept_attribute(function, -1);
    return error;
}

WRAP(int, cudaFuncSetCacheConfig, const void *function, int config) {
    int error = __real_cudaFuncSetCacheConfig(function, config);
    kl_intercept_attribute(function, error ? -1 : config);
    return error;
}

static int wrote(int error, const void *symbol, kl_stream stream, bool is_async) {
    if (!error)
        kl_intercept_write(symbol, stream, is_async);
    return error;
}

#define WRITE const void *symbol, const void *source, size_t size, size_t offset, int kind

WRAP(int, cudaMemcpyToSymbol, WRITE) {
    return wrote(__real_cudaMemcpyToSymbol(symbol, source, size, offset, kind), symbol, NULL,
                 false);
}

WRAP(int, cudaMemcpyToSymbol_ptds, WRITE) {
    return wrote(__real_cudaMemcpyToSymbol_ptds(symbol, source, size, offset, kind), symbol,
                 kl_per_thread_stream(NULL), false);
}

WRAP(int, cudaMemcpyToSymbolAsync, WRITE, kl_stream stream) {
    return wrote(__real_cudaMemcpyToSymbolAsync(symbol, source, size, offset, kind, stream), symbol,
                 stream, true);
}

WRAP(int, cudaMemcpyToSymbolAsync_ptsz, WRITE, kl_stream stream) {
    return wrote(__real_cudaMemcpyToSymbolAsync_ptsz(symbol, source, size, offset, kind, stream),
                 symbol, kl_per_thread_stream(stream), true);
}

WRAPPER int __wrap_cudaGetSymbolAddress(void **address, const void *symbol);
int __wrap_cudaGetSymbolAddress(void **address, const void *symbol) {
    kl_intercept_escape(symbol);
    return __real_cudaGetSymbolAddress(address, symbol);
}

WRAP(int, cudaGraphAddMemcpyNodeToSymbol, void *node, void *graph, const void *before, size_t count,
     WRITE) {
    kl_intercept_escape(symbol);
    return __real_cudaGraphAddMemcpyNodeToSymbol(node, graph, before, count, symbol, source, size,
                                                 offset, kind);
}

WRAP(int, cudaGraphMemcpyNodeSetParamsToSymbol, void *node, WRITE) {
    kl_intercept_escape(symbol);
    return __real_cudaGraphMemcpyNodeSetParamsToSymbol(node, symbol, source, size, offset, kind);
}

WRAP(int, cudaGraphExecMemcpyNodeSetParamsToSymbol, void *graph, void *node, WRITE) {
    kl_intercept_escape(symbol);
    return __real_cudaGraphExecMemcpyNodeSetParamsToSymbol(graph, node, symbol, source, size,
                                                           offset, kind);
}

/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
