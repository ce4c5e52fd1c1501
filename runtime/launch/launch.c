#include "launch/launch.h"

#include "base/settings.h"
#include "launch/addons.h"
#include "launch/binary.h"
#include "launch/call_shape.h"
#include "launch/select.h"
#include "launch/symbols.h"

enum {
    KEY_WORDS = 8,
    PLAN_BITS = 4,
    PERMANENT_VALUES = 8
};

typedef struct key {
    uint64_t words[KEY_WORDS]; /* the context, the policy, then the arguments */
    size_t count;
    uint64_t mix;
    uint64_t generation; /* from before the fields were read, which may have grown since */
    const kli_fields *fields;
} key;

typedef struct plan {
    uint64_t generation; /* 0 in an empty one */
    uint64_t words[KEY_WORDS];
    kli_fields fields;
    const kli_backend *backend;
    kl_function function; /* NULL where there is nothing to launch */
    bool is_plain;        /* no cluster, and not cooperative */
    bool may_be_freed;    /* so the binary is used only inside a read section */
    kl_shape shape;
    kli_binary *binary;
    kli_state *state;
    kli_wrapping wrapping;
} plan;

struct kli_memo {
    const plan *previous, *repeated; /* the last that was found again; and twice in a row */
    plan plans[1 << PLAN_BITS];
};

KLI_APART static uint64_t hash_policy(const kl_policy *policy) {
    kli_hash hash = {0};
    kli_hash_policy_code(policy, &hash);
    if (policy->config)
        kli_hash_add_string(&hash, policy->config);
    if (policy->shape)
        kli_hash_add(&hash, policy->shape, offsetof(kl_shape, cooperative) + sizeof(bool));
    if (kli_dim3_given(policy->block_size))
        kli_hash_add(&hash, &policy->block_size, sizeof policy->block_size);
    return hash.low;
}

static inline uint64_t policy_word(const kl_policy *policy) {
    bool selects = (uintptr_t)policy->config | (uintptr_t)policy->shape |
                   kli_dim3_given(policy->block_size) | kli_policy_changes_code(policy);
    return (selects ? hash_policy(policy) : 0) + 4 * policy->max_binaries + policy->location;
}

KLI_APART static uint64_t hash_bytes(const char *bytes, size_t size) {
    kli_hash hash = {0};
    kli_hash_add(&hash, bytes, size);
    return hash.low;
}

static inline uint64_t field_word(const kli_field *field, const void *const *args) {
    const char *bytes = (const char *)args[field->parameter] + field->offset;
    uint64_t word;
    uint32_t half;
    if (field->size == sizeof half) {
        memcpy(&half, bytes, sizeof half);
        return half;
    }
    if (field->size == 1)
        return (unsigned char)*bytes;
    if (field->size == sizeof word) {
        memcpy(&word, bytes, sizeof word);
        return field->type == KL_TYPE_POINTER ? kli_alignment(word) : word;
    }
    return hash_bytes(bytes, field->size);
}

