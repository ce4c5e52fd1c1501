/* Looks at captured data, so that the data of probes can be like it. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "probe/subject.h"
#include "search/common.h"

enum {
    MOST_BYTES = 4 << 20,
    MOST_NUMBERS = 1 << 14
};

typedef struct window {
    char *bytes;
    size_t offset, size, filled;
} window;

/* Fails once it is full, which ends the reading. */
static kl_status take_window(const void *bytes, size_t offset, size_t size, void *user) {
    window *w = user;
    size_t start = MAX(offset, w->offset);
    size_t end = MIN(offset + size, w->offset + w->size);
    if (start < end) {
        memcpy(w->bytes + (start - w->offset), (const char *)bytes + (start - offset), end - start);
        w->filled = end - w->offset;
    }
    return w->filled < w->size ? KL_OK : KL_ERROR_FILE;
}

static double number_at(kl_type type, const char *bytes) {
    uint16_t bits = 0;
    kli_value value;
    if (type != KL_TYPE_HALF && type != KL_TYPE_BFLOAT16) {
        bool fits = kli_value_load(type, bytes, 0, 0, &value);
        return fits ? kli_as_double(value) : 0x1p63;
    }
    /* Only its size matters here. */
    memcpy(&bits, bytes, sizeof bits);
    int exponent = type == KL_TYPE_HALF ? bits >> 10 & 31 : bits >> 7 & 255;
    return exponent ? ldexp(1, exponent - (type == KL_TYPE_HALF ? 15 : 127)) : 0;
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static sample sample_of(kli_arena *arena, const window *w, const window *last,
                        const layout *element, const column *c) {
    size_t total = w->filled / element->size * c->count;
    size_t step = total / MOST_NUMBERS + 1;
    double *numbers = NEW_IN(arena, double, MOST_NUMBERS + 1);
    size_t count = 0;
    double previous = -INFINITY;
    sample found = {.is_sorted = true, .is_unique = true};
    for (size_t i = 0; i < total; i += step) {
        double number = number_at(c->type, w->bytes + i / c->count * element->size + c->offset +
                                               i % c->count * column_width(c));
        found.is_sorted &= number >= previous;
        previous = number;
        if (!is_floating(c->type))
            numbers[count++] = number;
        else if (fabs(number) > 1e-30 && fabs(number) < 1e30)
            numbers[count++] = fabs(number);
    }
    qsort(numbers, count, sizeof *numbers, ascending);
    if (is_floating(c->type) || !count)
        return (sample){.typical = count ? numbers[count / 2] : 0,
                        .is_sorted = found.is_sorted && count && numbers[count - 1] > numbers[0]};
    for (size_t i = 1; i < count; i++)
        found.is_unique &= numbers[i] > numbers[i - 1];
    found.is_sorted &= numbers[count - 1] > numbers[0];
    found.is_unique &= count > 1;
    found.least = (int64_t)fmin(numbers[0], 0x1p62);
    /* Row pointers end on the number of entries. */
    double end =
        found.is_sorted && last->filled ? number_at(c->type, last->bytes + c->offset) : -INFINITY;
    found.most = (int64_t)fmin(fmax(numbers[count - 1], end), 0x1p62);
    return found;
}

sample *take_samples(const capture *c, const argument *a, const layout *element) {
    KLI_SCRATCH(arena);
    sample *samples = NEW(sample, element->columns.count);
    if (!a || !a->size)
        return samples;
    const region *home = &c->regions.items[a->region];
    window w = {.offset = a->offset, .size = MIN(a->size, MOST_BYTES)};
    w.bytes = NEW_IN(&arena, char, w.size);
    read_data_from(&home->input, home->size, w.offset, take_window, &w);
    window last = {.offset = a->offset + (a->size / element->size - 1) * element->size,
                   .size = element->size};
    last.bytes = NEW_IN(&arena, char, last.size);
    for (size_t i = 0; i < element->columns.count; i++) {
        const column *own = &element->columns.items[i];
        if (own->type == KL_TYPE_BYTES)
            continue;
        samples[i] = sample_of(&arena, &w, &last, element, own);
        if (samples[i].is_sorted && !is_floating(own->type) && !last.filled) {
            read_data_from(&home->input, home->size, last.offset, take_window, &last);
            samples[i] = sample_of(&arena, &w, &last, element, own);
        }
    }
    return samples;
}
