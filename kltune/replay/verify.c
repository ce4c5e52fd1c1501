/* Compares a replay with the captured result. */
#include "replay/compare.h"
#include "replay/replay.h"

/* A buffer without a length reaches over those that follow it in its allocation. */
static bool outranks(const replay *r, const argument *a, const argument *owner) {
    if (!owner || a->offset != owner->offset)
        return !owner || a->offset > owner->offset;
    return !is_scratch(r->capture, r->options, owner->name) &&
           (is_scratch(r->capture, r->options, a->name) ||
            (is_floating(a->element_type) && !is_floating(owner->element_type)));
}

/* The buffer that decides how the byte at `offset` is compared, and how far that holds. */
static const argument *owner_at(const replay *r, size_t region, size_t offset, size_t *end) {
    const argument *owner = NULL;
    *end = r->capture->regions.items[region].size;
    EACH (each, r->capture->buffers) {
        const argument *a = *each;
        if (a->region != region || a->offset + a->size <= offset)
            continue;
        size_t edge = a->offset > offset ? a->offset : a->offset + a->size;
        *end = edge < *end ? edge : *end;
        if (a->offset <= offset && outranks(r, a, owner))
            owner = a;
    }
    return owner;
}

#define IN_EACH_COPY(home, offset)                                                                 \
    ((const uint64_t[]){(uintptr_t)(home)->working + (offset),                                     \
                        (uintptr_t)(home)->reference + (offset),                                   \
                        (uintptr_t)(home)->input + (offset)})

static void cut_into_pieces(replay *r, size_t region) {
    const device_region *home = &r->regions[region];
    const char *first = NULL;
    const char *last = "its buffers";
    EACH (a, r->capture->buffers)
        if ((*a)->region == region)
            first = last = (*a)->name;
    for (size_t offset = 0, end; offset < r->capture->regions.items[region].size; offset = end) {
        const argument *owner = owner_at(r, region, offset, &end);
        last = owner ? owner->name : last;
        first = offset ? first : last;
        if (owner && is_scratch(r->capture, r->options, owner->name))
            continue;
        piece about = {.name = last,
                       .role = home->reference == home->input ? OF_INPUT : CONTENTS,
                       .start = owner ? offset - owner->offset : 0};
        const uint64_t *at = IN_EACH_COPY(home, home->data + offset);
        if (owner && about.role == CONTENTS && about.start % owner->element.size == 0)
            add_columns(&heap, &r->pieces, at, end - offset, &owner->element, about);
        else
            add_bytes(&heap, &r->pieces, at, end - offset, about);
    }
    size_t end = home->data + home->room;
    add_bytes(&heap, &r->pieces, IN_EACH_COPY(home, 0), home->data,
              (piece){.name = first ? first : last, .role = BEFORE_START});
    add_bytes(&heap, &r->pieces, IN_EACH_COPY(home, end), home->size - end,
              (piece){.name = last, .role = PAST_END});
}

static kl_status checksum_of(replay *r, uint64_t *sum) {
    KLI_SCRATCH(arena);
    pieces all = {0};
    for (size_t i = 0; i < 2 * r->capture->regions.count; i++) {
        const device_region *home = &r->regions[i / 2];
        uint64_t copy = (uintptr_t)(i % 2 ? home->reference : home->input);
        add_bytes(&arena, &all, (uint64_t[]){copy, copy, copy}, home->size, (piece){0});
    }
    KLI_TRY(tools_run(&r->tools, CHECKSUM, 0, (bases){0}, &all));
    *sum = 0;
    EACH (p, all)
        *sum = 31 * *sum + p->found.checksum;
    return KL_OK;
}

kl_status replay_prepare_checks(replay *r) {
    for (size_t i = 0; i < r->capture->regions.count; i++)
        cut_into_pieces(r, i);
    /* The working copy then stands for a kernel that does nothing. */
    r->needs_full_restore = true;
    KLI_TRY(replay_restore(r, 1));
    KLI_TRY(choose_tolerances(&r->tools, (bases){0}, &r->pieces,
                              overriding(r->options->tolerance, r->capture->tolerance), false));
    const char *change;
    KLI_TRY(compare_pieces(&r->tools, COMPARE, (bases){0}, &r->pieces, &change));
    r->can_tell = change != NULL;
    return checksum_of(r, &r->checksum);
}

bool replay_is_intact(replay *r) {
    uint64_t sum;
    return checksum_of(r, &sum) == KL_OK && sum == r->checksum;
}

kl_status replay_verify(replay *r, const char **flaw) {
    *flaw = NULL;
    if (r->options->no_verify)
        return KL_OK;
    KLI_TRY(replay_fetch_symbols(r));
    KLI_TRY(compare_pieces(&r->tools, COMPARE, (bases){0}, &r->pieces, flaw));
    r->needs_full_restore |= *flaw != NULL;
    return KL_OK;
}
