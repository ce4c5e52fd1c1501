/* One launch on fresh buffers, and the comparison of two. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "planted.h"

/* In bytes, on each side of a buffer. No planted fault strays further. */
enum {
    GUARD = 16384
};

static bool is_floating(kl_type type) {
    return type == KL_TYPE_FLOAT || type == KL_TYPE_DOUBLE;
}

static void store(kl_type type, unsigned char *bytes, double value) {
    const float single = (float)value;
    const int integer = (int)value;
    if (type == KL_TYPE_DOUBLE)
        memcpy(bytes, &value, sizeof value);
    else
        memcpy(bytes, type == KL_TYPE_FLOAT ? (const void *)&single : &integer, sizeof integer);
}

static double load(kl_type type, const unsigned char *bytes) {
    union {
        double real;
        float single;
        int integer;
    } value = {0};
    memcpy(&value, bytes, type_size(type));
    return type == KL_TYPE_DOUBLE  ? value.real
           : type == KL_TYPE_FLOAT ? (double)value.single
                                   : (double)value.integer;
}

/* The largest are small enough that no kernel's sum overflows an int. */
static double draw_value(uint64_t *state, enum data data, kl_type type) {
    const double fraction = draw(state, -999999, 999999) / 1e6;
    const double mixed = is_floating(type) ? fraction : 100 * fraction;
    switch (data) {
    case ZEROS:
        return 0;
    case ONES:
        return 1;
    case COUNTS:
        return draw(state, 1, 9);
    case NEGATIVE:
        return -1 - fabs(mixed);
    case SPARSE:
        return draw(state, 0, 3) ? 0 : mixed;
    case LARGE:
        return 1e5 * fraction;
    default:
        return mixed;
    }
}

/* What the family's `lengths` say. */
static int length_of(const subject *s, const launch *l, int buffer) {
    const int *v = l->values;
    if (has(s, K))
        return buffer == X ? v[M] * v[K] : buffer == Z ? v[K] * v[N] : v[M] * v[N];
    if (buffer == Y && s->family->accumulates)
        return 2;
    if (buffer == Y && s->family->grid_size)
        return v[M];
    return v[PITCH] * (v[M] + 2 * v[GHOST]) * (buffer == X ? v[STRIDE] : 1);
}

static kl_type type_of(const subject *s, int buffer) {
    return buffer == Z && has(s, GATHER) ? KL_TYPE_INT32 : s->type;
}

/* Raises `largest` to each component's largest magnitude. */
static memory fill(const subject *s, const launch *l, int buffer, double largest[2]) {
    uint64_t state = l->seed + (uint64_t)buffer;
    const kl_type type = type_of(s, buffer);
    const size_t width = type_size(type), components = (size_t)s->family->components;
    memory m = {.start = GUARD + (size_t)l->offsets[buffer] * components * width,
                .count = (size_t)length_of(s, l, buffer) * components};
    m.size = m.start + m.count * width + GUARD;
    MUST(!(m.bytes = calloc(m.size, 1)));
    for (size_t i = 0; i < m.size && !l->is_typical; i++)
        m.bytes[i] = (unsigned char)draw(&state, 0, 255);
    /* Random bytes are NaN or huge, and would hide a difference where the kernel adds to them. */
    const bool is_added_to = !l->is_typical && (s->family->accumulates || l->values[FLAG]);
    if (buffer == Y && !is_added_to && !l->is_aliased && !has(s, IN_PLACE))
        return m;
    const enum data data = buffer == Z && l->data == LARGE ? MIXED : l->data;
    for (size_t i = 0; i < m.count; i++) {
        double value = draw_value(&state, data, type);
        if (components == 2 && i % 2 == 0)
            value *= 1000;
        if (buffer == Z && has(s, GATHER))
            value = l->is_typical ? (int)i : draw(&state, 0, l->values[N] - 1);
        else
            largest[i % components] = fmax(largest[i % components], fabs(value));
        store(type, m.bytes + m.start + i * width, value);
    }
    return m;
}

static size_t list_arguments(const subject *s, const launch *l, void *const *pointers, int *members,
                             kl_arg *args) {
    size_t count = has(s, STRUCT), member_count = 0;
    for (int i = 0; i < FLAG; i++) {
        if (has(s, i) && has(s, STRUCT))
            members[member_count++] = l->values[i];
        else if (has(s, i))
            args[count++] = KL_ARG(l->values[i]);
    }
    if (has(s, STRUCT))
        args[0] = kl_arg_bytes(members, member_count * sizeof *members);
    if (has(s, FLAG))
        args[count++] = KL_ARG((bool)l->values[FLAG]);
    for (int i = 0; i < BUFFERS; i++) {
        if (has_buffer(s, i))
            args[count++] = KL_ARG(pointers[i == X && l->is_aliased ? Y : i]);
    }
    return count;
}

result run_launch(const subject *s, kl_kernel *kernel, const launch *l, const char *config) {
    result r = {0};
    void *allocations[BUFFERS] = {0}, *pointers[BUFFERS] = {0};
    for (int i = 0; i < BUFFERS; i++) {
        if (!has_buffer(s, i) || (i == X && l->is_aliased))
            continue;
        const memory m = r.buffers[i] = fill(s, l, i, r.scales);
        MUST(kl_malloc(&allocations[i], m.size) || kl_memcpy(allocations[i], m.bytes, m.size));
        pointers[i] = (char *)allocations[i] + m.start;
    }
    /* The rounding errors of a sum in another order add up as a random walk does. */
    r.scales[0] *= sqrt(l->values[s->family->accumulates ? N : K]);

    int members[SCALARS];
    kl_arg args[MOST_ARGUMENTS];
    const size_t count = list_arguments(s, l, pointers, members, args);
    const kl_policy policy = {.config = config};
    kl_selection selection;
    MUST(kl_kernel_launch(kernel, &policy, args, count) || kl_synchronize(NULL));
    MUST(kl_kernel_selection(kernel, &policy, args, count, &selection));
    r.config = selection.config;
    for (int i = 0; i < BUFFERS; i++) {
        const memory *m = &r.buffers[i];
        MUST(m->bytes && (kl_memcpy(m->bytes, allocations[i], m->size) || kl_free(allocations[i])));
    }
    return r;
}

void free_result(result *r) {
    for (int i = 0; i < BUFFERS; i++)
        free(r->buffers[i].bytes);
}

bool results_differ(const subject *s, const result *expected, const result *got, char text[LINE]) {
    const double rtol = s->type == KL_TYPE_DOUBLE ? 1e-10 : 1e-4;
    for (int buffer = 0; buffer < BUFFERS; buffer++) {
        const memory *a = &expected->buffers[buffer], *b = &got->buffers[buffer];
        const kl_type type = type_of(s, buffer);
        const size_t width = type_size(type);
        for (size_t at = 0; at < a->size; at += width) {
            if (memcmp(a->bytes + at, b->bytes + at, width) == 0)
                continue;
            const long i = ((long)at - (long)a->start) / (long)width;
            const double right = load(type, a->bytes + at), value = load(type, b->bytes + at);
            const bool is_output = buffer == Y && i >= 0 && (size_t)i < a->count;
            if (is_output && is_floating(type) &&
                fabs(value - right) <=
                    rtol * (expected->scales[i % s->family->components] + fabs(right)))
                continue;
            snprintf(text, LINE, "with %s, %c[%ld] is %.12g and not %.12g", got->config,
                     "xzy"[buffer], i, value, right);
            return true;
        }
    }
    return false;
}
