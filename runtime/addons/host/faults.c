/* Says which thread of a block went wrong, and where. */
#include <stdio.h>

#include "addons/host/runner.h"

void kli_report_fault(kli_runner *r, unsigned thread, const kli_place *place, const char *detail) {
    const unsigned *index = r->block.index;
    const unsigned *size = r->block.size;
    kli_job_fail(r->job, KL_ERROR_DRIVER, "%s:%d: block (%u, %u, %u), thread (%u, %u, %u): %s%s",
                 place->file, place->line, index[0], index[1], index[2], thread % size[0],
                 thread / size[0] % size[1], thread / size[0] / size[1], place->name, detail);
}

static bool is_live(const kli_runner *r, unsigned thread) {
    return r->warps[thread / LANES].live >> thread % LANES & 1;
}

static bool is_awaited(const kli_wait *wait, unsigned waiter, unsigned thread) {
    if (wait->kind == KLI_WAIT_WARP)
        return thread / LANES == waiter / LANES && wait->key >> thread % LANES & 1;
    return wait->kind != KLI_WAIT_TILE || thread / wait->key == waiter / wait->key;
}

void kli_report_deadlock(kli_runner *r, unsigned waiter) {
    const kli_wait *wait = r->waits[waiter];
    const unsigned *size = r->block.size;
    char detail[512] = " can never be met";
    for (unsigned i = 0; i < r->threads; i++) {
        const kli_wait *other = r->waits[i];
        if (!is_live(r, i) || !is_awaited(wait, waiter, i) || is_same_call(wait, other) ||
            (wait->kind == KLI_WAIT_BLOCK && other->kind == KLI_WAIT_BLOCK))
            continue;
        char mask[32] = "";
        if (other->kind == KLI_WAIT_WARP)
            snprintf(mask, sizeof mask, " with mask 0x%08x", other->key);
        snprintf(detail, sizeof detail,
                 " can never be met, as thread (%u, %u, %u) waits in %s%s at %s:%d", i % size[0],
                 i / size[0] % size[1], i / size[0] / size[1], other->place.name, mask,
                 other->place.file, other->place.line);
        break;
    }
    kli_report_fault(r, waiter, &wait->place, detail);
}
