/* What every strategy promises, whatever the times. */
#include "fixture.h"

static bool two_in_three(const point *p, void *user) {
    (void)user;
    return scatter(p) % 3 != 0;
}

static bool never(const point *p, void *calls) {
    (void)p;
    ++*(size_t *)calls;
    return false;
}

static size_t count_valid(const space *s) {
    size_t count = 0;
    for (point p = {0};;) {
        count += s->is_valid(&p, s->user);
        size_t a = 0;
        while (a < s->axis_count && ++p.at[a] == s->axes[a].values.count)
            p.at[a++] = 0;
        if (a == s->axis_count)
            return count;
    }
}

static kli_values any_values(size_t count, bool are_priors) {
    kli_value *values = NEW(kli_value, count);
    uint64_t kind = are_priors ? 0 : random_below(4);
    for (size_t i = 0; i < count; i++) {
        int64_t n = (int64_t)(are_priors ? random_below(3) : (i * 5 + 3) % 7);
        kli_value kinds[] = {kli_int(n), kli_double((double)n - 2.5),
                             kli_string(text_of("v%zu", i)),
                             count == 2 ? kli_bool(i) : kli_int(1 << n)};
        values[i] = kinds[kind];
    }
    return (kli_values){.items = values, .count = count};
}

static space any_small_space(size_t axis_count) {
    kli_tunable *axes = NEW(kli_tunable, axis_count);
    for (size_t a = 0; a < axis_count; a++) {
        size_t count = 1 + random_below(5);
        axes[a] = (kli_tunable){"axis", any_values(count, false),
                                any_values(random_below(3) ? 0 : count, true), random_below(count)};
    }
    return (space){
        axes, axis_count, random_below(1 << axis_count), random_below(2) ? always : two_in_three,
        NULL, NULL};
}

static double any_time(void) {
    return random_below(5) ? 1 + (double)random_below(20) : INFINITY;
}

Test(search, proposes_each_valid_point_once_whatever_the_order_of_reports) {
    for (size_t round = 0; round < 100; round++) {
        space where = any_small_space(round / 20);
        search *s = search_create(&where, strategies[round % 5], 10, round);
        bool is_exact;
        SAME(search_size(s, &is_exact), count_valid(&where));
        cr_assert(is_exact);
        table seen = {0};
        point all[625];
        for (size_t count = 0; propose_new(s, &where, &seen, &all[count]); count++)
            for (uint64_t reports = random_below(4); reports; reports--)
                search_report(s, &all[random_below(count + 1)], any_time());
        SAME(seen.count, count_valid(&where));
        cr_assert_not(search_propose(s, all));
        search_destroy(s);
    }
}

Test(search, finds_every_one_of_a_few_valid_points_past_those_listed_at_once) {
    space where = cube(4, 25, one_in_a_thousand);
    search *s = search_create(&where, "exhaustive", SIZE_MAX, 0);
    table seen = {0};
    for (point p; propose_new(s, &where, &seen, &p);)
        continue;
    SAME(seen.count, count_valid(&where));
    search_destroy(s);
}

Test(search, samples_and_estimates_huge_sparse_spaces) {
    const space spaces[] = {cube(9, 10, one_in_a_thousand), cube(64, 4096, one_in_a_thousand)};
    for (size_t i = 0; i < 10; i++) {
        const space *where = &spaces[i / 5];
        search *s = search_create(where, strategies[i % 5], SIZE_MAX, i);
        bool is_exact;
        double truth = pow((double)where->axes->values.count, (double)where->axis_count) / 1000;
        cr_assert_float_eq(search_size(s, &is_exact) / truth, 1, 0.25);
        cr_assert_not(is_exact);
        table seen = {0};
        for (point p; seen.count < 30; search_report(s, &p, any_time()))
            cr_assert(propose_new(s, where, &seen, &p));
        search_destroy(s);
    }
}

Test(search, gives_up_on_an_empty_space_and_then_tries_nothing) {
    for (size_t i = 0; i < 10; i++) {
        size_t calls = 0;
        space where = cube(i < 5 ? 2 : 12, 10, never);
        where.user = &calls;
        search *s = search_create(&where, strategies[i % 5], SIZE_MAX, i);
        point p = {0};
        search_start_from(s, &p);
        cr_assert_not(search_propose(s, &p));
        cr_assert(calls > 0 && calls < 2000000);
        calls = 0;
        cr_assert_not(search_propose(s, &p));
        SAME(calls, 0);
        search_destroy(s);
    }
}

/* The share has a bit for each of three parts of the space. */
static bool is_in_share(const point *p, void *share) {
    return *(unsigned *)share >> scatter(p) / 3 % 3 & 1;
}