static inline uint64_t mixed(uint64_t mix, uint64_t word) {
    __extension__ unsigned __int128 product =
        (unsigned __int128)(mix ^ word ^ 0x2d358dccaa6c78a5) * 0x9e3779b97f4a7c15;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline void make_key(const kl_kernel *kernel, uint64_t context, uint64_t policy,
                            const void *const *args, key *k) {
    k->words[0] = context;
    k->words[1] = policy;
    k->count = 2;
    k->mix = mixed(context, policy);
    k->generation = kli_generation;
    k->fields = kernel->fields;
    const kli_field *field = k->fields->items;
    for (size_t left = k->fields->count; left; left--, field++) {
        uint64_t word = field_word(field, args);
        k->mix = mixed(k->mix, word);
        if (k->count < KEY_WORDS)
            k->words[k->count++] = word;
        else
            k->words[KEY_WORDS - 1] = k->mix;
    }
}

static inline bool matches(const plan *p, const key *k) {
    uint64_t difference = 0;
    for (size_t i = 0; i < k->count; i++)
        difference |= p->words[i] ^ k->words[i];
    return difference == 0;
}

KLI_COLD static struct kli_memo *add_memo(kli_thread *thread, size_t slot) {
    while (thread->memos.count <= slot)
        if (!KLI_PUSH(&thread->arena, thread->memos, NULL))
            return NULL;
    return thread->memos.items[slot] = KLI_NEW(&thread->arena, struct kli_memo, 1);
}

static inline struct kli_memo *memo_of(const kli_thread *thread, const kl_kernel *kernel) {
    return kernel->slot < thread->memos.count ? thread->memos.items[kernel->slot] : NULL;
}

static inline kl_status follow(const kli_request *r, const plan *p) {
    if (!p->function)
        return KL_OK;
    if (r->typed)
        KLI_TRY(kli_check_arg_sizes(r->typed, p->binary));
    if (p->may_be_freed) {
        kli_binary_touch(p->state, p->binary);
        if (r->ref.backend->graph_capture(r->stream))
            kli_binary_keep(p->binary);
    }
    kli_launch_extras extras = {r->policy->priority, r->policy->programmatic_launch};
    bool is_plain = p->is_plain && !extras.priority && !extras.programmatic;
    if (p->wrapping.code)
        return p->wrapping.launch(r, &p->wrapping, p->binary, &p->shape, is_plain ? NULL : &extras);
    return r->ref.backend->launch(&r->ref, p->function, &p->shape, is_plain ? NULL : &extras,
                                  r->stream, r->args + r->kernel->model.first_argument);
}

/* A binary that may be freed costs each launch the question whether a graph takes it. Without a
 * limit in the policy, that is spared by keeping a kernel's configurations, and its first few baked
 * values, for good. A kernel that can be destroyed always pays. */
static bool may_stay_for_good(const kli_call *call) {
    const kl_kernel *kernel = call->kernel;
    if (call->policy->max_binaries || kernel->origin == KLI_CREATED)
        return false;
    return !(kernel->model.baked.count || call->is_fleeting) ||
           (call->state->permanent_count < PERMANENT_VALUES &&
            call->state->permanent_count++ < PERMANENT_VALUES);
}

static kl_status make_plan(kli_call *call, kl_stream stream, plan *p) {
    if (call->kernel->model.spec.indices)
        KLI_TRY(kli_check_given_sizes(call));
    KLI_TRY(kli_select(call, true));
    p->backend = call->ref.backend;
    p->function = NULL;
    p->may_be_freed = false;
    if (!call->binary || !call->shape.grid.x || !call->shape.grid.y || !call->shape.grid.z)
        return KL_OK;
    if (call->binary->symbols.count)
        KLI_TRY(kli_symbols_before_launch(call, stream));
    if (!call->binary->flags && may_stay_for_good(call))
        kli_binary_keep(call->binary);
    p->may_be_freed = call->binary->flags != KLI_STAYS_LOADED;
    p->function = call->binary->function->handle;
    p->shape = call->shape;
    p->is_plain = !call->shape.cooperative && !call->shape.cluster.x;
    p->binary = call->binary;
    p->state = call->state;
    p->wrapping = call->wrapping;
    return KL_OK;
}

static kl_status run_watched(const kli_watched *launch) {
    const kli_call *call = launch->call;
    kli_request r = {call->kernel,   call->policy,  launch->stream,
                     call->env.args, launch->typed, call->ref};
    return follow(&r, launch->plan);
}

KLI_COLD static kl_status follow_watched(const kli_request *r, const kli_call *call,
                                         const kli_addon *watcher, plan *p) {
    if (r->typed)
        KLI_TRY(kli_check_arg_sizes(r->typed, p->binary));
    bool is_settled;
    kli_watched launch = {call, r->stream, r->typed, run_watched, p};
    kl_status status = watcher->watch(&launch, &is_settled);
    if (!is_settled)
        p->generation = 0;
    return status;
}

__attribute__((noinline, flatten)) static kl_status plan_and_follow(const kli_request *r,
                                                                    const key *k, plan *p) {
    kli_call call;
    call.kernel = r->kernel;
    call.policy = r->policy;
    call.ref = r->ref;

    p->generation = 0;
    KLI_TRY(kli_call_begin(&call, r->args));
    call.is_launch = true;
    if (kli_awaits_idle)
        KLI_TRY(KLI_ADDON(use_idle_moment, NULL)->use_idle_moment(&call, r->stream));
    const kli_addon *watcher;
    KLI_TRY(kli_find_watcher(r->kernel, &watcher));
    KLI_TRY(make_plan(&call, r->stream, p));
    memcpy(p->words, k->words, sizeof p->words);
    p->fields = *k->fields;
    p->generation = call.is_fleeting || call.is_provisional ? 0 : k->generation;
    return watcher && p->function ? follow_watched(r, &call, watcher, p) : follow(r, p);
}

/* The section begins first: whoever frees a binary raises the generation before looking at it. */
static inline bool hold(kli_thread *thread, const plan *p) {
    if (p->may_be_freed)
        kli_read_begin(thread);
    if (KLI_LIKELY(p->generation == kli_generation))
        return true;
    kli_read_end(thread);
    return false;
}

static inline kl_status end_launch(const kli_request *r, kli_thread *thread, kl_status status) {
    kli_read_end(thread);
    return kli_kernel_error(r->kernel, status);
}

static inline kl_status recall(const kli_request *r, uint64_t policy) {
    kli_thread *thread = kli_thread_get();
    KLI_NEED(thread);
    struct kli_memo *memo = memo_of(thread, r->kernel);
    if (!KLI_LIKELY(memo))
        KLI_NEED(memo = add_memo(thread, r->kernel->slot));

    key k;
    make_key(r->kernel, r->ref.id, policy, r->args, &k);
    plan *p = &memo->plans[k.mix >> (64 - PLAN_BITS)];
    if (!matches(p, &k) || !hold(thread, p)) {
        memo->repeated = NULL;
        return end_launch(r, thread, plan_and_follow(r, &k, p));
    }
    memo->repeated = p == memo->previous && p->fields.count <= KEY_WORDS - 2 ? p : NULL;
    memo->previous = p;
    return end_launch(r, thread, follow(r, p));
}

__attribute__((flatten)) kl_status kli_launch_in(const kli_request *r) {
    return recall(r, policy_word(r->policy));
}

__attribute__((noinline, flatten)) static kl_status
look_up(kl_kernel *kernel, const kl_policy *policy, kl_stream stream, const void *const *args,
        const kli_typed_args *typed) {
    kli_request r = {kernel, policy ? policy : &kli_default_policy, stream, args, typed, {0}};
    KLI_TRY(kli_kernel_error(kernel, kli_find_context(policy, stream, &r.ref)));
    return recall(&r, policy ? policy_word(policy) : 0);
}

/* The commonest launch of all repeats the one before, and needs no key. */
static inline kl_status launch(kl_kernel *kernel, const kl_policy *policy, kl_stream stream,
                               const void *const *args, const kli_typed_args *typed) {
    kli_thread *thread = kli_this_thread;
    const struct kli_memo *memo = thread ? memo_of(thread, kernel) : NULL;
    const plan *p = memo ? memo->repeated : NULL;
    if (!p || p->generation != kli_generation)
        return look_up(kernel, policy, stream, args, typed);
    uint64_t difference = p->words[1] ^ (policy ? policy_word(policy) : 0);
    for (size_t i = 0; i < p->fields.count; i++)
        difference |= p->words[2 + i] ^ field_word(&p->fields.items[i], args);
    kli_request r = {kernel, policy ? policy : &kli_default_policy, stream, args, typed, {0}};
    if (difference ||
        p->backend->find_context(stream, kli_policy_device(policy), &r.ref) != KL_OK ||
        r.ref.id != p->words[0] || !hold(thread, p))
        return look_up(kernel, policy, stream, args, typed);
    return end_launch(&r, thread, follow(&r, p));
}

/* Two copies, so that the one without a policy asks nothing about it. */
__attribute__((flatten)) kl_status kli_launch(kl_kernel *kernel, const kl_policy *policy,
                                              kl_stream stream, const void *const *args,
                                              const kli_typed_args *typed) {
    return policy || typed ? launch(kernel, policy, policy ? policy->stream : stream, args, typed)
                           : launch(kernel, NULL, stream, args, NULL);
}
