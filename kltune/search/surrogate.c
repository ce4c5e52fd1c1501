#include "surrogate.h"

#include <math.h>

enum {
    LANES = 16, /* points that are predicted together */
    FIT_STEPS = 10
};

static const float USUAL_NOISE = 0.02F, LEAST_NOISE = 0.001F;
static const float PRIOR_SPREAD = 1.2F; /* of the logarithm of a weight */

/* What a power of two adds to a score before there is evidence, and how firmly that is held. */
static const float USUAL_BONUS = 0.4F, BONUS_FIRMNESS = 10;

/* With points in flight, only a clear gain counts, so that a batch takes longer steps. */
static const float PENDING_MARGIN = 0.5F;

struct surrogate {
    const traits *traits;
    float shifts[MOST_TRAITS + 1]; /* logarithms of weight over usual weight; last, the noise's */
    float weights[MOST_TRAITS], noise;

    const point *points[MOST_ROWS];
    size_t count;
    float levels[MOST_TRAITS][MOST_ROWS];
    float factor[MOST_ROWS][MOST_ROWS]; /* L, of the correlations L L' */
    float whitened[MOST_ROWS];          /* L^-1 (scores - trend) */
    float mean, bonus, variance, best;

    float inverse[MOST_SCORED][MOST_SCORED]; /* for fitting: row i is column i of L^-1 */
};

static float dot(const float *a, const float *b, size_t count) {
    float sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Like exp(-distance), with a longer tail. */
static inline float correlation(float distance) {
    float root = 1 / (1 + distance / 4);
    return root * root * (root * root);
}

/* Minus its derivative. */
static inline float decay(float distance) {
    return correlation(distance) / (1 + distance / 4);
}

static void distances_from(const surrogate *m, const point *p, size_t count, float *restrict out) {
    memset(out, 0, count * sizeof *out);
    for (size_t t = 0; t < m->traits->count; t++) {
        const trait *tr = &m->traits->items[t];
        float level = level_at(tr, p), weight = m->weights[t];
        for (size_t i = 0; i < count; i++)
            out[i] += weight * apart(level, m->levels[t][i]);
    }
}

/* Replaces v by L^-1 v. */
static void solve(const surrogate *m, float *v, size_t count) {
    for (size_t i = 0; i < count; i++)
        v[i] = (v[i] - dot(m->factor[i], v, i)) / m->factor[i][i];
}

/* The same for several vectors, whose items before `first` are zero. Most time is spent here. */
static void solve_lanes(const surrogate *m, float (*v)[LANES], size_t first, size_t count) {
    typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));
    for (size_t i = first; i < count; i++) {
        quad *row = (quad *)v[i], a = row[0], b = row[1], c = row[2], d = row[3];
        for (size_t j = first; j < i; j++) {
            const quad *earlier = (const quad *)v[j];
            a -= m->factor[i][j] * earlier[0];
            b -= m->factor[i][j] * earlier[1];
            c -= m->factor[i][j] * earlier[2];
            d -= m->factor[i][j] * earlier[3];
        }
        row[0] = a / m->factor[i][i];
        row[1] = b / m->factor[i][i];
        row[2] = c / m->factor[i][i];
        row[3] = d / m->factor[i][i];
    }
}

/* Extends the factor by the rows of up to LANES points. */
static void add_rows(surrogate *m, const point *const *points, size_t count) {
    size_t old = m->count;
    float v[MOST_ROWS][LANES];
    memset(v, 0, old * sizeof *v);
    for (size_t lane = 0; lane < count; lane++, m->count++) {
        m->points[m->count] = points[lane];
        for (size_t t = 0; t < m->traits->count; t++)
            m->levels[t][m->count] = level_at(&m->traits->items[t], points[lane]);
        float *row = m->factor[m->count];
        distances_from(m, points[lane], m->count, row);
        for (size_t i = 0; i < m->count; i++)
            row[i] = correlation(row[i]);
        for (size_t i = 0; i < old; i++)
            v[i][lane] = row[i];
    }
    solve_lanes(m, v, 0, old);
    for (size_t r = old; r < m->count; r++) {
        float *row = m->factor[r];
        for (size_t i = 0; i < old; i++)
            row[i] = v[i][r - old];
        for (size_t i = old; i < r; i++)
            row[i] = (row[i] - dot(m->factor[i], row, i)) / m->factor[i][i];
        row[r] = sqrtf(fmaxf(1 - dot(row, row, r), 0) + m->noise);
    }
}

