#include "traits.h"

#include <stdlib.h>

/* Strings come after numbers, as listed. */
static int by_value(const void *left, const void *right, void *values) {
    uint16_t i = *(const uint16_t *)left, j = *(const uint16_t *)right;
    kli_value a = ((const kli_value *)values)[i], b = ((const kli_value *)values)[j];
    if (kli_is_number(a) != kli_is_number(b))
        return kli_is_number(a) ? -1 : 1;
    if (kli_is_number(a) && kli_as_double(a) != kli_as_double(b))
        return kli_as_double(a) < kli_as_double(b) ? -1 : 1;
    return i - j;
}

static bool is_power_of_two(kli_value value) {
    int64_t n;
    return kli_as_integer(value, &n) && n > 0 && (n & (n - 1)) == 0;
}

static float *add_trait(kli_arena *arena, traits *t, size_t axis, size_t count, float weight) {
    float *levels = NEW_IN(arena, float, count);
    t->items[t->count++] = (trait){axis, levels, weight, false};
    return levels;
}

static void add_axis(kli_arena *arena, traits *t, size_t a, const kli_values *values) {
    size_t count = values->count, numbers = 0, powers = 0;
    EACH (value, *values) {
        numbers += kli_is_number(*value);
        powers += is_power_of_two(*value);
    }
    bool is_ordered = count > 2 && numbers > 1;
    float *identity = add_trait(arena, t, a, count, is_ordered ? 0.02F : 0.08F);
    for (size_t i = 0; i < count; i++)
        identity[i] = (float)i;
    if (!is_ordered)
        return;
    float *order = add_trait(arena, t, a, count, 0.2F);
    for (size_t i = 0; i < count; i++)
        order[i] = (float)t->ranks[a][i] / (float)(count - 1);
    if (powers < 2 || powers == count)
        return;
    /* Hardware and problem sizes come in powers of two, so these values often stand apart. */
    float *power = add_trait(arena, t, a, count, 0.04F);
    LAST(*t).marks_powers = true;
    for (size_t i = 0; i < count; i++)
        power[i] = is_power_of_two(values->items[i]);
}

const traits *traits_of(kli_arena *arena, const space *s) {
    traits *t = NEW_IN(arena, traits, 1);
    for (size_t a = 0; a < s->axis_count; a++) {
        const kli_values *values = &s->axes[a].values;
        t->sorted[a] = NEW_IN(arena, uint16_t, values->count);
        t->ranks[a] = NEW_IN(arena, uint16_t, values->count);
        for (size_t i = 0; i < values->count; i++)
            t->sorted[a][i] = (uint16_t)i;
        qsort_r(t->sorted[a], values->count, sizeof(uint16_t), by_value, (void *)values->items);
        for (size_t i = 0; i < values->count; i++)
            t->ranks[a][t->sorted[a][i]] = (uint16_t)i;
        if (values->count > 1)
            add_axis(arena, t, a, values);
    }
    return t;
}

float usual_distance(const traits *t, const point *a, const point *b) {
    float distance = 0;
    for (const trait *tr = t->items; tr < t->items + t->count; tr++)
        distance += tr->usual_weight * apart(level_at(tr, a), level_at(tr, b));
    return distance;
}

float count_powers(const traits *t, const point *p) {
    float count = 0;
    for (const trait *tr = t->items; tr < t->items + t->count; tr++)
        count += tr->marks_powers ? level_at(tr, p) : 0;
    return count;
}
