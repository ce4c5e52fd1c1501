/* The model must beat chance on spaces of several kinds. Each space's least time is about 1. */
#include "fixture.h"

typedef double timer(const space *where, const point *p);

/* Smooth, with its best at no power of two. */
static double bowl(const space *where, const point *p) {
    double time = 1;
    for (size_t a = 0; a < where->axis_count; a++) {
        const kli_values *values = &where->axes[a].values;
        double place = kli_as_double(values->items[p->at[a]]) / (double)values->count;
        time += 4 * pow(place - (a % 2 ? 0.3 : 0.7), 2);
    }
    return time;
}

/* Larger is faster, up to where it fails. */
static double cliff(const space *where, const point *p) {
    (void)where;
    double work = (p->at[0] + 1) * (p->at[1] + 1) * (p->at[2] + 1);
    return work > 300 ? INFINITY : sqrt(300 / work) + 0.1 * fabs(p->at[3] - 6.0);
}

/* Values have no order. */
static double choices(const space *where, const point *p) {
    double time = 1;
    for (size_t a = 0; a < where->axis_count; a++)
        time *= 1 + 0.1 * (double)((p->at[a] * (size_t)3 + a) % 5);
    return time;
}

static double three_axes_matter(const space *where, const point *p) {
    space part = *where;
    part.axis_count = 3;
    return bowl(&part, p) * (1 + (double)(scatter(p) % 100) / 5000);
}

static double mean_score(const space *where, timer *time_of, const char *strategy, size_t jobs) {
    enum {
        SEEDS = 3,
        EVALUATIONS = 100
    };
    double sum = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        search *s = search_create(where, strategy, EVALUATIONS, seed);
        point points[EVALUATIONS];
        double best = INFINITY;
        for (size_t done = 0, proposed = 0; done < EVALUATIONS; done++) {
            while (proposed < EVALUATIONS && proposed < done + jobs)
                cr_assert(search_propose(s, &points[proposed++]));
            search_report(s, &points[done], time_of(where, &points[done]));
            best = fmin(best, time_of(where, &points[done]));
        }
        sum += 1 / best;
        search_destroy(s);
    }
    return sum / SEEDS;
}

/* At least a third of what random search leaves is gained. */
static void leads(space where, timer *time_of) {
    double chance = mean_score(&where, time_of, "random", 1);
    double alone = mean_score(&where, time_of, "bayes", 1);
    double batched = mean_score(&where, time_of, "bayes", 16);
    cr_log_info("random %.3f, bayes %.3f, with 16 in flight %.3f", chance, alone, batched);
    cr_assert_gt(fmin(alone, batched), chance + (1 - chance) / 3);
}

Test(model, descends_a_bowl_whose_values_are_listed_out_of_order) {
    space where = cube(6, 20, always);
    for (size_t a = 0; a < where.axis_count; a++)
        for (int64_t i = 0; i < 20; i++)
            ((kli_value *)where.axes[a].values.items)[i] = kli_int(i * 7 % 20 + 1);
    leads(where, bowl);
}

Test(model, descends_a_bowl_with_long_axes) {
    leads(cube(5, 4096, always), bowl);
}

static bool sum_is_a_multiple(const point *p, void *user) {
    (void)user;
    return (p->at[0] + p->at[1] + p->at[2]) % 10 == 4 &&
           (p->at[3] + p->at[4] + p->at[5]) % 10 == 0 && (p->at[6] + p->at[7] + p->at[8]) % 10 == 4;
}

Test(model, moves_where_no_single_change_is_valid) {
    leads(cube(9, 10, sum_is_a_multiple), bowl);
}

Test(model, finds_the_edge_of_failure) {
    leads(cube(4, 20, always), cliff);
}

Test(model, learns_strings) {
    space where = cube(8, 5, always);
    for (size_t a = 0; a < where.axis_count; a++)
        for (size_t i = 0; i < 5; i++)
            ((kli_value *)where.axes[a].values.items)[i] = kli_string(text_of("way%zu", i));
    leads(where, choices);
}

Test(model, learns_which_axes_matter) {
    leads(cube(12, 40, always), three_axes_matter);
}

static double best_of_next(search *s, const space *where, size_t count) {
    double best = INFINITY;
    for (point p; count--; best = fmin(best, bowl(where, &p)))
        cr_assert(search_propose(s, &p));
    return best;
}

Test(model, learns_from_a_long_journal_as_last_reported) {
    space where = cube(8, 10, always);
    search *s = search_create(&where, "bayes", SIZE_MAX, 0);
    point *journal = NEW(point, 5000);
    double best = INFINITY;
    for (size_t i = 0; i < 5000; i++) {
        for (size_t a = 0; a < where.axis_count; a++)
            journal[i].at[a] = (uint16_t)random_below(10);
        search_report(s, &journal[i], 1 / bowl(&where, &journal[i]));
        best = fmin(best, bowl(&where, &journal[i]));
    }
    for (size_t i = 0; i < 5000; i++)
        search_report(s, &journal[i], bowl(&where, &journal[i]));
    cr_assert_lt(best_of_next(s, &where, 80), best);
    search_destroy(s);
}

Test(quality, a_small_space_is_measured_best_first) {
    space small = cube(2, 14, always);
    for (uint64_t seed = 0; seed < 5; seed++) {
        search *s = search_create(&small, "auto", SIZE_MAX, seed);
        double best = INFINITY;
        size_t count = 0, best_at = 0;
        for (point p; search_propose(s, &p); count++) {
            search_report(s, &p, bowl(&small, &p));
            best_at = bowl(&small, &p) < best ? count : best_at;
            best = fmin(best, bowl(&small, &p));
        }
        SAME(count, 14 * 14);
        cr_assert_lt(best_at, 50);
        search_destroy(s);
    }
}

Test(quality, a_search_has_settled_once_only_noise_was_gained_for_long) {
    space where = cube(3, 10, always);
    search *s = search_create(&where, "random", SIZE_MAX, 0);
    const double times[] = {INFINITY, INFINITY, INFINITY, INFINITY, 9, 5, 6, 4.99, 4.95, 4, 7};
    for (size_t i = 0; i < KLI_COUNT(times); i++) {
        point p;
        cr_assert(search_propose(s, &p));
        search_report(s, &p, times[i]);
        SAME(search_has_settled(s, 3), i == 8);
    }
    search_destroy(s);
}

Test(quality, neither_a_journal_nor_failures_settle_a_search) {
    space where = cube(3, 10, always);
    search *s = search_create(&where, "random", SIZE_MAX, 0);
    for (uint16_t i = 0; i < 10; i++)
        search_report(s, &(point){{i}}, 1);
    for (size_t i = 0; i < 13; i++) {
        point p;
        cr_assert(search_propose(s, &p));
        search_report(s, &p, i < 10 ? INFINITY : 1);
        SAME(search_has_settled(s, 8), i == 12);
    }
    search_destroy(s);
}
