/* Which probes a configuration gets. */
#include <math.h>
#include <sys/param.h>

#include "probe/relations.h"
#include "probe/suite.h"
#include "search/common.h"
#include "statistics.h"

enum {
    LEAST_VALUES = 4, /* of a knob, however slow its probes are */
    MOST_VALUES = 64,
    LEAST_MIXED = 8,
    MOST_MIXED = 160,
    MOST_BAKED = 16, /* values of a knob, or mixed probes, that each cost a compile */
    BAKED_REALS = 2,
    FIRST_STYLES = 4,
    ON_ODD_BASE = 3,
    RUNGS = 7,
    MOST_REPAIRS = 400
};

/* Beside its launches, for filling and comparing. */
#define PROBE_SECONDS 0.0005

static bool leads(const knob *k) {
    return k->is_size && !k->formulas.count;
}

static const double *with_sizes(const suite *s, double (*value_of)(const tiling *, const knob *)) {
    double *values = copy_values(s, s->subject->captured);
    for (size_t i = 0; i < s->subject->knobs.count; i++)
        if (leads(&s->subject->knobs.items[i]))
            turn_knob(s->subject, values, i, value_of(&s->tiling, &s->subject->knobs.items[i]));
    return values;
}

static double larger_value(const tiling *t, const knob *k) {
    return k->axis >= 0 ? floor(k->captured * 1.2) + tile_for(t, k) + 1 : k->captured;
}

static bool has_counted(const probe *p) {
    return p && p->result >= PASSED;
}

/* The median, so that one disturbed launch does not cost the kernel most of its probes. */
static double usual_milliseconds(probe *const by_style[STYLE_COUNT]) {
    double times[STYLE_COUNT];
    size_t count = 0;
    for (data_style style = 0; style < STYLE_COUNT; style++)
        if (has_counted(by_style[style]))
            times[count++] = by_style[style]->time;
    return count ? summarise(times, count).median : 0;
}

/* A slow kernel gets most styles only on the small launch. */
kl_status vary_data(suite *s) {
    static const data_style first[] = {SIGNED,   POSITIVE, AS_CAPTURED, SPARSE, NAN_BEFOREHAND,
                                       NEGATIVE, FEW,      ZEROS,       LARGE,  SMALL};
    const prober *p = s->prober;
    size_t count = STYLE_COUNT * p->captured_seconds < p->seconds / 2 ? STYLE_COUNT : FIRST_STYLES;
    probe *as_captured[STYLE_COUNT] = {0};
    probe *small[STYLE_COUNT];
    for (size_t i = 0; i < count; i++)
        as_captured[first[i]] = add_probe(s, s->subject->captured, first[i]);
    const double *base = with_sizes(s, small_value);
    for (data_style style = 0; style < STYLE_COUNT; style++)
        small[style] = add_probe(s, base, style);
    const probe *odd = add_probe(s, with_sizes(s, odd_value), POSITIVE);
    KLI_TRY(run_waiting(s));
    bool runs_small = has_counted(small[POSITIVE]);
    s->base = runs_small ? base : s->subject->captured;
    s->odd_base = has_counted(odd) ? odd->launch.values : s->base;
    s->seconds_each =
        PROBE_SECONDS + 3 * usual_milliseconds(runs_small ? small : as_captured) / 1000;
    for (data_style style = 0; style < STYLE_COUNT; style++)
        s->can_take[style] = has_counted(small[style]) || has_counted(as_captured[style]);
    return KL_OK;
}

/* How many probes fit in that share of the time. */
static size_t affordable(const suite *s, double share, bool compiles, size_t least, size_t most) {
    double each = s->seconds_each + (compiles ? 2 * s->prober->compile_seconds : 0);
    return (size_t)fmax(fmin(share * s->prober->seconds / each, (double)most), (double)least);
}

static probe *add_turned(suite *s, const double *base, size_t index, double value) {
    double *values = copy_values(s, base);
    turn_knob(s->subject, values, index, value);
    probe *p = add_probe(s, values, any_style(s));
    if (p)
        p->knob = index;
    return p;
}

/* Ever larger values, for as long as the launch stays quick and fits. */
static void add_ladder(suite *s, size_t index) {
    const knob *k = &s->subject->knobs.items[index];
    double value = fmax(fabs(k->captured), 4 * tile_for(&s->tiling, k));
    double *base = copy_values(s, s->base);
    /* The smaller the others are, the further this one gets. */
    for (size_t i = 0; i < s->subject->knobs.count; i++) {
        const experience *e = &s->of_knobs[i];
        double small = 3;
        if (i != index && leads(&s->subject->knobs.items[i]) && base[i] > small && !e->is_fussy)
            turn_knob(s->subject, base, i, small);
    }
    bool is_fussy = s->of_knobs[index].is_fussy;
    for (int rung = 0; rung < (k->is_baked ? 2 : RUNGS); rung++) {
        value *= k->is_baked ? 16 : rung ? 4 : 2;
        double rest = is_fussy ? 0 : (double)chance_below(&s->prober->chance, 64);
        probe *p = add_turned(s, base, index, value + rest);
        if (!p)
            return;
        p->is_rung = rung > 0;
        p->knob = NO_INDEX;
        p->style = s->can_take[SIGNED] ? SIGNED : POSITIVE;
    }
}

