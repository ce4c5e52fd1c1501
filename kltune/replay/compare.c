#include "replay/compare.h"

#include <math.h>
#include <stdio.h>

enum {
    UNTOUCHED_SHARE = 1000 /* one in so many may equal what it was by chance */
};

tolerance overriding(tolerance first, tolerance second) {
    return (tolerance){first.atol >= 0 ? first.atol : second.atol,
                       first.rtol >= 0 ? first.rtol : second.rtol};
}

/* Sums cancel, so a small result may be off by a part of a typical one. */
kl_status choose_tolerances(tools *t, bases where, pieces *all, tolerance given,
                            bool is_other_data) {
    static const double usual[] = {
        [AS_HALF] = 1e-2, [AS_BFLOAT16] = 4e-2, [AS_FLOAT] = 1e-4, [AS_DOUBLE] = 1e-10};
    KLI_TRY(tools_run(t, SURVEY, 0, where, all));
    EACH (p, *all) {
        p->span.rtol = given.rtol >= 0 ? given.rtol : usual[p->span.format];
        double own = p->span.rtol * p->typical;
        p->span.atol = given.atol < 0 || is_other_data ? fmax(given.atol, own) : given.atol;
        p->span.atol /= fmax(t->strictness, 1);
        p->span.rtol /= fmax(t->strictness, 1);
        p->span.format = isinf(t->strictness) ? AS_INTEGER : p->span.format;
    }
    return KL_OK;
}

static double value_at(const tools *t, const piece *p, const char *base, size_t copy) {
    const span *s = &p->span;
    uint64_t at = s->at[copy] + p->found.first / s->run * s->stride +
                  p->found.first % s->run * (uint64_t)s->width;
    char bytes[sizeof(double)] = "";
    kli_value value = kli_int(0);
    if (t->backend->copy_aside(bytes, (const char *)((uintptr_t)base + at), (size_t)s->width) ==
        KL_OK)
        kli_value_load(p->column->type, bytes, 0, 0, &value);
    return kli_as_double(value);
}

static void explain_numbers(const tools *t, bases where, const piece *p, char *text, size_t size) {
    const span *s = &p->span;
    int length = snprintf(text, size, "%.0f of %.0f elements of '%.100s%.100s' differ",
                          (double)p->found.different, (double)s->numbers, p->name, p->column->name);
    if (s->format)
        length += snprintf(text + length, size - (size_t)length,
                           " by more than atol %.3g and rtol %.3g", s->atol, s->rtol);
    length += snprintf(text + length, size - (size_t)length, ", first element %zu",
                       p->start / s->stride + p->found.first / s->run);
    if (kli_type_is_number(p->column->type))
        snprintf(text + length, size - (size_t)length, ": %.9g, not %.9g",
                 value_at(t, p, where.got, 0), value_at(t, p, where.wanted, 1));
}

static const char *explain(const tools *t, bases where, const piece *p) {
    static char text[512];
    size_t byte = p->start + p->found.first / p->span.run * p->span.stride;
    if (!p->found.different)
        snprintf(text, sizeof text,
                 "it leaves %.0f of the %.0f elements of '%.100s%.100s' as they were, and the "
                 "default changes them",
                 (double)p->found.untouched, (double)p->span.numbers, p->name, p->column->name);
    else if (p->role == BEFORE_START || p->role == PAST_END)
        snprintf(text, sizeof text, "it writes %s of '%.100s'",
                 p->role == PAST_END ? "past the end" : "before the start", p->name);
    else if (p->role == OF_INPUT)
        snprintf(text, sizeof text, "it writes into the input '%.100s', near byte %zu", p->name,
                 byte);
    else if (!p->column || p->column->type == KL_TYPE_BYTES)
        snprintf(text, sizeof text, "'%.100s' differs from the reference, first near byte %zu",
                 p->name, byte);
    else
        explain_numbers(t, where, p, text, sizeof text);
    return text;
}

kl_status compare_pieces(tools *t, action how, bases where, pieces *all, const char **flaw) {
    KLI_TRY(tools_run(t, how, 0, where, all));
    const piece *blamed = NULL;
    /* A long overrun also spoils what lies behind its buffer, so it is the one to name. */
    EACH (p, *all)
        if ((!blamed || (p->role == PAST_END && blamed->role != PAST_END)) &&
            (p->found.different || p->found.untouched > p->span.numbers / UNTOUCHED_SHARE))
            blamed = p;
    *flaw = blamed ? explain(t, where, blamed) : NULL;
    return KL_OK;
}
