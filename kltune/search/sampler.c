#include "sampler.h"

enum {
    LISTED = 1 << 18,         /* a space of up to so many combinations is walked at once */
    FIRST_FINDS = 1024,       /* enough to estimate the size of a larger one */
    LEAST_PATIENCE = 1 << 20, /* invalid combinations in a row that end a walk */
    MOST_PATIENCE = 1 << 24,
    MOST_FOREIGN = 2048, /* valid points in a row, none of them ours, that pause it */
    SMALL_EFFORT = 512,
    FULL_POOL = 1 << 15,
    PRIOR_TRIES = 1 << 15
};

struct sampler {
    const history *history;
    const space *space;
    point base;
    uint8_t axes[KLI_MAX_TUNABLES];
    size_t axis_count;
    double combinations;
    uint64_t code_count; /* 0 if there are too many to number: then a code is a point's seed */
    unsigned bits;       /* of the largest code */
    uint64_t key, chance;
    uint64_t position, tried, found, misses;
    size_t foreign;
    KLI_LIST(uint64_t) pool; /* valid codes; those of known points leave when they are met */
    size_t cursor, kept;     /* the pool's items from `kept` up to `cursor` have left */
    const double *prior_sums[KLI_MAX_TUNABLES];
    bool has_priors;
};

static void decode(const sampler *s, uint64_t code, point *p) {
    *p = s->base;
    for (size_t i = 0; i < s->axis_count; i++) {
        size_t count = s->space->axes[s->axes[i]].values.count;
        p->at[s->axes[i]] = (uint16_t)(s->code_count ? code % count : chance_below(&code, count));
        if (s->code_count)
            code /= count;
    }
}

/* Each step maps the numbers of `bits` bits one to one. */
static uint64_t shuffled(const sampler *s, uint64_t x) {
    uint64_t mask = UINT64_MAX >> (64 - s->bits), key = s->key;
    for (int round = 0; round < 4; round++, key = key >> 16 | key << 48) {
        x = (x + key) * 0xbf58476d1ce4e5b9 & mask;
        x ^= x >> (s->bits + 1) / 2;
    }
    return x;
}

static bool is_complete(const sampler *s) {
    return s->code_count && s->tried == s->code_count;
}

/* It waits for 32 times the usual gap between valid points. */
static bool has_ended(const sampler *s) {
    return is_complete(s) || s->misses >= MOST_PATIENCE ||
           (s->misses >= LEAST_PATIENCE && s->misses * s->found >= 32 * (s->tried - s->misses));
}

/* Tries one more combination. If it is valid, it is the pool's last. */
static bool step(sampler *s, point *p) {
    uint64_t code;
    do
        code = shuffled(s, s->position++);
    while (s->code_count && code >= s->code_count);
    decode(s, code, p);
    s->tried++;
    s->misses++;
    if (!s->space->is_valid(p, s->space->user))
        return false;
    s->found++;
    s->misses = 0;
    PUSH_IN(s->history->arena, s->pool, code);
    return true;
}

static const double *running_sums(kli_arena *arena, const kli_values *numbers) {
    double *sums = numbers->count ? NEW_IN(arena, double, numbers->count) : NULL;
    for (size_t i = 0; i < numbers->count; i++)
        sums[i] = (i ? sums[i - 1] : 0) + kli_as_double(numbers->items[i]);
    return sums;
}

sampler *sampler_create(const history *h, uint64_t axes, const point *base, uint64_t seed) {
    sampler *s = NEW_IN(h->arena, sampler, 1);
    *s = (sampler){
        .history = h, .space = h->space, .base = *base, .combinations = 1, .chance = seed};
    s->key = chance_next(&s->chance);
    s->code_count = 1;
    for (size_t a = 0; a < s->space->axis_count; a++) {
        if (!(axes >> a & 1))
            continue;
        const kli_tunable *axis = &s->space->axes[a];
        s->axes[s->axis_count++] = (uint8_t)a;
        s->combinations *= (double)axis->values.count;
        s->prior_sums[a] = running_sums(h->arena, &axis->priors);
        s->has_priors |= axis->priors.count > 0;
        if (__builtin_mul_overflow(s->code_count, axis->values.count, &s->code_count))
            s->code_count = 0;
    }
    s->bits = 64 - (unsigned)__builtin_clzll((s->code_count - 1) | 1);
    point p;
    while (!is_complete(s) && s->tried < LISTED &&
           (s->combinations <= LISTED || s->found < FIRST_FINDS))
        step(s, &p);
    return s;
}

double sampler_size(const sampler *s, bool *is_exact) {
    *is_exact = is_complete(s);
    return *is_exact ? (double)s->found : s->combinations * ((double)s->found / (double)s->tried);
}

static size_t pool_size(const sampler *s) {
    return s->pool.count - (s->cursor - s->kept);
}

/* Looks at the next point of the pool, which must not be empty. */
static bool look(sampler *s, point *p) {
    if (s->cursor == s->pool.count) {
        s->pool.count = s->kept;
        s->cursor = s->kept = 0;
    }
    uint64_t code = s->pool.items[s->cursor++];
    decode(s, code, p);
    if (history_find(s->history, p))
        return false;
    s->pool.items[s->kept++] = code;
    return !s->space->is_mine || s->space->is_mine(p, s->space->user);
}

bool sampler_next(sampler *s, point *p) {
    for (size_t left = pool_size(s); left; left--)
        if (look(s, p)) {
            s->foreign = 0;
            return true;
        }
    while (!has_ended(s) && s->foreign < MOST_FOREIGN) {
        if (!step(s, p) || history_find(s->history, p))
            continue;
        s->foreign = history_is_open(s->history, p) ? 0 : s->foreign + 1;
        if (!s->foreign)
            return true;
    }
    return false;
}

size_t sampler_some(sampler *s, point *points, size_t most) {
    point p;
    for (size_t i = 0; i < SMALL_EFFORT && pool_size(s) < FULL_POOL && !has_ended(s); i++)
        step(s, &p);
    size_t count = 0;
    for (size_t left = least(pool_size(s), 16 * most); left && count < most; left--)
        count += look(s, &points[count]);
    return count;
}

static uint16_t draw_value(sampler *s, size_t a) {
    const double *sums = s->prior_sums[a];
    size_t low = 0, high = s->space->axes[a].values.count - 1;
    if (!sums || sums[high] <= 0)
        return (uint16_t)chance_below(&s->chance, high + 1);
    for (double mark = chance_fraction(&s->chance) * sums[high]; low < high;) {
        size_t middle = (low + high) / 2;
        if (sums[middle] <= mark)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint16_t)low;
}

bool sampler_by_priors(sampler *s, point *p) {
    if (!s->has_priors)
        return false;
    *p = s->base;
    for (size_t tries = 0; tries < PRIOR_TRIES; tries++) {
        for (size_t i = 0; i < s->axis_count; i++)
            p->at[s->axes[i]] = draw_value(s, s->axes[i]);
        if (history_allows(s->history, p))
            return true;
    }
    return s->has_priors = false;
}
