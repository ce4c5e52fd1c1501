#include "kl/memory.h"

#include "launch/policy.h"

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

static kl_status run_on(const kli_backend *backend, operation *op, kl_stream stream) {
    if (op->kind == ALLOCATE)
        return backend->allocate(&op->pointer, op->size);
    if (op->kind == FREE)
        return backend->release(op->pointer);
    if (backend->is_capturing(stream))
        return KLI_FAIL(KL_ERROR_ARGUMENT,
                        "cannot wait for a stream that is being captured into a graph");
    if (op->kind == COPY)
        KLI_TRY(backend->copy(op->pointer, op->source, op->size, stream));
    return backend->wait(stream);
}

static kl_status run(const kl_policy *policy, operation *op) {
    kl_policy copy;
    KLI_TRY(kli_policy_read(&policy, &copy));
    kli_site site;
    kli_visit visit;
    KLI_TRY(kli_policy_site(policy, &site));
    KLI_TRY(kli_enter(&site, &visit));
    kl_status status = run_on(site.backend, op, policy->stream);
    kli_leave(visit);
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