/* Seeds, offsets and sets of flags. Each has all bits set that the one before had, and four more. A
 * signed one stays far from overflow, where two right kernels may differ. */
static void add_large_numbers(suite *s, size_t index) {
    const knob *k = &s->subject->knobs.items[index];
    for (int bits = 8; ldexp(1, bits) - 1 <= (k->least < 0 ? k->most / 4 : k->most); bits += 4) {
        probe *p = add_turned(s, s->base, index, ldexp(1, bits) - 1);
        if (!p)
            return;
        p->is_rung = bits > 8;
        p->style = POSITIVE;
    }
}

static bool changes_code(const suite *s, size_t index) {
    bool is_followed = false;
    EACH (other, s->subject->knobs)
        EACH (f, other->formulas)
            for (size_t i = 0; i < f->count; i++)
                is_followed |= f->knobs[i] == index && other->is_baked;
    return is_followed || s->subject->knobs.items[index].is_baked;
}

kl_status vary_each_knob(suite *s) {
    size_t count = s->subject->knobs.count;
    size_t baked = 0;
    for (size_t i = 0; i < count; i++)
        baked += changes_code(s, i);
    for (size_t i = 0; i < count; i++) {
        const knob *k = &s->subject->knobs.items[i];
        bool compiles = changes_code(s, i);
        numbers values = values_for(&s->tiling, k, s->base[i]);
        size_t most = compiles
                          ? affordable(s, 0.4 / (double)baked, true, LEAST_VALUES, MOST_BAKED)
                          : affordable(s, 0.4 / (double)count, false, LEAST_VALUES, MOST_VALUES);
        most = compiles && k->kind == REAL ? BAKED_REALS : most;
        /* Each alignment is less than the one before, so the first that fails is the last. */
        for (size_t j = 0; j < values.count && (j < most || k->kind == ALIGNMENT); j++) {
            probe *p = add_turned(s, s->base, i, values.items[j]);
            if (p && k->kind == ALIGNMENT && j && values.items[j - 1] < k->captured)
                p->is_rung = s->waiting.items[s->waiting.count - 2]->knob == i &&
                             p->launch.values[i] > 0 && s->seconds_each < 0.02;
        }
        for (size_t j = 0; !k->is_size && !k->formulas.count && k->kind != ALIGNMENT && !compiles &&
                           j < MIN(values.count, ON_ODD_BASE);
             j++)
            add_turned(s, s->odd_base, i, values.items[j]);
        /* A factor of 0 often means that an output is not to be read. */
        probe *unread = k->kind == REAL && !compiles ? add_turned(s, s->base, i, 0) : NULL;
        if (unread)
            unread->style = NAN_BEFOREHAND;
    }
    return run_waiting(s);
}

/* Where the default could not take some values, mostly those that it could. */
static double draw_value(suite *s, size_t index, const double *values) {
    const knob *k = &s->subject->knobs.items[index];
    const experience *e = &s->of_knobs[index];
    uint64_t *chance = &s->prober->chance;
    if (k->formulas.count)
        return formula_value(k, values) + (e->is_fussy ? 0 : (double)chance_below(chance, 40));
    bool is_free = k->kind == WHOLE && !e->deaths && (k->is_size || !changes_code(s, index)) &&
                   chance_below(chance, 4) < (e->is_fussy ? 1 : 3);
    if (is_free)
        return random_value(&s->tiling, k, chance);
    /* Large ones are for one knob at a time. */
    double value = e->counted.count ? e->counted.items[chance_below(chance, e->counted.count)]
                                    : s->base[index];
    return k->is_size && value > 5 * tile_for(&s->tiling, k) ? s->base[index] : value;
}

/* Without `may_compile`, what is baked in stays as in one of the bases. */
static double *mixed_values(suite *s, bool may_compile) {
    uint64_t *chance = &s->prober->chance;
    double *values = copy_values(s, chance_below(chance, 2) ? s->base : s->odd_base);
    for (size_t i = 0; i < s->subject->knobs.count; i++) {
        const knob *k = &s->subject->knobs.items[i];
        size_t in_twelve = leads(k)                                    ? 11
                           : k->kind == IN_PLACE                       ? 1
                           : k->kind == ALIGNMENT || k->formulas.count ? 4
                                                                       : 6;
        if (((may_compile && k->kind != REAL) || !changes_code(s, i)) &&
            chance_below(chance, 12) < in_twelve)
            turn_knob(s->subject, values, i, draw_value(s, i, values));
    }
    return values;
}