static float trend(const surrogate *m, const point *p) {
    return m->mean + m->bonus * count_powers(m->traits, p);
}

/* Takes from v its part along `direction`, and returns that multiple. */
static float take_along(float *v, const float *direction, size_t count) {
    float multiple = dot(v, direction, count) / dot(direction, direction, count);
    for (size_t i = 0; i < count; i++)
        v[i] -= multiple * direction[i];
    return multiple;
}

/* The trend and the variance take their likeliest values. */
static void take_scores(surrogate *m, const evidence *e) {
    size_t n = e->scored;
    float ones[MOST_SCORED], powers[MOST_SCORED];
    m->best = e->scores[0];
    for (size_t i = 0; i < n; i++) {
        ones[i] = 1;
        powers[i] = count_powers(m->traits, e->points[i]);
        m->whitened[i] = e->scores[i];
        m->best = fmaxf(m->best, e->scores[i]);
    }
    solve(m, ones, n);
    solve(m, m->whitened, n);
    solve(m, powers, n);
    float mean_score = take_along(m->whitened, ones, n), mean_powers = take_along(powers, ones, n);
    float firmness = BONUS_FIRMNESS * dot(m->whitened, m->whitened, n) / (float)n + 1e-6F;
    m->bonus = (dot(powers, m->whitened, n) + firmness * USUAL_BONUS) /
               (dot(powers, powers, n) + firmness);
    m->mean = mean_score - m->bonus * mean_powers;
    for (size_t i = 0; i < n; i++)
        m->whitened[i] -= m->bonus * powers[i];
    m->variance = fmaxf(dot(m->whitened, m->whitened, n) / (float)n, 1e-6F);
    for (size_t i = n; i < e->count; i++) {
        m->whitened[i] = 0;
        m->best = fmaxf(m->best, trend(m, e->points[i]) + dot(m->factor[i], m->whitened, n));
    }
    m->best += PENDING_MARGIN * (float)(e->count - n) / (float)(e->count - n + 2);
}

void surrogate_condition(surrogate *m, const evidence *e) {
    size_t same = 0;
    while (same < least(m->count, e->count) && m->points[same] == e->points[same])
        same++;
    for (m->count = same; m->count < e->count;)
        add_rows(m, &e->points[m->count], least(LANES, e->count - m->count));
    take_scores(m, e);
}

static void apply_shifts(surrogate *m) {
    for (size_t t = 0; t < m->traits->count; t++)
        m->weights[t] = m->traits->items[t].usual_weight * expf(m->shifts[t]);
    m->noise = LEAST_NOISE + USUAL_NOISE * expf(m->shifts[m->traits->count]);
    m->count = 0;
}

surrogate *surrogate_create(kli_arena *arena, const traits *t) {
    surrogate *m = NEW_IN(arena, surrogate, 1);
    m->traits = t;
    apply_shifts(m);
    return m;
}

static void invert(surrogate *m) {
    for (size_t first = 0; first < m->count; first += LANES) {
        size_t lanes = least(LANES, m->count - first);
        float v[MOST_SCORED][LANES];
        memset(v, 0, m->count * sizeof *v);
        for (size_t lane = 0; lane < lanes; lane++)
            v[first + lane][lane] = 1;
        solve_lanes(m, v, first, m->count);
        for (size_t lane = 0; lane < lanes; lane++)
            for (size_t i = 0; i < m->count; i++)
                m->inverse[first + lane][i] = v[i][lane];
    }
}

