/* As much of the CUDA runtime as main.cu calls, over the fake driver. It prints each kernel that
 * reaches it, and runs none. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <kl/intercept.h>

#include "../fake_cuda/fake_cuda.h"

static struct registered {
    const void *host;
    const char *name;
    void *storage;
} known[64];
static size_t count;
static kl_cudart_launch pushed;

static const struct registered *find(const void *host) {
    const struct registered *found = known;
    while (found->host != host)
        found++;
    return found;
}

#define DOES_NOTHING(name)                                                                         \
    int name(void) {                                                                               \
        return 0;                                                                                  \
    }
DOES_NOTHING(__cudaRegisterFatBinaryEnd)
DOES_NOTHING(__cudaUnregisterFatBinary)
DOES_NOTHING(__cudaInitModule)
DOES_NOTHING(cudaDeviceSynchronize)
DOES_NOTHING(cudaFuncSetAttribute)
DOES_NOTHING(cudaGetLastError)
DOES_NOTHING(cudaMemcpy)
DOES_NOTHING(cudaMemcpyFromSymbol)
DOES_NOTHING(cudaMemcpyToSymbol)
DOES_NOTHING(cudaMemcpyToSymbolAsync)
DOES_NOTHING(cudaMemset)
DOES_NOTHING(cudaPeekAtLastError)
DOES_NOTHING(cudaStreamCreate)

void *__cudaRegisterFatBinary(void *binary) {
    return binary;
}

void __cudaRegisterFunction(void *module, const void *host, const char *unused, const char *name) {
    known[count++] = (struct registered){host, name, NULL};
}

void __cudaRegisterVar(void *module, const void *host, const char *unused, const char *name,
                       int is_extern, size_t size) {
    known[count++] = (struct registered){host, name, calloc(size, 1)};
}

int __cudaGetKernel(const void **handle, const void *host) {
    *handle = (const char *)host + 1;
    return 0;
}

int __cudaPushCallConfiguration(kl_cudart_dim3 grid, kl_cudart_dim3 block, size_t shared_memory,
                                kl_stream stream) {
    pushed = (kl_cudart_launch){
        .grid = grid, .block = block, .shared_memory = shared_memory, .stream = stream};
    return 0;
}

int __cudaPopCallConfiguration(kl_cudart_dim3 *grid, kl_cudart_dim3 *block, size_t *shared_memory,
                               kl_stream *stream) {
    *grid = pushed.grid;
    *block = pushed.block;
    *shared_memory = pushed.shared_memory;
    *stream = pushed.stream;
    return 0;
}

int cudaLaunchKernel(const void *host, kl_cudart_dim3 grid, kl_cudart_dim3 block) {
    printf("nvcc runs %s in %u x %u blocks of %u\n", find(host)->name, grid.x, grid.y, block.x);
    return 0;
}

int __cudaLaunchKernel(const char *handle, kl_cudart_dim3 grid, kl_cudart_dim3 block) {
    return cudaLaunchKernel(handle - 1, grid, block);
}

int cudaFuncGetAttributes(kl_cudart_attributes *attributes) {
    const char *version = getenv("FAKE_PTX_VERSION");
    *attributes = (kl_cudart_attributes){.max_threads = 1024,
                                         .ptx_version = version ? atoi(version) : 90,
                                         .max_dynamic_shared_memory = 48 << 10};
    return 0;
}

int cudaGetSymbolAddress(void **address, const void *host) {
    *address = find(host)->storage;
    return 0;
}

int cudaMalloc(void **pointer, size_t size) {
    CUresult (*allocate)(void **, size_t);
    if (!fake_current_context())
        fake_make_current(fake_new_context(0));
    cuGetProcAddress_v2("cuMemAlloc", (void **)&allocate, 12000, 0, NULL);
    return allocate(pointer, size);
}
