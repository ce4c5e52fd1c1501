/* Compares results where they are. Floating-point outputs have a tolerance; all else is exact. */
#include <math.h>
#include <stdio.h>

#include "replay/replay.h"
#include "spec/limits.h"

/* These two mirror templates/kltune/replay.cu. */
typedef enum kind {
    BYTE,
    WORD,
    HALF,
    BFLOAT16,
    FLOAT,
    DOUBLE,
    CHECKSUM
} kind;

typedef struct findings {
    uint64_t different, first, untouched, checksum;
    uint32_t exponents[2048];
} findings;

enum {
    THREADS = 256,
    EXPONENT_BIAS = 1023,
    SENTINEL_EXPONENT = 99 /* 1e30 and FLT_MAX stand for "none", not for results */
};

static const struct comparison {
    kind kind;
    double rtol;
} comparisons[] = {
    [KL_TYPE_HALF] = {HALF, 1e-2},
    [KL_TYPE_BFLOAT16] = {BFLOAT16, 4e-2},
    [KL_TYPE_FLOAT] = {FLOAT, 1e-4},
    [KL_TYPE_DOUBLE] = {DOUBLE, 1e-10},
};

/* `copies` are the result, the reference and the input. */
static kl_status run(replay *r, kind how, const char *const copies[3], uint64_t count,
                     tolerance limit, findings *found) {
    if (!r->compare) {
        KLI_TRY(replay_tool("compare", &r->compare));
        KLI_TRY(r->backend->allocate((void **)&r->findings, sizeof *r->findings));
    }
    *found = (findings){.first = UINT64_MAX};
    kl_shape shape = {
        .grid = {kli_div_ceil((int64_t)count, (int64_t)THREADS * COMPARED_PER_THREAD), 1, 1},
        .block = {THREADS, 1, 1}};
    kl_policy policy = r->tools_policy;
    policy.shape = &shape;
    KLI_TRY(r->backend->copy(r->findings, found, sizeof *found, NULL));
    KLI_TRY(kl_kernel_launch(r->compare, &policy,
                             KL_ARGS((int)how, copies[0], copies[1], copies[2], count, limit.atol,
                                     limit.rtol, r->findings)));
    KLI_TRY(r->backend->copy(found, r->findings, sizeof *found, NULL));
    return r->backend->wait(NULL);
}

/* Gives `first` in bytes. */
static kl_status compare(replay *r, const compared_range *p, const char *copy, findings *found) {
    size_t width = kli_type_size(p->type);
    kind how = comparisons[p->type].kind;
    if (!width) {
        width = (p->offset | p->size) % sizeof(uint64_t) ? 1 : sizeof(uint64_t);
        how = width == 1 ? BYTE : WORD;
    }
    const device_region *home = &r->regions[p->region];
    KLI_TRY(run(
        r, how,
        (const char *[]){copy + p->offset, home->reference + p->offset, home->input + p->offset},
        p->size / width, p->tolerance, found));
    found->first *= width;
    return KL_OK;
}

static bool is_scratch(const replay *r, const argument *a) {
    return a && kli_strings_have(&r->options->scratch, a->name);
}

/* A buffer without a length reaches over those that follow it in its allocation. */
static bool outranks(const replay *r, const argument *a, const argument *owner) {
    if (!owner || a->offset != owner->offset)
        return !owner || a->offset > owner->offset;
    return !is_scratch(r, owner) && (is_scratch(r, a) || (a->element_type && !owner->element_type));
}

/* The argument that decides how the byte at `offset` is compared, and how far that holds. */
static const argument *owner_at(const replay *r, size_t region, size_t offset, size_t *end) {
    const argument *owner = NULL;
    *end = r->regions[region].size;
    EACH (a, r->capture->arguments) {
        size_t first = r->regions[region].data + a->offset;
        if (a->bytes || a->region != region || first + a->size <= offset)
            continue;
        size_t edge = first > offset ? first : first + a->size;
        *end = edge < *end ? edge : *end;
        if (first <= offset && outranks(r, a, owner))
            owner = a;
    }
    return owner;
}

static void cut_into_ranges(replay *r, size_t region) {
    for (size_t offset = 0, end; offset < r->regions[region].size; offset = end) {
        const argument *owner = owner_at(r, region, offset, &end);
        if (is_scratch(r, owner))
            continue;
        compared_range p = {region, offset, end - offset, owner, KL_TYPE_BYTES, {0, 0}, 0};
        if (owner && owner->element_type && r->capture->regions.items[region].reference.path &&
            (p.offset | p.size) % kli_type_size(owner->element_type) == 0)
            p.type = owner->element_type;
        PUSH(r->ranges, p);
    }
}

static double first_given(double a, double b, double otherwise) {
    return a >= 0 ? a : b >= 0 ? b : otherwise;
}

/* The lower quartile, rounded up to a power of two, whatever a few huge or unused elements hold. */
static double typical_size(const findings *written) {
    uint64_t total = 0;
    uint64_t below = 0;
    for (int exponent = 1; exponent < EXPONENT_BIAS + SENTINEL_EXPONENT; exponent++)
        total += written->exponents[exponent];
    for (int exponent = 1; total; exponent++)
        if (4 * (below += written->exponents[exponent]) >= total)
            return ldexp(2, exponent - EXPONENT_BIAS);
    return 0;
}

