/* The objects behind a kl_kernel.
 *
 *   kernel -> resident (one per context) -> choices   (its wisdom, ranked for that device)
 *                                        -> variants  (one per configuration used)
 *                                        -> binaries  (one per distinct code)
 *
 * All are read without a lock inside a read section, and changed under the kernel's lock. */
#ifndef KLI_KERNEL_H
#define KLI_KERNEL_H

#include "base/lock.h"
#include "compile/program.h"
#include "kl/stub.h"
#include "launch/map.h"
#include "launch/shape.h"
#include "wisdom/ranking.h"

/* The part of a shape that no argument changes, once a launch has found it good. */
typedef struct kli_tiling {
    uint64_t serial; /* of the function that it was checked against */
    kl_dim3 block;
    size_t shared_memory;
    int64_t tile[3];
} kli_tiling;

typedef struct kli_variant {
    const kli_value *config;
    const char *text;
    kli_hash hash;      /* of the configuration */
    kli_hash code_hash; /* of what it gives the compiler, baked values aside */
    atomic_bool warned;
    _Atomic(const kli_tiling *) tiling;
} kli_variant;

typedef struct kli_symbol_place {
    void *address;
    size_t size;
    uint64_t graph_write; /* the last write that a graph was given for it */
} kli_symbol_place;

enum {
    KLI_KEPT = 1,   /* a graph or the caller may hold its code, so it is never unloaded */
    KLI_EVICTED = 2 /* out of the table, and to be freed */
};

/* Once it is in a table, only its atomics change: new settings get a new `function`. */
typedef struct kli_binary {
    kli_retired retired;
    kli_arena arena; /* holds the binary itself */
    kli_hash key;
    kli_context *context;
    const char *failure; /* why it did not compile; then there is no function */
    kl_status failure_status;
    kli_module module; /* NULL if someone else owns the function */
    _Atomic(kli_function *) function;
    _Atomic uint64_t settings_version;
    const kli_variant *variant;
    const uint32_t *parameter_sizes;
    size_t parameter_count; /* SIZE_MAX if unknown */
    kli_symbol_place *symbols;
    atomic_uint fate;
    _Atomic uint64_t last_used;
} kli_binary;

typedef struct kli_ranked {
    kli_ranking ranking;
    _Atomic(kli_variant *) *variants; /* of each candidate, once used */
} kli_ranked;

typedef struct kli_choices {
    kli_retired retired;
    kli_arena arena;
    uint64_t settings_version;
    kli_wisdom wisdom;
    kli_ranked all;
    _Atomic(kli_ranked *) embedded; /* only the records that have a binary in the stub */
    kli_variant *pinned;            /* by KERNEL_LAUNCHER_CONFIG */
} kli_choices;

/* The latest value that the host gave a symbol, to replay into each new binary. */
typedef struct kli_shadow {
    char *bytes;
    size_t size;
    /* If it was set inside a graph capture: which, a lasting copy, and a number for that write. */
    uint64_t capture;
    const char *captured;
    uint64_t graph_write;
} kli_shadow;

/* A green context has the same variables as its primary one, so they share this. */
typedef struct kli_shadows {
    atomic_bool were_checked, has_captured;
    kli_shadow of[];
} kli_shadows;

typedef struct kli_resident {
    struct kli_resident *next;
    kli_context *context;
    kli_variant *default_variant;
    _Atomic(kli_choices *) choices;
    kli_map variants, binaries;
    kli_shadows *shadows;
    _Atomic uint64_t clock; /* orders the binaries' last uses */
    atomic_size_t kept_freely;
    atomic_bool default_checked;
} kli_resident;

typedef struct kli_attribute_value {
    bool is_set;
    int value;
} kli_attribute_value;

typedef enum kli_origin {
    KLI_GENERATED,
    KLI_CREATED,
    KLI_WRAPPED,
    KLI_LOOP
} kli_origin;

