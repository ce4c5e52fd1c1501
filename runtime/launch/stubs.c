/* The stubs that are linked into the process, and the calls that they make. */
#include "launch/stubs.h"

#include "launch/create.h"
#include "launch/launch.h"
#include "launch/query.h"
#include "launch/select.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kl_stub *stubs;

void kl_stub_register(kl_stub *first, size_t count) {
    KLI_HOLD(&lock);
    for (kl_stub *stub = first + count; stub-- > first;) {
        stub->next = stubs;
        stubs = stub;
    }
}

/* The objects and their modules stay: a graph may hold the code, and at exit other threads and
 * destructors may still launch. */
void kl_stub_unregister(kl_stub *first, size_t count) {
    KLI_HOLD(&lock);
    kl_stub **link = &stubs;
    while (*link && *link != first)
        link = &(*link)->next;
    if (*link)
        *link = first[count - 1].next;
}

/* Under the lock. */
static kl_status make_kernel(kl_stub *stub) {
    if (stub->kernel)
        return KL_OK;
    if (stub->version != KL_STUB_VERSION)
        return KLI_FAIL(KL_ERROR_UNSUPPORTED,
                        "%s: this stub is of version %u, and libkl runs version %d; generate it "
                        "again with the klgen that came with libkl",
                        stub->spec->name, stub->version, KL_STUB_VERSION);
    kl_kernel *kernel;
    KLI_TRY(kli_kernel_adopt(stub->spec, &kernel));
    kernel->origin = KLI_GENERATED;
    strncat(kernel->source_hash, stub->source_hash, KLI_HASH_TEXT_SIZE - 1);
    strncat(kernel->fingerprint, stub->fingerprint, KLI_HASH_TEXT_SIZE - 1);
    kernel->siblings = stub->siblings;
    kernel->variable_group = stub->variable_group;
    if (stub->embedded)
        kernel->embedded = *stub->embedded;
    __atomic_store_n(&stub->kernel, kernel, __ATOMIC_RELEASE);
    return KL_OK;
}

KLI_APART static kl_status need_kernel(kl_stub *stub) {
    if (__atomic_load_n(&stub->kernel, __ATOMIC_ACQUIRE))
        return KL_OK;
    KLI_HOLD(&lock);
    return make_kernel(stub);
}

kl_kernel *kl_stub_kernel(kl_stub *stub) {
    return need_kernel(stub) == KL_OK ? stub->kernel : NULL;
}

kl_status kl_stub_launch(kl_stub *stub, const kl_policy *policy, kl_stream stream,
                         const void *const *args) {
    if (!KLI_LIKELY(__atomic_load_n(&stub->kernel, __ATOMIC_ACQUIRE)))
        KLI_TRY(need_kernel(stub));
    return kli_launch(stub->kernel, policy, stream, args, NULL);
}

kl_status kl_stub_prepare(kl_stub *stub, const kl_policy *policy, const void *const *args) {
    KLI_TRY(need_kernel(stub));
    KLI_QUERY(q);
    KLI_TRY(kli_query_begin(&q, stub->kernel, policy, args));
    return kli_kernel_error(stub->kernel, kli_select(&q.call, true));
}

static size_t bytes_in(size_t count, size_t element_size) {
    size_t size;
    return __builtin_mul_overflow(count, element_size, &size) ? SIZE_MAX : size;
}

kl_status kl_stub_set_symbol(kl_stub *stub, const kl_policy *policy, kl_stream stream,
                             size_t symbol, const void *values, size_t count, size_t element_size) {
    KLI_TRY(need_kernel(stub));
    return kl_kernel_set_symbol(stub->kernel, policy ? policy : &(kl_policy){.stream = stream},
                                stub->spec->symbols[symbol].name, values,
                                bytes_in(count, element_size));
}

kl_status kl_stub_get_symbol(kl_stub *stub, const kl_policy *policy, kl_stream stream,
                             size_t symbol, void *values, size_t count, size_t element_size) {
    KLI_TRY(need_kernel(stub));
    return kl_kernel_get_symbol(stub->kernel, policy ? policy : &(kl_policy){.stream = stream},
                                stub->spec->symbols[symbol].name, values,
                                bytes_in(count, element_size));
}

void kli_visit_stubs(const kl_kernel *from, bool (*visit)(kl_kernel *kernel, void *user),
                     void *user) {
    KLI_HOLD(&lock);
    kl_stub *own = stubs;
    while (own && own->kernel != from)
        own = own->next;
    for (kl_stub *stub = own; own && (stub = stub->next ? stub->next : stubs) != own;)
        if (make_kernel(stub) == KL_OK && !visit(stub->kernel, user))
            return;
}

/* With a name, only the kernels of that name. */
static size_t collect(const char *name, kl_kernel **kernels, size_t capacity) {
    size_t count = 0;
    KLI_HOLD(&lock);
    for (kl_stub *stub = stubs; stub; stub = stub->next) {
        if (name && !kli_equal(stub->spec->name, name))
            continue;
        if (count >= capacity)
            count++;
        else if (make_kernel(stub) == KL_OK)
            kernels[count++] = stub->kernel;
    }
    return kli_list_created(name, kernels, count, capacity);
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
