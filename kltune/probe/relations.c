#include "probe/relations.h"

#include <math.h>

#include "search/common.h"

enum {
    MOST_RELATED = 32,
    LEAST_FACTOR = 2,
    LEAST_FOLLOWER = 4,
    WIDEST_PADDING = 64, /* of a pitch beyond its width */
    WIDEST_HALO = 16     /* of a factor */
};

/* An order in which each comes after all that it may follow. */
static bool comes_before(const knob *a, const knob *b) {
    if (a->captured != b->captured)
        return a->captured < b->captured;
    return (a->axis >= 0) != (b->axis >= 0) ? a->axis >= 0 : a < b;
}

typedef struct finder {
    const subject *subject;
    knob *follower;
    LIST(size_t) leaders;
    LIST(formula) offers;
} finder;

static void offer(finder *f, formula found) {
    PUSH(f->offers, found);
}

/* Of the explanations with equally many factors, those with the smallest constants stand. A product
 * does not displace a sum: 260 is 2 * (128 + 2) as well as 256 + 4. */
static bool is_outdone(const finder *f, const formula *own) {
    EACH (other, f->offers)
        if (other->count == own->count &&
            other->added[0] + other->added[1] < own->added[0] + own->added[1])
            return true;
    return false;
}

static void find_products(finder *f, size_t first, const size_t *second) {
    const double *captured = f->subject->captured;
    double wanted = f->follower->captured;
    double a = captured[first];
    double b = captured[*second];
    for (int step = 0; step <= (f->follower->axis < 0 ? WIDEST_HALO : 0) && step <= a; step++) {
        double rest = wanted / (a + step) - b;
        if (rest == floor(rest) && rest >= 0 &&
            rest <= (f->follower->axis < 0 ? fmin(WIDEST_HALO, b) : 0))
            offer(f, (formula){2, {first, *second}, {step, rest}});
    }
    for (const size_t *third = second + 1; third < f->leaders.items + f->leaders.count; third++)
        if (a * b * captured[*third] == wanted)
            offer(f, (formula){3, {first, *second, *third}, {0}});
}

void find_relations(subject *s) {
    LIST(knob *) related = {0};
    EACH (k, s->knobs)
        if (k->kind == WHOLE && !k->is_block && !k->is_frozen && k->captured >= LEAST_FACTOR &&
            related.count < MOST_RELATED)
            PUSH(related, k);
    EACH (k, related) {
        finder f = {.subject = s, .follower = *k};
        EACH (other, related)
            if ((*k)->captured >= LEAST_FOLLOWER && comes_before(*other, *k))
                PUSH(f.leaders, (size_t)(*other - s->knobs.items));
        EACH (first, f.leaders) {
            double padding = (*k)->captured - s->captured[*first];
            if ((*k)->axis < 0 && padding <= fmin(WIDEST_PADDING, s->captured[*first]))
                offer(&f, (formula){1, {*first}, {padding}});
            for (const size_t *second = first + 1; second < f.leaders.items + f.leaders.count;
                 second++)
                find_products(&f, *first, second);
        }
        EACH (found, f.offers)
            if (!is_outdone(&f, found))
                PUSH((*k)->formulas, *found);
    }
}

double formula_value(const knob *k, const double *values) {
    double most = -INFINITY;
    EACH (f, k->formulas) {
        double product = 1;
        for (size_t i = 0; i < f->count; i++)
            product *= values[f->knobs[i]] + f->added[i];
        most = fmax(most, product);
    }
    return most;
}

void turn_knob(const subject *s, double *values, size_t index, double value) {
    KLI_SCRATCH(arena);
    double *before =
        memcpy(NEW_IN(&arena, double, s->knobs.count), values, s->knobs.count * sizeof *values);
    values[index] = value;
    /* Each pass settles one more step of the longest chain. */
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (size_t i = 0; i < s->knobs.count; i++) {
            const knob *k = &s->knobs.items[i];
            if (!k->formulas.count || i == index)
                continue;
            double moved = formula_value(k, values) + (before[i] - formula_value(k, before));
            has_moved |= moved != values[i] && isfinite(moved);
            values[i] = moved;
        }
    }
}