struct kl_kernel {
    size_t slot; /* indexes each thread's memos; reused after a kernel is destroyed */
    kli_model model;
    kli_code code;
    const char *source_hash;
    kl_stub_embedded embedded;
    kli_origin origin;
    bool has_parameters; /* else only the compiled function says what it takes */
    kl_function wrapped;
    const kli_image *given_image; /* by kltune, which compiles in other processes */
    _Atomic(kli_resident *) residents;

    pthread_mutex_t lock;
    kli_arena arena;
    kli_retired_list retired, evicted; /* tables and wisdom; binaries */
    kli_strings strings;               /* handed out to callers, each stored once */
    kli_attribute_value attributes[KLI_ATTRIBUTE_COUNT];
    _Atomic uint64_t settings_version;

    kli_strings captures; /* the paths that were tried */
    uint64_t skipped_launches;
    bool captures_next, was_in_graph;
    struct row *profile; /* profile.c's, under its own lock */
};

/* One call's choice of code and shape. */
typedef struct kli_call {
    kl_kernel *kernel;
    const kl_policy *policy;
    kli_site site;
    kli_resident *resident;
    kli_env env; /* `args` is NULL for a call without arguments */
    int64_t problem[3];

    size_t unfit; /* binaries that were loaded, and could not take the shape */
    kli_variant *variant;
    kl_match match;
    const kli_record *record;
    kli_binary *binary; /* NULL for an empty problem */
    kl_shape shape;
} kli_call;

/* kernel.c */

/* Takes over the arena, which holds what the spec and the code point to. Frees it on failure. */
kl_status kli_kernel_new(kli_arena arena, const kl_spec *spec, const kli_code *code,
                         kl_kernel **kernel);

/* For a spec that outlives the kernel, and whose sources are complete as a stub's are. */
kl_status kli_kernel_adopt(const kl_spec *spec, kl_kernel **kernel);
kl_status kli_kernel_create(const kl_spec *given, kli_origin origin, kl_kernel **kernel);
void kli_kernel_free(kl_kernel *kernel);

/* Puts the kernel's name before the last error's message. */
void kli_kernel_name_error(const kl_kernel *kernel);

static inline kl_status kli_kernel_error(const kl_kernel *kernel, kl_status status) {
    if (status != KL_OK)
        kli_kernel_name_error(kernel);
    return status;
}

/* registry.c */
kl_status kli_registry_add(kl_kernel *kernel);
void kli_registry_remove(const kl_kernel *kernel);

/* resident.c; all need a read section */
kl_status kli_resident_get(kl_kernel *kernel, const kli_site *site, kli_resident **resident);
void kli_resident_free(kl_kernel *kernel, kli_resident *resident);
kl_status kli_choices_get(kl_kernel *kernel, kli_resident *resident, kli_choices **choices);
kl_status kli_choices_embedded(kl_kernel *kernel, const kli_resident *resident,
                               kli_choices *choices, kli_ranked **ranked);
kl_status kli_variant_get(kl_kernel *kernel, kli_resident *resident, const kli_value *config,
                          kli_variant **variant);
kl_status kli_variant_pinned(kl_kernel *kernel, kli_resident *resident, const char *text,
                             kli_variant **variant);

/* embedded.c */

/* Adds the stub's records after those that are there. */
kl_status kli_embedded_wisdom(const kl_kernel *kernel, kli_wisdom *wisdom);

/* Whether the stub has binaries at all that this driver and this policy could use. */
bool kli_embedded_applies(const kli_call *call);

/* The image's bytes are NULL if the stub has none for the call's variant and baked values. */
kl_status kli_embedded_image(kli_arena *arena, const kli_call *call, kli_image *image);

/* Adds to `kept` the records whose code is embedded for the device, baked values aside. */
kl_status kli_embedded_filter(const kl_kernel *kernel, const kli_device *device,
                              const kli_wisdom *all, kli_wisdom *kept);

/* compile.c */