Test(search, searches_share_a_space_and_take_over_from_one_that_ends) {
    for (size_t strategy = 0; strategy < KLI_COUNT(strategies); strategy++) {
        unsigned shares[] = {1, 2, 4};
        space where[3];
        search *s[3];
        for (size_t i = 0; i < 3; i++) {
            where[i] = cube(3, 6, two_in_three);
            where[i].is_mine = is_in_share;
            where[i].user = &shares[i];
            s[i] = search_create(&where[i], strategies[strategy], 10, i);
            search_start_from(s[i], &(point){{1, 2, 3}});
        }
        table seen = {0};
        for (size_t turn = 0; turn < 600; turn++) {
            size_t who = turn % (turn < 30 ? 3 : 2);
            if (turn == 300) {
                cr_assert_lt(seen.count, count_valid(where));
                shares[0] |= shares[2];
            }
            point p;
            double time = any_time();
            if (propose_new(s[who], &where[who], &seen, &p))
                for (size_t i = 0; i < 3; i++)
                    search_report(s[i], &p, time);
        }
        SAME(seen.count, count_valid(where));
        for (size_t i = 0; i < 3; i++)
            search_destroy(s[i]);
    }
}

Test(search, waits_for_a_share_of_a_huge_space) {
    unsigned share = 0;
    space where = cube(12, 10, always);
    where.is_mine = is_in_share;
    where.user = &share;
    search *s = search_create(&where, "random", SIZE_MAX, 0);
    table seen = {0};
    point p;
    cr_assert_not(search_propose(s, &p));
    share = 2;
    while (seen.count < 2000)
        cr_assert(propose_new(s, &where, &seen, &p));
    search_destroy(s);
}

static bool first_is_not_zero(const point *p, void *user) {
    (void)user;
    return p->at[0];
}

Test(search, starts_come_first_unless_invalid_or_known) {
    space where = cube(2, 30, first_is_not_zero);
    const point starts[] = {{{0, 1}}, {{7, 2}}, {{7, 2}}, {{4, 3}}, {{5, 4}}};
    for (size_t i = 0; i < KLI_COUNT(strategies); i++) {
        search *s = search_create(&where, strategies[i], SIZE_MAX, 0);
        for (size_t j = 0; j < KLI_COUNT(starts); j++)
            search_start_from(s, &starts[j]);
        search_report(s, &starts[3], 1);
        point p;
        cr_assert(search_propose(s, &p) && p.at[0] == 7 && p.at[1] == 2);
        cr_assert(search_propose(s, &p) && p.at[0] == 5 && p.at[1] == 4);
        search_destroy(s);
    }
}

Test(search, block_first_varies_only_the_block_axes) {
    for (int has_start = 0; has_start < 2; has_start++) {
        space where = cube(3, 5, first_is_not_zero);
        where.block_axes = 5;
        ((kli_tunable *)where.axes)[1].default_index = 2;
        search *s = search_create(&where, "block", SIZE_MAX, 0);
        if (has_start)
            search_start_from(s, &(point){{1, 4, 1}});
        table seen = {0};
        for (point p; propose_new(s, &where, &seen, &p); search_report(s, &p, any_time()))
            SAME(p.at[1] == (has_start ? 4 : 2), seen.count <= 20);
        search_destroy(s);
    }
}

Test(search, priors_weigh_the_random_starts) {
    space where = cube(4, 20, always);
    kli_value priors[20] = {[3] = kli_int(1), [8] = kli_double(4)};
    ((kli_tunable *)where.axes)->priors = (kli_values){.items = priors, .count = 20};
    for (size_t i = 0; i < 2; i++) {
        search *s = search_create(&where, i ? "bayes" : "random", SIZE_MAX, 0);
        size_t counts[20] = {0};
        for (size_t n = 0; n < 300; n++) {
            point p;
            cr_assert(search_propose(s, &p));
            counts[p.at[0]]++;
        }
        SAME(counts[3] + counts[8], 300);
        cr_assert(counts[3] > 30 && counts[3] < 90, "%zu", counts[3]);
        search_destroy(s);
    }
}

static bool picks(const char *strategy, size_t value_count, size_t budget) {
    space where = cube(2, value_count, always);
    search *s = search_create(&where, "auto", budget, 0);
    bool is_same = kli_equal(search_strategy(s), strategy);
    search_destroy(s);
    return is_same;
}

Test(search, auto_is_exhaustive_when_it_can_finish) {
    cr_assert(picks("exhaustive", 10, SIZE_MAX));
    cr_assert(picks("exhaustive", 30, 900));
    cr_assert(picks("bayes", 30, 899));
    cr_assert(picks("bayes", 30, SIZE_MAX));
}

static uint64_t course_of(const char *strategy, uint64_t seed) {
    space where = cube(5, 8, two_in_three);
    search *s = search_create(&where, strategy, SIZE_MAX, seed);
    uint64_t course = 0;
    point p;
    for (size_t n = 0; n < 40 && search_propose(s, &p); n++) {
        course = 3 * course + scatter(&p);
        search_report(s, &p, 1 + p.at[0] + p.at[1]);
    }
    search_destroy(s);
    return course;
}

Test(search, the_seed_decides_the_course) {
    for (size_t i = 0; i < KLI_COUNT(strategies); i++) {
        cr_assert_eq(course_of(strategies[i], 1), course_of(strategies[i], 1));
        cr_assert_neq(course_of(strategies[i], 1), course_of(strategies[i], 2));
    }
}
