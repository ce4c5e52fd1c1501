#include "kl/memory.h"

#include "launch/addons.h"

kl_status kl_malloc_with(const kl_policy *policy, void **pointer, size_t size) {
    if (!pointer)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "kl_malloc has nowhere to store the pointer");
    *pointer = NULL;
    if (!size)
        return KL_OK;
    kli_context_ref ref;
    KLI_TRY(kli_find_context(policy, NULL, &ref));
    KLI_ENTER(&ref);
    return ref.backend->allocate(pointer, size);
}

kl_status kl_free_with(const kl_policy *policy, void *pointer) {
    if (!pointer)
        return KL_OK;
    kli_context_ref ref;
    KLI_TRY(kli_find_context(policy, NULL, &ref));
    KLI_ENTER(&ref);
    return ref.backend->release(pointer);
}

static kl_status copy_and_wait(const kl_policy *policy, void *destination, const void *source,
                               size_t size) {
    kl_stream stream = policy ? policy->stream : NULL;
    kli_context_ref ref;
    KLI_TRY(kli_find_context(policy, NULL, &ref));
    KLI_ENTER(&ref);
    if (ref.backend->graph_capture(stream))
        return KLI_FAIL(KL_ERROR_ARGUMENT,
                        "cannot wait for a stream that is being captured into a graph");
    if (size)
        KLI_TRY(ref.backend->copy(destination, source, size, stream));
    return ref.backend->wait(stream);
}

kl_status kl_memcpy_with(const kl_policy *policy, void *destination, const void *source,
                         size_t size) {
    if (size && (!destination || !source))
        return KLI_FAIL(KL_ERROR_ARGUMENT, "kl_memcpy is given a NULL pointer");
    return size ? copy_and_wait(policy, destination, source, size) : KL_OK;
}

kl_status kl_synchronize_with(const kl_policy *policy) {
    return copy_and_wait(policy, NULL, NULL, 0);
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
    return kl_synchronize_with(&(kl_policy){.stream = stream});
}
