#include "probe/values.h"

#include <math.h>

#include "search/common.h"

enum {
    LEAST_TILE = 8,
    LARGEST_STEP = 1 << 16,
    SMALL_COUNT = 16 /* a size up to this is a radius or a number of components */
};

static void add_once(numbers *list, double value) {
    EACH (known, *list)
        if (*known == value)
            return;
    PUSH(*list, value);
}

static void add_step(numbers *list, int64_t step) {
    if (step >= 2 && step <= LARGEST_STEP)
        add_once(list, (double)step);
}

void add_tiling(tiling *t, const subject *s, const kli_device *device, const launch *captured,
                const kli_value *config) {
    kli_env env = launch_env(captured, device, config);
    int64_t block[3] = {256, 1, 1};
    int64_t tile[3] = {1, 1, 1};
    if (s->model->block.axes[0])
        kli_eval_size(&s->model->block, &env, block);
    env.block = block;
    if (s->model->divisor.axes[0])
        kli_eval_size(&s->model->divisor, &env, tile);
    for (size_t axis = 0; axis < 3; axis++) {
        add_step(&t->along[axis], block[axis]);
        add_step(&t->along[axis], tile[axis]);
    }
    for (size_t i = 0; i < s->model->tunables.count; i++)
        if (config[i].kind == KLI_INT && config[i].integer <= 1024)
            add_step(&t->tunables, config[i].integer);
}

double tile_for(const tiling *t, const knob *k) {
    double tile = LEAST_TILE;
    EACH (step, *(k->axis >= 0 ? &t->along[k->axis] : &t->tunables))
        tile = fmax(tile, *step);
    return k->axis >= 0 ? tile : fmin(fmax(tile, 32), 256);
}

numbers steps_for(const tiling *t, const knob *k) {
    numbers steps = {0};
    add_once(&steps, tile_for(t, k));
    for (int axis = 0; axis < 3; axis++)
        EACH (step, t->along[axis])
            if (k->axis < 0 || k->axis == axis)
                add_once(&steps, *step);
    EACH (step, t->tunables)
        add_once(&steps, *step);
    add_once(&steps, 4);
    add_once(&steps, 32);
    return steps;
}

static double prime_from(double value) {
    int64_t number = (int64_t)fmin(value, INT32_MAX - 1) | 1;
    for (int64_t divisor = 3; divisor * divisor <= number; divisor += 2) {
        if (number % divisor == 0) {
            number += 2;
            divisor = 1;
        }
    }
    return (double)number;
}

double small_value(const tiling *t, const knob *k) {
    double tile = tile_for(t, k);
    return k->captured > 4 * tile ? 2 * tile + fmod(k->captured, tile) : k->captured;
}

static bool is_small_count(const knob *k) {
    return k->axis < 0 && k->captured <= SMALL_COUNT;
}

double odd_value(const tiling *t, const knob *k) {
    return is_small_count(k) ? k->captured : prime_from(2.4 * tile_for(t, k));
}

#define ADD_ALL(list, ...)                                                                         \
    add_all(list, (const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

static void add_all(numbers *list, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        add_once(list, values[i]);
}

static void add_sizes(numbers *list, const tiling *t, const knob *k) {
    double tile = tile_for(t, k);
    double own = k->captured;
    ADD_ALL(list, prime_from(2.4 * tile), 1, prime_from(1.3 * own), 3 * tile, tile + 1, 2, tile - 1,
            3, tile, 5, 2 * tile - 1, 2 * tile + 1, 7, 17, own - 1, own + 1, floor(own / 2));
    numbers steps = steps_for(t, k);
    EACH (step, steps)
        ADD_ALL(list, *step, *step + 1, *step - 1, 3 * *step, floor(4.5 * *step), 2 * tile + *step);
    ADD_ALL(list, 0);
}

numbers values_for(const tiling *t, const knob *k, double base) {
    numbers all = {0};
    double own = k->captured;
    if (k->kind == FLAG || is_placement(k))
        ADD_ALL(&all, 0, 1);
    else if (k->kind == REAL)
        ADD_ALL(&all, k->is_baked ? -2.5 * own - 0.7 : 0, 0, 1, -own, 0.37 * own + 0.11,
                2.5 * own + 1.5, -0.7);
    else if (k->kind == ALIGNMENT)
        ADD_ALL(&all, 256, 64, 16, 8, 4, 2, 1);
    else if (k->is_block)
        ADD_ALL(&all, 64, 96, 256, 32, 16, 128, 8, 1024, 33, 4, 2, 1, 512);
    else if (k->formulas.count)
        ADD_ALL(&all, base + 1, 2 * base, base + 4, base + 2, base + 7, base + 16, base + 32,
                base + 3);
    else if (k->is_size && !is_small_count(k))
        add_sizes(&all, t, k);
    else
        ADD_ALL(&all, own + 1, 0, 1, own - 1, 2, 3, 2 * own + 1, 4, k->is_size ? 0 : -1, 5, 7, 8, 6,
                16, 17, 33, 64, 100, 128, 255, k->is_size ? 0 : -own - 6);
    for (int letter = 0; k->field.size == 1 && own >= 'A' && own <= 'z' && letter < 26; letter++)
        ADD_ALL(&all, 'A' + letter, 'a' + letter);
    if (k->kind == WHOLE && !k->is_block && !k->formulas.count && (k->is_size || own > SMALL_COUNT))
        add_sizes(&all, t, k);
    numbers others = {0};
    EACH (value, all)
        if (*value != base && *value >= k->least && *value <= k->most &&
            (*value > 0 || k->axis < 0))
            PUSH(others, *value);
    if (k->may_be_null)
        add_once(&others, 0);
    return others;
}

/* As often near a multiple of a step as not. */
double random_value(const tiling *t, const knob *k, uint64_t *chance) {
    numbers listed = values_for(t, k, NAN);
    if (k->kind != WHOLE || k->is_block || (is_small_count(k) && chance_below(chance, 4)))
        return listed.count ? listed.items[chance_below(chance, listed.count)] : k->captured;
    double tile = tile_for(t, k);
    double value =
        1 + floor(chance_fraction(chance) * (chance_below(chance, 3) ? 4.5 * tile : tile));
    numbers steps = steps_for(t, k);
    double step = steps.items[chance_below(chance, steps.count)];
    if (chance_below(chance, 2))
        return value;
    return ceil(value / step) * step + (const double[]){0, 0, 1, -1}[chance_below(chance, 4)];
}
