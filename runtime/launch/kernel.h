/* The kernel object.
 *
 *   kernel -> state (one for each context) -> choices  (its wisdom, ranked for that device)
 *                                          -> variants (one for each configuration used)
 *                                          -> binaries (one for each distinct code)
 *
 * All are read without a lock inside a read section, and changed under the kernel's lock. */
#ifndef KLI_KERNEL_H
#define KLI_KERNEL_H

#include "base/lock.h"
#include "compile/program.h"
#include "kl/stub.h"
#include "launch/thread.h"

typedef struct kli_attribute_value {
    bool is_set;
    int value;
} kli_attribute_value;

typedef enum kli_origin {
    KLI_GENERATED,
    KLI_CREATED,
    KLI_WRAPPED,
    KLI_HIDDEN /* an add-on's own: it is not listed, captured or destroyed */
} kli_origin;

struct kli_call;

struct kl_kernel {
    size_t slot; /* indexes each thread's memos; reused after a kernel is destroyed */
    kli_model model;
    kli_code code;
    char source_hash[KLI_HASH_TEXT_SIZE], fingerprint[KLI_HASH_TEXT_SIZE];
    kl_stub_embedded embedded;
    const char *siblings;    /* as its stub's */
    uint64_t variable_group; /* kernels with the same one share variables; 0 for none */
    kli_origin origin;
    bool has_parameters; /* else only the compiled function says what it takes */
    kl_function wrapped;
    kl_status (*use_original)(struct kli_call *call); /* of nvcc's build, for the default */
    const kli_image *given_image; /* by kltune, which compiles in other processes */
    _Atomic(struct kli_state *) states;
    _Atomic(const kli_fields *)
        fields; /* the model's, and those that its records' conditions read */

    pthread_mutex_t lock;
    kli_arena arena;
    kli_retired *retired; /* states and choices */
    kli_strings strings;  /* handed out to callers, each stored once */
    kli_attribute_value attributes[KLI_ATTRIBUTE_COUNT];
    bool was_foreseen;       /* by the background add-on, under the lock of the stubs */
    bool has_met_other_code; /* in its wisdom */
    _Atomic uint64_t settings_version;
    _Atomic(void *) watched; /* the watching add-on's, in the arena; once set, it sees launches */
};

/* Puts the kernel's name before the message of a failure. */
static inline kl_status kli_kernel_error(const kl_kernel *kernel, kl_status status) {
    return KLI_LIKELY(status == KL_OK)
               ? KL_OK
               : KLI_FAIL(status, "%s: %s", kernel->model.spec.name, kl_last_error());
}

#endif
