#include "kl/memory.h"

#include <stdlib.h>
#include <string.h>

#include "launch/policy.h"

/* As the device aligns its allocations. */
enum {
    HOST_ALIGNMENT = 256
};

typedef struct operation {
    enum {
        ALLOCATE,
        FREE,
        COPY,
        WAIT
    } kind;
    void *pointer;
    const void *source;
    size_t size;
} operation;

static kl_status run_on_host(operation *op) {
    if (op->kind == ALLOCATE)
        KLI_NEED(posix_memalign(&op->pointer, HOST_ALIGNMENT, op->size) == 0);
    else if (op->kind == FREE)
        free(op->pointer);
    else if (op->kind == COPY)
        memmove(op->pointer, op->source, op->size);
    return KL_OK;
}

static kl_status run_on_gpu(operation *op, kl_stream stream) {
    if (op->kind == ALLOCATE)
        return kli_gpu_allocate(&op->pointer, op->size);
    if (op->kind == FREE)
        return kli_gpu_free(op->pointer);
    if (kli_gpu_is_capturing(stream))
        return KLI_FAIL(KL_ERROR_ARGUMENT,
                        "cannot wait for a stream that is being captured into a graph");
    if (op->kind == COPY)
        KLI_TRY(kli_gpu_copy(op->pointer, op->source, op->size, stream));
    return kli_gpu_wait(stream);
}

static kl_status run(const kl_policy *policy, operation *op) {
    kl_policy copy;
    KLI_TRY(kli_policy_read(&policy, &copy));
    if (kli_runs_on_host(policy->location))
        return run_on_host(op);
    kli_gpu_context context;
    kli_gpu_visit visit;
    KLI_TRY(kli_gpu_find_context(policy->stream, kli_policy_device(policy), &context));
    KLI_TRY(kli_gpu_enter(&context, &visit));
    kl_status status = run_on_gpu(op, policy->stream);
    kli_gpu_leave(visit);
    return status;
}

kl_status kl_malloc_with(const kl_policy *policy, void **pointer, size_t size) {
    if (!pointer)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "kl_malloc has nowhere to store the pointer");
    operation op = {.kind = ALLOCATE, .size = size};
    kl_status status = size ? run(policy, &op) : KL_OK;
    *pointer = op.pointer;
    return status;
}

kl_status kl_free_with(const kl_policy *policy, void *pointer) {
    return pointer ? run(policy, &(operation){.kind = FREE, .pointer = pointer}) : KL_OK;
}

kl_status kl_memcpy_with(const kl_policy *policy, void *destination, const void *source,
                         size_t size) {
    if (size && (!destination || !source))
        return KLI_FAIL(KL_ERROR_ARGUMENT, "kl_memcpy is given a NULL pointer");
    return size ? run(policy, &(operation){COPY, destination, source, size}) : KL_OK;
}

kl_status kl_synchronize_with(const kl_policy *policy) {
    return run(policy, &(operation){.kind = WAIT});
}

kl_status kl_malloc(void **pointer, size_t size) {
    return kl_malloc_with(NULL, pointer, size);
}

kl_status kl_free(void *pointer) {
    return kl_free_with(NULL, pointer);
}

kl_status kl_memcpy(void *destination, const void *source, size_t size) {
    return kl_memcpy_with(NULL, destination, source, size);
}

kl_status kl_synchronize(kl_stream stream) {
    return kl_synchronize_with(&(kl_policy){.size = sizeof(kl_policy), .stream = stream});
}
