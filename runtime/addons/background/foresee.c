#include "addons/background/foresee.h"

#include "addons/background/jobs.h"
#include "addons/common/threads.h"
#include "launch/addons.h"
#include "launch/choices.h"
#include "launch/compile.h"
#include "launch/stubs.h"
#include "spec/config.h"

/* A program may link thousands of kernels, and use ten. */
enum {
    MOST_KERNELS = 64, /* for each that is compiled */
    MOST_CONFIGS = 4,  /* of a kernel */
    MOST_ORDERS = 256  /* of the process */
};

typedef struct outlook {
    const kli_call *cause;
    size_t kernel_count;
} outlook;

static atomic_size_t order_count;

static void order(kli_call *call, const kli_value *config) {
    KLI_SCRATCH(arena);
    call->variant = &(kli_variant){.config = config, .text = "ahead of its launch"};
    call->env.config = config;
    if (kli_compile(&arena, call, &(kli_image){0}) == KLI_NOT_READY)
        order_count++;
    call->variant = NULL;
}

static bool is_among(const kli_value *config, const kli_value *const *others, size_t count,
                     size_t width) {
    for (size_t i = 0; i < count; i++) {
        size_t equal = 0;
        while (equal < width && kli_value_equal(config[equal], others[i][equal]))
            equal++;
        if (equal == width)
            return true;
    }
    return false;
}

/* Apart from what the kernel's first launch will read, as the files or the working folder may
 * change until then. Being strict keeps it from warning. */
static kl_status rank_wisdom(kli_arena *arena, const kli_call *call, kli_ranking *ranking) {
    const kl_kernel *kernel = call->kernel;
    kli_wisdom *wisdom = KLI_NEW(arena, kli_wisdom, 1);
    kli_device *device = KLI_NEW(arena, kli_device, 1);
    KLI_NEED(wisdom && device);
    *wisdom = (kli_wisdom){arena,
                           &kernel->model,
                           kernel->model.spec.tuning_key,
                           kernel->source_hash,
                           kernel->fingerprint,
                           .strict = true};
    *device = *call->env.device;
    return kli_rank_wisdom(kernel, wisdom, device, ranking);
}

/* The size of its launch is not known yet, so any of its records may be the one. */
static void order_kernel(kli_call *call) {
    const kli_model *model = &call->kernel->model;
    KLI_SCRATCH(arena);
    kli_ranking ranking;
    if (rank_wisdom(&arena, call, &ranking) != KL_OK)
        return;
    const kli_value *configs[MOST_CONFIGS];
    size_t count = 0;
    for (size_t i = 0; i < ranking.count && count < MOST_CONFIGS; i++) {
        const kli_value *config = ranking.candidates[i].record->config;
        if (!is_among(config, configs, count, model->tunables.count) &&
            kli_ranking_can_select(&ranking, model, i))
            order(call, configs[count++] = config);
    }
    kli_value defaults[KLI_MAX_TUNABLES];
    kli_config_default(model, defaults);
    if (!count)
        order(call, defaults);
}

static bool consider(kl_kernel *kernel, void *user) {
    outlook *o = user;
    if (kernel->states || kernel->was_foreseen || kernel->model.baked.count || kernel->model.key)
        return true;
    kernel->was_foreseen = true;
    kli_call call = {.kernel = kernel,
                     .policy = &kli_default_policy,
                     .ref = o->cause->ref,
                     .on_miss = KLI_ORDER};
    call.env = (kli_env){.device = o->cause->env.device, .problem = call.problem};
    order_kernel(&call);
    return ++o->kernel_count < MOST_KERNELS && order_count < MOST_ORDERS;
}

void kli_foresee(const kli_call *call) {
    if (order_count < MOST_ORDERS && kli_core_count() > 1 && kli_jobs_may_run())
        kli_visit_stubs(call->kernel, consider, &(outlook){call, 0});
}
