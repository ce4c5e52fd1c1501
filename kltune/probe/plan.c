#include "probe/plan.h"

#include <math.h>
#include <sys/param.h>

#include "search/common.h"

enum {
    WIDEST_GUARD = 1 << 20,
    TYPICAL_INTEGER = 60
};

typedef struct planner {
    kli_arena *arena;
    const probe_bench *bench;
    const subject *subject;
    const probe_job *job;
    plan *plan;
    size_t *sizes, *compared_sizes; /* of each buffer: the larger and the smaller of the two */
    bool is_as_captured;
    uint64_t chance;
} planner;

static kl_status find_sizes(planner *p) {
    const subject *s = p->subject;
    p->is_as_captured = memcmp(p->job->values, s->captured, s->knobs.count * sizeof(double)) == 0;
    for (size_t i = 0; i < s->buffers.count; i++) {
        const buffer *b = &s->buffers.items[i];
        size_t each[2];
        for (size_t side = 0; side < 2; side++)
            each[side] = buffer_size(s, b, &p->plan->launch, &p->bench->replay->device,
                                     p->job->configs[side && p->job->has_candidate]);
        p->compared_sizes[i] = MIN(each[0], each[1]);
        if ((p->sizes[i] = MAX(each[0], each[1])) == SIZE_MAX)
            return KLI_FAIL(KL_ERROR_SPEC, "'%s' has no length", b->name);
    }
    return KL_OK;
}

/* Buffers that overlapped do so again in the captured launch. In others, sizes differ, so only
 * those that were the very same are. */
static bool shares_memory(const planner *p, const buffer *a, const buffer *b) {
    if (!a->captured || !b->captured || a->captured->region != b->captured->region)
        return a == b;
    return a == b || p->is_as_captured || stay_together(p->subject, p->job->values, a, b);
}

static size_t offset_in_group(const planner *p, const buffer *b) {
    return p->is_as_captured && b->captured ? b->captured->offset : 0;
}

/* An odd multiple of the alignment, within 256. */
static size_t misalignment_of(planner *p, const buffer *b) {
    if (p->is_as_captured && b->captured)
        return p->subject->capture->regions.items[b->captured->region].misalignment % 256;
    size_t alignment = b->knob == NO_INDEX ? 0 : (size_t)p->job->values[b->knob];
    return alignment * (2 * chance_below(&p->chance, 128) + 1) % 256;
}

static void add_guard(planner *p, size_t end, const buffer *b, piece_role role) {
    uint64_t at = p->plan->size;
    /* In two parts, so that all but a few bytes are whole words. */
    size_t odd = MIN(-at % sizeof(uint64_t), end - at);
    size_t words = (end - at - odd) / sizeof(uint64_t) * sizeof(uint64_t);
    const size_t sizes[] = {odd, words, end - at - odd - words};
    for (size_t i = 0; i < KLI_COUNT(sizes); at += sizes[i++])
        if (sizes[i])
            add_bytes(p->arena, &p->plan->guards, (uint64_t[]){at, at, at}, sizes[i],
                      (piece){.name = b->name, .role = role});
    p->plan->size = end;
}

static size_t aligned(size_t size) {
    return size + -size % 256;
}

static void place_group(planner *p, const buffer *first) {
    const subject *s = p->subject;
    size_t size = 0;
    EACH (b, s->buffers)
        if (shares_memory(p, first, b))
            size = MAX(size, offset_in_group(p, b) + p->sizes[b - s->buffers.items]);
    size_t guard = MIN(MAX(size, GUARD), WIDEST_GUARD);
    add_guard(p, aligned(p->plan->size + guard) + misalignment_of(p, first), first, BEFORE_START);
    EACH (b, s->buffers)
        if (shares_memory(p, first, b))
            p->plan->starts[b - s->buffers.items] = p->plan->size + offset_in_group(p, b);
    p->plan->size += size;
    add_guard(p, aligned(p->plan->size + guard), first, PAST_END);
}

typedef struct bound {
    double captured, now;
} bound;

static void consider_bound(bound *best, double least, double captured, double now) {
    if (captured >= fmax(least, 2) &&
        (captured < best->captured || (captured == best->captured && now < best->now)))
        *best = (bound){captured, now};
}

