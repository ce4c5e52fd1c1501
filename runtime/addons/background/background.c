/* Decides which compiles a call waits for, and when a variant that it did not wait for is loaded.
 *
 * Loading waits for every kernel in the context, and stops all launches meanwhile. A program whose
 * kernels wait for each other would deadlock, so it happens only while the context is idle. */
#include "addons/background/foresee.h"
#include "addons/background/jobs.h"
#include "addons/background/order.h"
#include "addons/common/side_by_side.h"
#include "addons/instruments/instruments.h"
#include "base/settings.h"
#include "compile/image.h"
#include "launch/addons.h"
#include "launch/binary.h"

static bool is_awaited(const kli_job *job, const kli_call *call) {
    return job->state && job->ref.id == call->ref.id && job->stage == KLI_FINISHED &&
           job->status == KL_OK && !job->module;
}

static kl_status load(const kli_backend *backend, kli_job *job) {
    KLI_SCRATCH(arena);
    kli_image image;
    KLI_NEED(kli_image_decode(&arena, job->result.bytes, job->result.length, job->key, &image));
    KLI_TRY(backend->load(&image, &job->module, &job->function));
    /* The driver may put off loading a variable until it is asked for. */
    for (size_t i = 1; i < image.lowered_names.count; i++)
        backend->find_symbol(job->module, image.lowered_names.items[i], &(void *){NULL},
                             &(size_t){0});
    return KL_OK;
}

/* No launch would ever ask for a variant whose context has ended. */
static void drop_orphans(void) {
    for (kli_job **link = &kli_jobs, *job; (job = *link);) {
        if (job->state && job->stage == KLI_FINISHED &&
            !job->ref.backend->is_alive(job->ref.handle, job->ref.id)) {
            *link = job->next;
            kli_unlock(&(pthread_mutex_t *){kli_lock(&job->running)});
            kli_job_destroy(job);
        } else {
            link = &job->next;
        }
    }
}

/* A program may run ahead of the device at all launches but one, so every launch looks, for all. */
static kl_status use_idle_moment(kli_call *call, kl_stream stream) {
    KLI_HOLD(&kli_jobs_lock);
    bool is_any_here = false;
    kli_awaits_idle = false;
    drop_orphans();
    for (const kli_job *job = kli_jobs; job; job = job->next) {
        is_any_here |= is_awaited(job, call);
        kli_awaits_idle |= job->state && !job->module;
    }
    /* To ask the driver is safe only while no other thread calls it. */
    if (!is_any_here || (call->ref.backend->queues_launches && !kli_is_only_thread()))
        return KL_OK;
    KLI_ENTER(&call->ref);
    kli_activity activity =
        kli_instruments_of(call->ref.backend)->activity(&call->state->context->ref, stream);
    call->is_provisional = activity == KLI_BUSY;
    if (activity == KLI_IDLE)
        kli_generation++;
    for (kli_job *job = kli_jobs; job && activity == KLI_IDLE; job = job->next)
        if (is_awaited(job, call))
            job->status = load(call->ref.backend, job);
    return KL_OK;
}

/* kltune has compared its bits with those of the kernel as written, on this model of device. */
static bool has_same_bits(const kli_call *call) {
    return (call->match == KL_MATCH_EXACT || call->match == KL_MATCH_SIZE) &&
           !call->record->is_unverified;
}

static kli_on_miss for_variant(const kli_call *call) {
    KLI_HOLD(&kli_jobs_lock);
    const kli_job *job = kli_jobs;
    while (job &&
           (!kli_job_is_for(job, call) || !kli_hash_equal(job->binary_key, call->binary_key)))
        job = job->next;
    if (!job)
        return KLI_ORDER;
    if (job->stage != KLI_FINISHED)
        return kli_jobs_resume() ? KLI_GIVE_UP : KLI_COMPILE;
    return is_awaited(job, call) ? KLI_GIVE_UP : KLI_COMPILE;
}

static kl_status make_with(kli_call *call, kli_on_miss on_miss) {
    call->on_miss = on_miss;
    kl_status status = kli_binary_make(call);
    call->on_miss = KLI_COMPILE;
    return status;
}

static kl_status make_binary(kli_call *call) {
    if (!kli_setting(KLI_BACKGROUND).is_on || call->kernel->given_image)
        return kli_binary_make(call);
    /* A profile and a capture are of what wisdom selects. */
    const kli_addon *watcher;
    KLI_TRY(kli_find_watcher(call->kernel, &watcher));
    if (call->wrapping.code && call->is_launch && !watcher && has_same_bits(call)) {
        kli_on_miss on_miss = for_variant(call);
        return on_miss == KLI_GIVE_UP ? KLI_NOT_READY : make_with(call, on_miss);
    }
    if (call->kernel->origin != KLI_GENERATED || call->kernel->use_original ||
        kli_policy_changes_code(call->policy))
        return kli_binary_make(call);
    kl_status status = make_with(call, KLI_GIVE_UP);
    if (status != KLI_NOT_READY)
        return status;
    kli_foresee(call);
    return kli_binary_make(call);
}

static kl_status identify_nvrtc(const kli_device *device, kli_hash *identity) {
    return kli_gpu_backend.identify_compiler(device, identity);
}

static kl_status compile(kli_arena *arena, const kli_program *program, const kli_device *device,
                         kli_image *image, const char **log) {
    const kli_toolkit *toolkit;
    KLI_TRY(kli_gpu_toolkit(device, &toolkit));
    return kli_compile_side_by_side(arena, toolkit, program, toolkit->architecture, image, log);
}

static const kli_backend side_by_side = {.identify_compiler = identify_nvrtc, .compile = compile};

const kli_addon kli_background_addon = {.side_by_side = &side_by_side,
                                        .make_binary = make_binary,
                                        .order = kli_order,
                                        .collect = kli_collect,
                                        .use_idle_moment = use_idle_moment};
