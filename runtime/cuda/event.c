#include "cuda/functions.h"

kl_status kli_gpu_mark(kli_event *event, kl_stream stream) {
    CUevent handle = *event;
    if (!handle)
        KLI_TRY(KLI_CU(EventCreate, &handle, CU_EVENT_DEFAULT));
    *event = handle;
    return KLI_CU(EventRecord, handle, stream);
}

bool kli_gpu_has_passed(kli_event event) {
    return kli_cu.EventQuery(event) != CUDA_ERROR_NOT_READY;
}

kl_status kli_gpu_elapsed(kli_event start, kli_event end, double *milliseconds) {
    float elapsed;
    KLI_TRY(KLI_CU(EventSynchronize, end));
    KLI_TRY(KLI_CU(EventElapsedTime, &elapsed, start, end));
    *milliseconds = elapsed;
    return KL_OK;
}

void kli_gpu_drop_event(kli_event event) {
    kli_cu.EventDestroy(event);
}