/* Indices most likely count up to the smallest length or integer that they all were below. */
static bound bound_of(const planner *p, const sample *seen) {
    const subject *s = p->subject;
    bound best = {INFINITY, 0};
    double least = (double)seen->most + !(seen->is_sorted && !seen->is_unique);
    for (size_t i = 0; i < s->knobs.count; i++)
        if (s->knobs.items[i].kind == WHOLE)
            consider_bound(&best, seen->is_sorted ? (double)seen->most : least, s->captured[i],
                           p->job->values[i]);
    EACH (b, s->buffers)
        if (b->captured)
            consider_bound(&best, least, floor((double)b->captured->size / (double)b->element.size),
                           floor((double)p->sizes[b - s->buffers.items] / (double)b->element.size));
    return best;
}

static uint64_t step_without_common_factor(planner *p, uint64_t size) {
    for (uint64_t step = 1 + chance_below(&p->chance, 1 << 20);; step++) {
        uint64_t a = step;
        for (uint64_t b = size, rest; b; a = b, b = rest)
            rest = a % b;
        if (a == 1)
            return step;
    }
}

#define NEARLY_ALL 0.9

/* Keeps what kernels rely on: that they are in range, and sorted or all different if they were. */
static kl_status fill_with_indices(planner *p, const sample *seen, span *out) {
    bound limit = bound_of(p, seen);
    if (isinf(limit.captured) || seen->least < -1 || (p->is_as_captured && p->job->seed % 2))
        return KL_OK;
    if (limit.now < 1 || (seen->is_unique && limit.now + seen->is_sorted < (double)out->numbers))
        return KLI_FAIL(KL_ERROR_SPEC, "there are too few places for the indices");
    out->bound = (uint64_t)limit.now;
    if (seen->is_sorted) {
        out->filling = WITH_SORTED;
        out->bound -= (double)seen->most < limit.captured;
        out->scale = (double)out->bound / fmax((double)out->numbers - 1, 1);
    } else {
        /* Those that stayed well below it may index a table of the code's own, which has no guard.
         */
        if (!seen->is_unique && seen->most > 0 &&
            (double)seen->most + 1 < NEARLY_ALL * limit.captured)
            out->bound = MIN(out->bound, (uint64_t)seen->most + 1);
        out->filling = seen->is_unique ? WITH_UNIQUE : WITH_INDICES;
        out->step = seen->is_unique ? step_without_common_factor(p, out->bound)
                                    : (uint64_t)MIN(seen->least, 0);
    }
    return KL_OK;
}

static uint64_t longest_buffer(const planner *p) {
    size_t count = 0;
    for (size_t i = 0; i < p->subject->buffers.count; i++)
        count = MAX(count, p->sizes[i] / p->subject->buffers.items[i].element.size);
    return count;
}

/* `out` is set to copy the captured numbers. */
static kl_status choose_filling(planner *p, const buffer *b, const column *c, span *out) {
    handling own = p->job->handlings[b - p->subject->buffers.items];
    data_style style = p->job->style;
    if (style == NAN_BEFOREHAND ? !own.is_output || !is_floating(c->type)
                                : own.is_output && (style == ZEROS || style == AS_CAPTURED))
        style = SIGNED;
    out->style = (int)style;
    treatment how = out->style == AS_CAPTURED ? NOT_AT_ALL : own.treatment;
    const sample *seen = &b->samples[c - b->element.columns.items];
    if (b->is_scratch)
        out->filling = WITH_SOURCE_ONCE;
    if (b->is_scratch || how == NOT_AT_ALL || (b->parameter == NO_INDEX && !is_floating(c->type)))
        return KL_OK;
    out->scale = seen->typical > 0 ? seen->typical : is_floating(c->type) ? 1 : TYPICAL_INTEGER;
    if (is_floating(c->type)) {
        out->filling = WITH_VALUES;
    } else if (c->type == KL_TYPE_BOOL || (!b->has_changed && !seen->least && seen->most == 1)) {
        out->filling = WITH_INDICES;
        out->bound = 2;
    } else if (c->type == KL_TYPE_BYTES) {
        out->filling = how == CAREFULLY ? out->filling : WITH_BYTES;
    } else if (how == ON_TRIAL) {
        out->filling = WITH_ANY_SIZE;
        out->bound = longest_buffer(p) / 4 * 5 + GUARD / 4;
    } else if (how == FREELY) {
        out->filling = c->type <= KL_TYPE_INT64 ? WITH_VALUES : WITH_UNSIGNED;
    } else if (!b->has_changed) {
        return fill_with_indices(p, seen, out);
    }
    if (b->is_sorted && (out->filling == WITH_VALUES || out->filling == WITH_UNSIGNED)) {
        out->style = out->filling == WITH_UNSIGNED ? POSITIVE : out->style;
        out->filling = WITH_ASCENDING;
    }
    return KL_OK;
}