/* Of the log likelihood, by each shift: half the sum of (a a' / variance - K^-1) dK, where
 * a = K^-1 (scores - trend). */
static void find_slopes(surrogate *m, float *slopes) {
    size_t n = m->count, noise = m->traits->count;
    float a[MOST_SCORED], pull[MOST_SCORED];
    invert(m);
    memset(slopes, 0, (noise + 1) * sizeof *slopes);
    for (size_t i = 0; i < n; i++) {
        const float *column = &m->inverse[i][i];
        a[i] = dot(column, &m->whitened[i], n - i);
        slopes[noise] += (a[i] * a[i] / m->variance - dot(column, column, n - i)) / 2;
        distances_from(m, m->points[i], i, pull);
        for (size_t j = 0; j < i; j++)
            pull[j] = decay(pull[j]) *
                      (dot(column, &m->inverse[j][i], n - i) - a[i] * a[j] / m->variance);
        for (size_t t = 0; t < noise; t++) {
            float sum = 0, level = m->levels[t][i];
            for (size_t j = 0; j < i; j++)
                sum += pull[j] * apart(level, m->levels[t][j]);
            slopes[t] += sum * m->weights[t];
        }
    }
    slopes[noise] *= m->noise - LEAST_NOISE;
}

/* Climbs the posterior from the last fit. Each shift has a stride of its own, which grows while
 * its slope keeps its sign. */
void surrogate_fit(surrogate *m, const evidence *e) {
    float slopes[MOST_TRAITS + 1], strides[MOST_TRAITS + 1] = {0};
    for (int step = 0; step < FIT_STEPS; step++) {
        surrogate_condition(m, e);
        find_slopes(m, slopes);
        for (size_t t = 0; t <= m->traits->count; t++) {
            float slope = slopes[t] - m->shifts[t] / (PRIOR_SPREAD * PRIOR_SPREAD);
            float growth = slope * strides[t] > 0 ? 1.2F : 0.5F;
            strides[t] = copysignf(step ? growth * strides[t] : 0.25F, slope);
            m->shifts[t] += strides[t];
        }
        apply_shifts(m);
    }
}

static float expected_gain(float lead, float deviation) {
    float z = lead / deviation;
    float below = erfcf(-z * (float)M_SQRT1_2) / 2,
          density = expf(-z * z / 2) / sqrtf(2 * (float)M_PI);
    return fmaxf(lead * below + deviation * density, 0);
}

void surrogate_gains(surrogate *m, const point *points, size_t count, float *gains) {
    for (size_t first = 0; first < count; first += LANES) {
        size_t lanes = least(LANES, count - first);
        float v[MOST_ROWS][LANES], row[MOST_ROWS], means[LANES] = {0}, explained[LANES] = {0};
        memset(v, 0, m->count * sizeof *v);
        for (size_t lane = 0; lane < lanes; lane++) {
            distances_from(m, &points[first + lane], m->count, row);
            for (size_t i = 0; i < m->count; i++)
                v[i][lane] = row[i];
        }
        for (size_t i = 0; i < m->count; i++)
            for (size_t lane = 0; lane < LANES; lane++)
                v[i][lane] = correlation(v[i][lane]);
        solve_lanes(m, v, 0, m->count);
        for (size_t i = 0; i < m->count; i++)
            for (size_t lane = 0; lane < LANES; lane++) {
                means[lane] += v[i][lane] * m->whitened[i];
                explained[lane] += v[i][lane] * v[i][lane];
            }
        for (size_t lane = 0; lane < lanes; lane++)
            gains[first + lane] =
                expected_gain(trend(m, &points[first + lane]) + means[lane] - m->best,
                              sqrtf(m->variance * fmaxf(1 - explained[lane], 1e-6F)));
    }
}
