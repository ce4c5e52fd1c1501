#include "cuda/functions.h"

kl_status kli_gpu_allocate(void **pointer, size_t size) {
    CUdeviceptr address;
    KLI_TRY(KLI_CU(MemAlloc, &address, size));
    *pointer = (void *)address;
    return KL_OK;
}

kl_status kli_gpu_release(void *pointer) {
    return KLI_CU(MemFree, (CUdeviceptr)pointer);
}

kl_status kli_gpu_copy(void *destination, const void *source, size_t size, kl_stream stream) {
    return KLI_CU(MemcpyAsync, (CUdeviceptr)destination, (CUdeviceptr)source, size, stream);
}

kl_status kli_gpu_wait(kl_stream stream) {
    return KLI_CU(StreamSynchronize, stream);
}

kl_status kli_gpu_copy_aside(void *destination, const void *source, size_t size) {
    CUstream stream;
    KLI_TRY(KLI_CU(StreamCreate, &stream, CU_STREAM_NON_BLOCKING));
    kl_status status = kli_gpu_copy(destination, source, size, stream);
    if (status == KL_OK)
        status = kli_gpu_wait(stream);
    kli_cu.StreamDestroy(stream);
    return status;
}