/* Of buffers that overlap, each has the bytes up to where the next begins. */
static size_t own_size(const planner *p, size_t index) {
    const size_t *starts = p->plan->starts;
    size_t size = p->sizes[index];
    for (size_t i = 0; i < p->subject->buffers.count; i++) {
        bool is_ahead =
            p->sizes[i] > p->sizes[index] || (p->sizes[i] == p->sizes[index] && i < index);
        if (starts[i] == starts[index] && is_ahead)
            return 0;
        if (starts[i] > starts[index] && p->sizes[i] &&
            starts[i] + p->sizes[i] >= starts[index] + size)
            size = MIN(size, starts[i] - starts[index]);
        if (starts[i] < starts[index] && starts[i] + p->sizes[i] > starts[index] + p->sizes[index])
            return 0;
    }
    return size;
}

static kl_status add_contents(planner *p, size_t index) {
    const buffer *b = &p->subject->buffers.items[index];
    const uint64_t at[] = {p->plan->starts[index], p->plan->starts[index], p->plan->starts[index]};
    size_t size = own_size(p, index);
    size_t first = p->plan->contents.count;
    add_columns(p->arena, &p->plan->contents, at, size, &b->element, (piece){.name = b->name});
    if (!b->is_scratch)
        add_columns(p->arena, &p->plan->compared, at, MIN(size, p->compared_sizes[index]),
                    &b->element, (piece){.name = b->name, .buffer = index});
    for (piece *part = p->plan->contents.items + first;
         part < p->plan->contents.items + p->plan->contents.count && part->column; part++) {
        span *out = &part->span;
        out->filling = WITH_SOURCE;
        out->seed = chance_next(&p->chance);
        if (b->captured) {
            const device_region *home = &p->bench->replay->regions[b->captured->region];
            out->source =
                (uintptr_t)home->input + home->data + b->captured->offset + part->column->offset;
            out->bound = b->captured->size / b->element.size * part->column->count;
        }
        KLI_TRY(choose_filling(p, b, part->column, out));
    }
    return KL_OK;
}

kl_status make_plan(kli_arena *arena, const probe_bench *bench, const probe_job *job, plan *out) {
    const subject *s = bench->subject;
    *out = (plan){.starts = NEW_IN(arena, size_t, s->buffers.count)};
    planner p = {arena,
                 bench,
                 s,
                 job,
                 out,
                 NEW_IN(arena, size_t, s->buffers.count),
                 NEW_IN(arena, size_t, s->buffers.count),
                 .chance = job->seed};
    if (!derive_launch(arena, s, &bench->replay->device, job->values, &out->launch))
        return KLI_FAIL(KL_ERROR_SPEC, "there is nothing to launch");
    KLI_TRY(find_sizes(&p));
    for (size_t i = 0; i < s->buffers.count; i++)
        if (!out->starts[i])
            place_group(&p, &s->buffers.items[i]);
    for (size_t i = 0; i < s->buffers.count; i++)
        KLI_TRY(add_contents(&p, i));
    EACH (k, s->knobs)
        if (k->kind == IN_PLACE && job->values[k - s->knobs.items] > 0 &&
            p.sizes[k->input] != p.sizes[k->output])
            return KLI_FAIL(KL_ERROR_SPEC, "the input and the output differ in length");
    out->sizes = p.sizes;
    EACH (guard, out->guards)
        PUSH_IN(arena, out->compared, *guard);
    return KL_OK;
}