/* Sums cancel, so a small result may be off by a part of a typical one. */
static kl_status choose_tolerance(replay *r, compared_range *p) {
    findings written;
    KLI_TRY(compare(r, p, r->regions[p->region].input, &written));
    p->written = written.different;
    tolerance option = r->options->tolerance;
    tolerance spec = r->capture->tolerance;
    double rtol = first_given(option.rtol, spec.rtol, comparisons[p->type].rtol);
    p->tolerance =
        (tolerance){first_given(option.atol, spec.atol, rtol * typical_size(&written)), rtol};
    return KL_OK;
}

static kl_status checksum_of(replay *r, uint64_t *sum) {
    *sum = 0;
    for (size_t i = 0; i < 2 * r->capture->regions.count; i++) {
        const device_region *on_device = &r->regions[i / 2];
        const char *copy = i % 2 ? on_device->reference : on_device->input;
        findings found;
        KLI_TRY(run(r, CHECKSUM, (const char *[]){copy, copy, copy},
                    on_device->size / sizeof(uint64_t), (tolerance){0, 0}, &found));
        *sum = 31 * *sum + found.checksum;
    }
    return KL_OK;
}

kl_status replay_read(replay *r, const char *memory, size_t size) {
    findings unused;
    return run(r, WORD, (const char *[]){memory, memory, memory}, size / sizeof(uint64_t),
               (tolerance){0, 0}, &unused);
}

kl_status replay_prepare_checks(replay *r) {
    bool has_changed = false;
    for (size_t i = 0; i < r->capture->regions.count; i++) {
        cut_into_ranges(r, i);
        has_changed |= r->capture->regions.items[i].reference.path != NULL;
    }
    bool can_tell = false;
    EACH (p, r->ranges) {
        findings found;
        if (p->type)
            KLI_TRY(choose_tolerance(r, p));
        KLI_TRY(compare(r, p, r->regions[p->region].input, &found));
        can_tell |= found.different > 0;
    }
    if (!can_tell)
        return BAD_FILE(
            "the captured launch changed %s, so a kernel that does nothing would pass; capture "
            "another launch (KERNEL_LAUNCHER_CAPTURE_SKIP), or give --no-verify",
            has_changed ? "nothing by more than the tolerance" : "no buffer");
    return checksum_of(r, &r->checksum);
}

bool replay_is_intact(replay *r) {
    uint64_t sum;
    return checksum_of(r, &sum) == KL_OK && sum == r->checksum;
}

static double value_at(const replay *r, kl_type type, const char *address) {
    char bytes[sizeof(double)] = "";
    kli_value value = kli_int(0);
    if (r->backend->copy_aside(bytes, address, kli_type_size(type)) == KL_OK)
        kli_value_load(type, bytes, 0, 0, &value);
    return kli_as_double(value);
}

static const char *explain(const replay *r, const compared_range *p, const findings *found) {
    static char text[512];
    const device_region *on_device = &r->regions[p->region];
    const argument *a = p->argument;
    EACH (other, r->capture->arguments)
        a = !a && !other->bytes && other->region == p->region ? other : a;
    if (!a)
        return "it writes outside its buffers";
    size_t at = p->offset + found->first;
    size_t byte = at - on_device->data - a->offset;
    if (!found->different) {
        snprintf(text, sizeof text,
                 "it leaves %.0f of the %.0f elements of '%.100s' that should change as they were",
                 (double)found->untouched, (double)p->written, a->name);
    } else if (!p->argument) {
        snprintf(text, sizeof text, "it writes %s of '%s'",
                 at < on_device->data ? "before the start" : "past the end", a->name);
    } else if (!r->capture->regions.items[p->region].reference.path) {
        snprintf(text, sizeof text, "it writes into the input '%s', near byte %zu", a->name, byte);
    } else if (!p->type) {
        snprintf(text, sizeof text, "'%s' differs from the reference, first near byte %zu", a->name,
                 byte);
    } else {
        size_t width = kli_type_size(p->type);
        int length = snprintf(text, sizeof text,
                              "%.0f of %zu elements of '%.100s' differ by more than atol %.3g and "
                              "rtol %.3g, first element %zu",
                              (double)found->different, p->size / width, a->name, p->tolerance.atol,
                              p->tolerance.rtol, byte / width);
        if (kli_type_is_number(p->type))
            snprintf(text + length, sizeof text - (size_t)length, ": %.9g, not %.9g",
                     value_at(r, p->type, on_device->working + at),
                     value_at(r, p->type, on_device->reference + at));
    }
    return text;
}

kl_status replay_verify(replay *r, const char **flaw) {
    *flaw = NULL;
    EACH (p, r->ranges) {
        findings found;
        KLI_TRY(compare(r, p, r->regions[p->region].working, &found));
        /* A small update is within any tolerance of none at all. */
        if (found.different || found.untouched > p->written / 100 + 1) {
            *flaw = explain(r, p, &found);
            r->needs_full_restore = true;
            break;
        }
    }
    return KL_OK;
}
