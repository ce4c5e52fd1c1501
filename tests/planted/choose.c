/* From a seed to a kernel, its captured launch, and the other launches. */
#include <stdio.h>

#include "planted.h"

/* SplitMix64, so that a seed means the same with every C library. */
int draw(uint64_t *state, int least, int most) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return least + (int)((bits ^ bits >> 31) % (uint64_t)(most - least + 1));
}

static bool one_in(uint64_t *state, int count) {
    return draw(state, 1, count) == 1;
}

static bool may_alias(const subject *s) {
    return s->family->is_elementwise && !has(s, IN_PLACE) && !has(s, GATHER) && !has(s, STRIDE);
}

static int draw_size(uint64_t *state, int typical) {
    switch (draw(state, 0, 7)) {
    case 0:
        return draw(state, 1, 8);
    case 1:
        return typical;
    case 2:
        return typical / 4 * draw(state, 1, 20);
    case 3:
        return draw(state, 1, typical / 4 + 1);
    case 4:
        return draw(state, 1, typical);
    default:
        return draw(state, typical, 5 * typical);
    }
}

/* Each value stays as captured now and then, so that one change does not hide another. */
static void vary_arguments(const subject *s, launch *l, uint64_t *state) {
    static const int ranges[SCALARS][2] = {
        [GHOST] = {0, 4},  [PITCH] = {1, 9},  [STRIDE] = {1, 4},
        [FIRST] = {0, 40}, [RADIUS] = {0, 8}, [SHIFT] = {-20, 20},
        [STEPS] = {0, 6},  [MODE] = {0, 3},   [FLAG] = {0, 1}};
    int *values = l->values;
    values[PITCH] = 0;
    for (int i = GHOST; i < SCALARS; i++) {
        if (has(s, i) && !one_in(state, 5))
            values[i] = draw(state, ranges[i][0], ranges[i][1]);
    }
    values[FIRST] %= values[N];
    values[PITCH] += values[N] + 2 * values[GHOST];
}

static launch choose_captured(const subject *s, uint64_t *state) {
    launch l = {.values = {[STRIDE] = 1, [RADIUS] = 1, [STEPS] = 4}, .is_typical = true};
    l.seed = *state;
    /* Nothing needs hiding in a sound kernel, so some are captured at an odd launch. */
    const bool is_odd = !s->fault && one_in(state, 3);
    for (int i = N; i <= K; i++) {
        const int size = s->family->sizes[i];
        l.values[i] = !size ? 1 : is_odd ? draw(state, size, 2 * size) : size;
    }
    l.values[GHOST] = has(s, GHOST);
    l.values[SHIFT] = has(s, SHIFT);
    l.values[PITCH] = l.values[N] + 2 * l.values[GHOST];
    if (is_odd)
        vary_arguments(s, &l, state);
    /* kltune refuses a launch that changes nothing, as zeros or no steps may. */
    l.values[STEPS] += !l.values[STEPS];
    const bool is_stencil = s->family->optional & (BIT(RADIUS) | BIT(GHOST));
    const bool takes_zeros = !is_odd && (s->family->is_elementwise || is_stencil);
    l.data = s->fault ? s->fault->data : (enum data)draw(state, takes_zeros ? ZEROS : ONES, MIXED);
    /* Particles are usually moved in place, and a map usually is not. */
    l.is_aliased = may_alias(s) && s->family->components == 2;
    return l;
}

/* Each rotation takes the next of the families that can have this fault. */
static const family *choose_family(const fault *f, uint64_t turn) {
    const family *able[FAMILIES];
    uint64_t count = 0;
    for (int i = 0; i < FAMILIES; i++) {
        if (!f || strstr(kernel_text(families[i].name), f->name))
            able[count++] = &families[i];
    }
    MUST(!count);
    return able[turn % count];
}

subject choose_subject(uint64_t seed) {
    static const kl_type types[] = {KL_TYPE_FLOAT, KL_TYPE_DOUBLE, KL_TYPE_INT32, KL_TYPE_UINT32};
    uint64_t state = seed << 32;
    subject s = {.seed = seed};
    /* The faults are spread evenly over a rotation. */
    const uint64_t place = seed % ROTATION, before = place * FAULTS / ROTATION;
    if ((place + 1) * FAULTS / ROTATION > before)
        s.fault = &faults[before];
    s.family = choose_family(s.fault, seed / ROTATION + (s.fault ? before : place - before));

    const unsigned optional = s.family->optional | BIT(STRUCT);
    s.features = s.family->features | (optional & (unsigned)draw(&state, 0, 0xffff));
    if (s.fault)
        s.features = (s.features | (optional & s.fault->needs)) & ~s.fault->forbids;
    if (has(&s, GATHER) || has(&s, STRIDE))
        s.features &= ~BIT(IN_PLACE);
    s.type = types[draw(&state, 0, s.fault && s.fault->needs_sign ? 2 : 3)];

    const int smallest = s.family->axes == 2 ? 4 : 64, first = draw(&state, 0, 2);
    const int step = draw(&state, 1, 2), count = one_in(&state, 4) ? 3 : 2;
    for (int i = 0; i < count; i++)
        s.tiles[i] = smallest << (first + i * step) % 3;
    s.capacity = draw(&state, 2, 3) * s.family->sizes[N];
    s.captured = choose_captured(&s, &state);
    return s;
}

launch choose_launch(const subject *s, int number) {
    static const enum data cycle[] = {MIXED, LARGE, NEGATIVE, SPARSE, COUNTS, MIXED, ONES, ZEROS};
    uint64_t state = (s->seed << 32) + 1 + (uint64_t)number;
    launch l = s->captured;
    for (int i = N; i <= K && has(s, i); i++) {
        const int typical = s->family->sizes[i];
        l.values[i] = number ? draw_size(&state, typical) : draw(&state, 4 * typical, 5 * typical);
    }
    vary_arguments(s, &l, &state);
    for (int i = 0; i < BUFFERS; i++)
        l.offsets[i] = one_in(&state, 3) ? 0 : draw(&state, 1, 7);
    l.data = cycle[number % COUNT(cycle)];
    l.is_aliased = may_alias(s) && one_in(&state, 2);
    l.is_typical = false;
    l.seed = state;
    return l;
}

void describe_launch(const subject *s, const launch *l, char text[LINE]) {
    static const char *const data[] = {"zero",     "constant", "positive", "mixed",
                                       "negative", "sparse",   "large"};
    int used = 0;
    for (int i = 0; i < SCALARS; i++) {
        if (has(s, i))
            used += sprintf(text + used, "%s=%d, ", scalar_names[i], l->values[i]);
    }
    sprintf(text + used, "offsets %d %d %d, %s data%s", l->offsets[X], l->offsets[Z], l->offsets[Y],
            data[l->data], l->is_aliased ? ", x is y" : "");
}
