/* A kernel's state in one context. All of it needs a read section. */
#ifndef KLI_STATE_H
#define KLI_STATE_H

#include "launch/kernel.h"
#include "launch/shape.h"

/* The part of a shape that no argument changes, once a launch has found it good. */
typedef struct kli_tiling {
    uint64_t serial; /* of the function that it was checked against */
    kl_dim3 block;
    size_t shared_memory;
    int64_t tile[3];
} kli_tiling;

/* A configuration that has been used. */
typedef struct kli_variant {
    struct kli_variant *next;
    kli_hash key; /* of its values, or of the text that pinned it */
    const kli_value *config;
    const char *text, *automatic;  /* the second is the end of the first, or NULL */
    _Atomic(const void *) wrapper; /* what the add-on has made of that */
    kli_hash code_hash;            /* of what it gives the compiler, baked values aside */
    atomic_bool warned;
    _Atomic(const kli_tiling *) tiling;
} kli_variant;

enum {
    KLI_STAYS_LOADED = 1, /* a graph or the caller may hold its code */
    KLI_EVICTED = 2       /* out of the list, and to be freed */
};

/* Once it is in the list, only its atomics change: new settings get a new `function`. */
typedef struct kli_binary {
    kli_retired retired;
    _Atomic(struct kli_binary *) next;
    kli_hash key;
    kli_context *context;
    const char *failure; /* why it did not compile; then there is no function */
    kl_status failure_status;
    kli_module module; /* NULL if someone else owns the function */
    kl_function handle;
    _Atomic(kli_function *) function;
    _Atomic uint64_t settings_version;
    const kli_variant *variant;
    KLI_LIST(uint32_t) parameter_sizes; /* their count is SIZE_MAX if unknown */
    struct kli_variables *variables;
    KLI_LIST(struct kli_place *) symbols; /* the spec's, or NULL if unused; then those it shares */
    atomic_uint flags;
    _Atomic uint64_t last_used;
} kli_binary;

typedef struct kli_state {
    kli_retired retired;
    _Atomic(struct kli_state *) next;
    kli_context *context;
    kli_variant *default_variant;
    _Atomic(kli_retired *) choices;
    _Atomic(kli_variant *) variants;
    _Atomic(kli_binary *) binaries;
    kli_retired *evicted;
    struct kli_variables *variables;
    _Atomic uint64_t clock;        /* orders the binaries' last uses */
    atomic_size_t permanent_count; /* of baked values that stay loaded unasked */
    atomic_bool default_checked, symbols_checked;
} kli_state;

/* Making one frees those whose contexts have ended. */
kl_status kli_state_get(kl_kernel *kernel, const kli_context_ref *ref, kli_state **state);

/* These two end a kli_retired. */
void kli_state_destroy(kli_retired *retired);
void kli_binary_destroy(kli_retired *retired);

/* Both under the kernel's lock. The second parses and checks "threads=128, ITEMS=2". */
kl_status kli_variant_get(const kli_model *model, kli_state *state, kli_hash key,
                          const kli_value *config, const char *automatic, kli_variant **variant);
kl_status kli_variant_pin(const kl_kernel *kernel, kli_state *state, const char *text,
                          kli_variant **variant);

/* NULL unless that text was pinned before. Needs no lock. */
kli_variant *kli_variant_pinned(const kli_state *state, const char *text);

#endif
