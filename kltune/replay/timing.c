#include "replay/replay.h"

/* Queued behind a kernel that waits for the host, the events and launches run without a gap. */
static kl_status hold_stream(replay *r) {
    if (!r->hold) {
        KLI_TRY(tools_create("hold", &r->hold));
        KLI_TRY(kli_instruments_of(r->backend)
                    ->allocate_pinned((void **)&r->released, sizeof *r->released));
        *r->released = 0;
    }
    kl_policy policy = r->tools.policy;
    policy.shape = &(kl_shape){.grid = {1, 1, 1}, .block = {1, 1, 1}};
    return kl_kernel_launch(r->hold, &policy, KL_ARGS(r->released, *r->released + 1));
}

/* By reading alone: lines that were written would cost the timed kernel their write-back. */
static kl_status flush_cache(replay *r) {
    size_t size = 2 * (size_t)r->device.attributes[KLI_L2_CACHE_SIZE];
    if (!r->flush)
        KLI_TRY(r->backend->allocate((void **)&r->flush, size));
    KLI_SCRATCH(arena);
    pieces all = {0};
    add_bytes(&arena, &all, (uint64_t[3]){0}, size, (piece){0});
    return tools_run(&r->tools, COMPARE, 0, (bases){r->flush, r->flush, NULL}, &all);
}

static kl_status queue_launches(replay *r, const kl_policy *policy, size_t copies) {
    KLI_TRY(kli_instruments_of(r->backend)->mark(&r->start, NULL));
    for (size_t copy = 0; copy < copies; copy++)
        KLI_TRY(kl_kernel_launch(r->capture->kernel, policy, r->args[copy],
                                 r->capture->arguments.count));
    return kli_instruments_of(r->backend)->mark(&r->end, NULL);
}

kl_status replay_time(replay *r, const kl_policy *policy, size_t copies, bool is_first,
                      double *milliseconds) {
    /* A binary's first launch may wait for the device, and the host's launches always do. */
    bool holds = !is_first && r->backend->queues_launches;
    KLI_TRY(replay_restore(r, copies));
    if (r->options->flush_l2)
        KLI_TRY(flush_cache(r));
    if (holds)
        KLI_TRY(hold_stream(r));
    kl_status status = queue_launches(r, policy, copies);
    if (holds)
        ++*r->released;
    KLI_TRY(status);
    KLI_TRY(kli_instruments_of(r->backend)->elapsed(r->start, r->end, milliseconds));
    *milliseconds /= (double)copies;
    return KL_OK;
}