static size_t count_of_baked(const suite *s, double share) {
    EACH (k, s->subject->knobs)
        if (k->is_baked && k->kind != REAL)
            return affordable(s, share, true, LEAST_VALUES, MOST_BAKED);
    return SIZE_MAX;
}

kl_status vary_many_knobs(suite *s) {
    size_t compiled = count_of_baked(s, 0.15);
    add_probe(s, with_sizes(s, larger_value), any_style(s));
    for (size_t i = 0; i < s->subject->knobs.count; i++) {
        const knob *k = &s->subject->knobs.items[i];
        if (k->kind == WHOLE && !k->is_block && !k->formulas.count && !s->of_knobs[i].deaths &&
            (k->axis >= 0 || !changes_code(s, i)))
            add_ladder(s, i);
        if (k->kind == WHOLE && !k->is_size && !k->is_block && !k->formulas.count &&
            !s->of_knobs[i].deaths && !changes_code(s, i))
            add_large_numbers(s, i);
    }
    size_t count = affordable(s, 0.25, false, LEAST_MIXED, MOST_MIXED);
    for (size_t i = 0; i < MIN(count, 24 * s->subject->knobs.count); i++)
        add_probe(s, mixed_values(s, i < compiled), any_style(s));
    return run_waiting(s);
}

/* A fault often comes back with the remainder, so one way keeps that. */
static double other_value(suite *s, size_t index, const double *values) {
    const knob *k = &s->subject->knobs.items[index];
    uint64_t *chance = &s->prober->chance;
    size_t way = chance_below(chance, 16);
    if (way == 0)
        return k->captured;
    if (k->kind != WHOLE || k->is_block || way < 6)
        return k->formulas.count ? formula_value(k, values) + (double)chance_below(chance, 64)
                                 : random_value(&s->tiling, k, chance);
    double tile = 4 * tile_for(&s->tiling, k);
    double tiles = floor(chance_fraction(chance) * (way % 2 ? 3 : 1.5 * k->captured / tile + 1));
    if (way < 12 && !k->formulas.count)
        return fmod(values[index], tile) + tiles * tile;
    double step = ldexp(1, (int)chance_below(chance, 13));
    return (floor(values[index] / step) + 1 + (double)chance_below(chance, 3)) * step;
}

static bool repair(suite *s, const terms *condition, double *values) {
    for (int i = 0; i < MOST_REPAIRS; i++) {
        KLI_SCRATCH(arena);
        launch l;
        if (!derive_launch(&arena, s->subject, s->prober->device, values, &l)) {
            memcpy(values, s->base, s->subject->knobs.count * sizeof *values);
            continue;
        }
        const term *broken = broken_term(&s->setting, condition, &l);
        if (!broken)
            return true;
        size_t index = broken->knobs[chance_below(&s->prober->chance, 2)];
        const knob *k = &s->subject->knobs.items[index];
        if (k->formulas.count && chance_below(&s->prober->chance, 2))
            index = k->formulas.items
                        ->knobs[chance_below(&s->prober->chance, k->formulas.items->count)];
        turn_knob(s->subject, values, index, other_value(s, index, values));
    }
    return false;
}

kl_status challenge(suite *s, const terms *condition, size_t broken) {
    uint64_t *chance = &s->prober->chance;
    probes failures = {0};
    EACH (p, s->evidence)
        if ((*p)->result == FAILED)
            PUSH(failures, *p);
    size_t count = MIN(affordable(s, 0.2, false, LEAST_MIXED, MOST_MIXED / 2) * (1 + broken),
                       count_of_baked(s, 0.1));
    size_t large = affordable(
        s, 0.1 * s->seconds_each / (s->prober->captured_seconds + PROBE_SECONDS), false, 2, count);
    for (size_t i = 0; i < count; i++) {
        const probe *near =
            i % 2 || !failures.count ? NULL : failures.items[chance_below(chance, failures.count)];
        double *values = near ? copy_values(s, near->launch.values) : mixed_values(s, true);
        /* The data alone may be to blame. */
        if (near && i < 2 * large && i % 4 == 0)
            values = copy_values(s, s->subject->captured);
        if (!repair(s, condition, values))
            values = copy_values(s, s->subject->captured);
        add_probe(s, values, near ? near->style : any_style(s));
    }
    s->avoided = (terms){0};
    return run_waiting(s);
}
