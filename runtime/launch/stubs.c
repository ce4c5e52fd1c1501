/* Every kernel of the process: the stubs that were linked in, and the objects made so far. */
#include <stdlib.h>

#include "kl/stub.h"
#include "launch/kernel.h"
#include "launch/policy.h"

static pthread_mutex_t stubs_lock = PTHREAD_MUTEX_INITIALIZER;
static kl_stub *stubs;

static pthread_mutex_t slots_lock = PTHREAD_MUTEX_INITIALIZER;
static kli_arena slots_arena;
static KLI_LIST(kl_kernel *) slots;

kl_status kli_registry_add(kl_kernel *kernel) {
    kli_lock(&slots_lock);
    size_t slot = 0;
    while (slot < slots.count && slots.items[slot])
        slot++;
    bool has_room = slot < slots.count || KLI_PUSH(&slots_arena, slots, NULL);
    kernel->slot = slot;
    if (has_room)
        slots.items[slot] = kernel;
    kli_unlock(&slots_lock);
    return has_room ? KL_OK : KLI_NO_MEMORY();
}

void kli_registry_remove(const kl_kernel *kernel) {
    kli_lock(&slots_lock);
    slots.items[kernel->slot] = NULL;
    kli_unlock(&slots_lock);
}

void kl_stub_register(kl_stub *first, size_t count) {
    kli_lock(&stubs_lock);
    for (kl_stub *stub = first + count; stub-- > first;) {
        stub->next = stubs;
        stubs = stub;
    }
    kli_unlock(&stubs_lock);
}

/* The objects stay: at exit, other threads and destructors may still launch. */
void kl_stub_unregister(kl_stub *first, size_t count) {
    kli_lock(&stubs_lock);
    for (kl_stub **link = &stubs; count && *link; link = &(*link)->next) {
        if (*link == first) {
            *link = first[count - 1].next;
            break;
        }
    }
    kli_unlock(&stubs_lock);
}

KLI_COLD static kl_status make_kernel(kl_stub *stub) {
    if (stub->contract > KL_STUB_CONTRACT_1)
        return KLI_FAIL(KL_ERROR_UNSUPPORTED,
                        "a stub of contract %u needs a newer libkl than this one, which runs %d",
                        stub->contract, KL_STUB_CONTRACT_1);
    kl_spec spec;
    KLI_TRY(kli_read_struct("kl_spec", stub->spec, KLI_SIZE_THROUGH(kl_spec, rtol), &spec,
                            sizeof spec));
    kl_stub_embedded embedded = {0};
    if (stub->embedded)
        KLI_TRY(kli_read_struct("kl_stub_embedded", stub->embedded,
                                KLI_SIZE_THROUGH(kl_stub_embedded, binary_count), &embedded,
                                sizeof embedded));
    kl_kernel *kernel;
    KLI_TRY(kli_kernel_adopt(&spec, &kernel));
    kernel->source_hash = stub->source_hash;
    kernel->embedded = embedded;
    __atomic_store_n(&stub->kernel, kernel, __ATOMIC_RELEASE);
    return KL_OK;
}

static inline kl_status kernel_of(kl_stub *stub, kl_kernel **kernel) {
    if (KLI_LIKELY(*kernel = __atomic_load_n(&stub->kernel, __ATOMIC_ACQUIRE)))
        return KL_OK;
    kli_lock(&stubs_lock);
    kl_status status = stub->kernel ? KL_OK : make_kernel(stub);
    *kernel = stub->kernel;
    kli_unlock(&stubs_lock);
    return status;
}

kl_kernel *kl_stub_kernel(kl_stub *stub) {
    kl_kernel *kernel;
    kernel_of(stub, &kernel);
    return kernel;
}

KLI_APART static kl_status launch_with(kl_stub *stub, const kl_policy *policy, kl_stream stream,
                                       const void *const *args) {
    kl_kernel *kernel;
    KLI_TRY(kernel_of(stub, &kernel));
    if (!policy)
        return kli_launch_on(kernel, stream, args);
    kl_policy copy;
    KLI_TRY(kli_policy_read(&policy, &copy));
    return kli_launch(kernel, policy, args, NULL);
}

kl_status kl_stub_launch(kl_stub *stub, const kl_policy *policy, kl_stream stream,
                         const void *const *args) {
    kl_kernel *kernel = __atomic_load_n(&stub->kernel, __ATOMIC_ACQUIRE);
    return kernel && !policy ? kli_launch_on(kernel, stream, args)
                             : launch_with(stub, policy, stream, args);
}

kl_status kl_stub_prepare(kl_stub *stub, const kl_policy *policy, const void *const *args) {
    kl_kernel *kernel;
    kl_policy copy;
    kli_call call;
    KLI_TRY(kernel_of(stub, &kernel));
    KLI_TRY(kli_policy_read(&policy, &copy));
    KLI_TRY(kli_call_begin(&call, kernel, policy, NULL, args));
    return kli_call_end(&call, kli_select(&call, true));
}

kl_status kl_stub_set_symbol(kl_stub *stub, const kl_policy *policy, kl_stream stream,
                             size_t symbol, const void *values, size_t count, size_t element_size) {
    kl_kernel *kernel;
    KLI_TRY(kernel_of(stub, &kernel));
    kl_policy on_stream = {.size = sizeof on_stream, .stream = stream};
    size_t size;
    if (__builtin_mul_overflow(count, element_size, &size))
        size = SIZE_MAX;
    return kli_symbol_set(kernel, policy ? policy : &on_stream, symbol, values, size);
}

/* With a name, only the kernels of that name. */
static size_t collect(const char *name, kl_kernel **kernels, size_t capacity) {
    size_t count = 0;
    kli_lock(&stubs_lock);
    for (kl_stub *stub = stubs; stub; stub = stub->next) {
        if (name && !kli_equal(stub->spec->name, name))
            continue;
        if (count >= capacity)
            count++;
        else if (stub->kernel || make_kernel(stub) == KL_OK)
            kernels[count++] = stub->kernel;
    }
    kli_unlock(&stubs_lock);
    kli_lock(&slots_lock);
    KLI_EACH (kernel, slots) {
        if (!*kernel || (*kernel)->origin != KLI_CREATED ||
            (name && !kli_equal((*kernel)->model.spec.name, name)))
            continue;
        if (count++ < capacity)
            kernels[count - 1] = *kernel;
    }
    kli_unlock(&slots_lock);
    return count;
}

size_t kl_kernel_list(kl_kernel **kernels, size_t capacity) {
    return collect(NULL, kernels, kernels ? capacity : 0);
}

kl_kernel *kl_kernel_find(const char *name) {
    kl_kernel *kernel = NULL;
    if (!name || !collect(name, &kernel, 1))
        kli_set_error("there is no kernel '%s'", name ? name : "(NULL)");
    return kernel;
}