/* The kernel's code, with the policy's additions and whatever its includes now find. */
kl_status kli_call_code(kli_arena *arena, const kli_call *call, kli_code *code);

/* The image for the call's variant, from the stub, the disk cache or the compiler. */
kl_status kli_compile(kli_arena *arena, const kli_call *call, kli_image *image);

/* binary.c */

/* Sets the call's binary, loading it if needed. */
kl_status kli_binary_get(kli_call *call);
void kli_binary_destroy(kli_retired *retired);

static inline void kli_binary_keep(kli_binary *binary) {
    if (!(binary->fate & KLI_KEPT))
        binary->fate |= KLI_KEPT;
}

/* Writes nothing while one binary is used again and again. */
static inline void kli_binary_touch(kli_resident *resident, kli_binary *binary) {
    uint64_t now = atomic_load_explicit(&resident->clock, memory_order_relaxed);
    if (atomic_load_explicit(&binary->last_used, memory_order_relaxed) != now) {
        atomic_store_explicit(&resident->clock, now + 1, memory_order_relaxed);
        atomic_store_explicit(&binary->last_used, now + 1, memory_order_relaxed);
    }
}

/* Under the kernel's lock, in the binary's context. */
kl_status kli_binary_apply_settings(kl_kernel *kernel, kli_binary *binary);

/* What in a policy changes the code; zero if nothing. */
kli_hash kli_policy_code_hash(const kl_policy *policy);

static inline bool kli_policy_changes_code(const kl_policy *policy) {
    return (uintptr_t)policy->headers | (uintptr_t)policy->options |
           (uintptr_t)policy->source_callback;
}

/* symbols.c */

/* Under the kernel's lock. */
kl_status kli_symbols_replay(const kli_call *call, const kli_image *image, kli_binary *binary);

kl_status kli_symbols_before_launch(const kli_call *call, kl_stream stream);
kl_status kli_symbol_set(kl_kernel *kernel, const kl_policy *policy, size_t symbol,
                         const void *values, size_t size);

/* select.c */

/* Chooses the variant and the binary, and the shape if `with_shape`. Needs a read section. */
kl_status kli_select(kli_call *call, bool with_shape);

/* Loads the binary of each record that a launch of some size can select. */
kl_status kli_select_all(kli_call *call);

/* spec_shape.c */
kl_status kli_call_shape(kli_call *call);

/* Gives a shaper the spec's shared memory, cluster and cooperation, where it has none of its own.
 */
kl_status kli_call_fill_shaper(const kli_call *call, kli_shaper *shaper);

/* launch.c */

/* Begins a read section, which a successful begin pairs with an end. A NULL site is the policy's.
 */
kl_status kli_call_begin(kli_call *call, kl_kernel *kernel, const kl_policy *policy,
                         const kli_site *site, const void *const *args);
kl_status kli_call_end(kli_call *call, kl_status status);

/* `typed` is NULL, or the same arguments, to check against the compiled function. */
typedef struct kli_typed_args {
    const kl_arg *items;
    size_t count;
} kli_typed_args;

kl_status kli_launch(kl_kernel *kernel, const kl_policy *policy, const void *const *args,
                     const kli_typed_args *typed);
kl_status kli_launch_on(kl_kernel *kernel, kl_stream stream, const void *const *args);

/* args.c */
kl_status kli_args_check_sizes(const kli_typed_args *typed, const kli_binary *binary);

/* Selects for a public call, and runs `use`, if any, while the result is valid. */
typedef kl_status (*kli_call_user)(kli_call *call, void *user);
kl_status kli_with_call(kl_kernel *kernel, const kl_policy *policy, kli_typed_args typed,
                        bool with_shape, kli_call_user use, void *user);

/* The same on a site that another thread found. */
kl_status kli_with_call_at(const kli_site *site, kl_kernel *kernel, const kl_policy *policy,
                           kli_typed_args typed, bool with_shape, kli_call_user use, void *user);

#endif
