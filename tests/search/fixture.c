#include "fixture.h"

const char program_name[] = "search_tests";
const char *const strategies[] = {"auto", "bayes", "random", "exhaustive", "block"};

kli_tunable axis_up_to(size_t count) {
    kli_value *values = NEW(kli_value, count);
    for (size_t i = 0; i < count; i++)
        values[i] = kli_int((int64_t)i + 1);
    return (kli_tunable){.name = "axis", .values = {.items = values, .count = count}};
}

space cube(size_t axis_count, size_t value_count, bool (*is_valid)(const point *, void *)) {
    kli_tunable *axes = NEW(kli_tunable, axis_count);
    for (size_t a = 0; a < axis_count; a++)
        axes[a] = axis_up_to(value_count);
    return (space){.axes = axes, .axis_count = axis_count, .block_axes = 1, .is_valid = is_valid};
}

uint64_t scatter(const point *p) {
    kli_hash hash = {0};
    kli_hash_add(&hash, p, sizeof *p);
    return hash.low >> 1;
}

bool always(const point *p, void *user) {
    (void)p, (void)user;
    return true;
}

bool one_in_a_thousand(const point *p, void *user) {
    (void)user;
    return scatter(p) % 1000 == 0;
}

bool propose_new(search *s, const space *where, table *seen, point *p) {
    memset(p, 0xff, sizeof *p);
    if (!search_propose(s, p))
        return false;
    bool is_within = true;
    for (size_t a = 0; a < KLI_MAX_TUNABLES; a++)
        is_within &= p->at[a] < (a < where->axis_count ? where->axes[a].values.count : 1);
    cr_assert(is_within && where->is_valid(p, where->user) &&
              (!where->is_mine || where->is_mine(p, where->user)));
    point *key = NEW(point, 1);
    *key = *p;
    void **slot = table_at(seen, (const char *)key, sizeof *key);
    cr_assert_null(*slot, "%s repeated a point", search_strategy(s));
    *slot = key;
    return true;
}
