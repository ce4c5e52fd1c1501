#include "replay/tools.h"

#include <math.h>

#include "addons/instruments/instruments.h"
#include "search/common.h"
#include "template.h"

enum {
    THREADS = 256,
    ITEMS = 32, /* for each thread */
    EXPONENTS = 2048,
    EXPONENT_BIAS = 1023,
    SENTINEL_EXPONENT = 99 /* 1e30 and FLT_MAX stand for "none", not for results */
};

kl_status tools_create(const char *name, kl_kernel **kernel) {
    kl_spec spec = {.name = name,
                    .sources = KL_LIST(kl_source, {"replay.cu", fill_template("replay.cu", NULL)}),
                    .defines = KL_LIST(kl_definition, {"ITEMS", FORMAT("%d", ITEMS)})};
    return kl_kernel_create(&spec, kernel);
}

kl_status tools_allocate(const tools *t, size_t size, bool may_spill, char **memory) {
    kl_status status = t->backend->allocate((void **)memory, size);
    if (status == KL_ERROR_MEMORY && may_spill)
        status = kli_instruments_of(t->backend)->allocate_pinned((void **)memory, size);
    return status;
}

piece *add_bytes(kli_arena *arena, pieces *all, const uint64_t at[3], size_t size, piece about) {
    int width = (at[0] | size) % sizeof(uint64_t) ? 1 : sizeof(uint64_t);
    about.span =
        (span){{at[0], at[1], at[2]}, size / (size_t)width, 1, (size_t)width, .width = width};
    PUSH_IN(arena, *all, about);
    return &LAST(*all);
}

void add_columns(kli_arena *arena, pieces *all, const uint64_t at[3], size_t size,
                 const layout *element, piece about) {
    static const number_format formats[KL_TYPE_HANDLE + 1] = {[KL_TYPE_HALF] = AS_HALF,
                                                              [KL_TYPE_BFLOAT16] = AS_BFLOAT16,
                                                              [KL_TYPE_FLOAT] = AS_FLOAT,
                                                              [KL_TYPE_DOUBLE] = AS_DOUBLE};
    size_t rest = size % element->size;
    EACH (c, element->columns) {
        about.column = c;
        about.span = (span){{at[0] + c->offset, at[1] + c->offset, at[2] + c->offset},
                            size / element->size * c->count,
                            c->count,
                            element->size,
                            .width = (int)column_width(c),
                            .format = (int)formats[c->type]};
        PUSH_IN(arena, *all, about);
    }
    about.column = NULL;
    about.start += size -= rest;
    if (rest)
        add_bytes(arena, all, (uint64_t[]){at[0] + size, at[1] + size, at[2] + size}, rest, about);
}

/* The lower quartile, rounded up to a power of two, whatever a few huge or unused elements hold. */
static double typical_size(const uint32_t *exponents) {
    uint64_t total = 0;
    uint64_t below = 0;
    for (int exponent = 1; exponent < EXPONENT_BIAS + SENTINEL_EXPONENT; exponent++)
        total += exponents[exponent];
    for (int exponent = 1; total; exponent++)
        if (4 * (below += exponents[exponent]) >= total)
            return ldexp(2, exponent - EXPONENT_BIAS);
    return 0;
}

static kl_status make_room(tools *t, size_t size) {
    if (!t->kernel)
        KLI_TRY(tools_create("work", &t->kernel));
    if (size <= t->capacity)
        return KL_OK;
    if (t->memory)
        KLI_TRY(t->backend->release(t->memory));
    t->capacity = 2 * size;
    return tools_allocate(t, t->capacity, false, &t->memory);
}

/* One block of memory goes to the device: the spans, and room for what is found. */
kl_status tools_run(tools *t, action what, int nudge, bases where, pieces *all) {
    KLI_SCRATCH(arena);
    size_t found_at = (all->count + 1) * sizeof(span);
    size_t exponents_at = found_at + all->count * sizeof(findings);
    size_t size = exponents_at + (what == SURVEY ? all->count * EXPONENTS * sizeof(uint32_t) : 0);
    char *bytes = NEW_IN(&arena, char, size);
    span *spans = (span *)bytes;
    int64_t blocks = 0;
    EACH (p, *all) {
        *spans = p->span;
        spans++->first_block = (uint64_t)blocks;
        blocks += kli_div_ceil((int64_t)p->span.numbers, (int64_t)THREADS * ITEMS);
    }
    spans->first_block = (uint64_t)blocks;
    KLI_TRY(make_room(t, size));
    kl_policy policy = t->policy;
    policy.shape = &(kl_shape){.grid = {blocks, 1, 1}, .block = {THREADS, 1, 1}};
    KLI_TRY(t->backend->copy(t->memory, bytes, size, NULL));
    if (blocks)
        KLI_TRY(
            kl_kernel_launch(t->kernel, &policy,
                             KL_ARGS((int)what, nudge, t->memory, where.got, where.wanted,
                                     where.other, t->memory + found_at, t->memory + exponents_at)));
    if (what == FILL || what == FORGIVE)
        return KL_OK;
    KLI_TRY(t->backend->copy(bytes + found_at, t->memory + found_at, size - found_at, NULL));
    KLI_TRY(t->backend->wait(NULL));
    for (size_t i = 0; i < all->count; i++) {
        piece *p = &all->items[i];
        p->found = ((const findings *)(bytes + found_at))[i];
        p->found.first = ~p->found.first;
        if (what == SURVEY)
            p->typical = typical_size((const uint32_t *)(bytes + exponents_at) + i * EXPONENTS);
    }
    return KL_OK;
}
