/* Made-up spaces. */
#ifndef TESTS_SEARCH_FIXTURE_H
#define TESTS_SEARCH_FIXTURE_H

#include <math.h>

#include "search/search.h"
#include "support.h"
#include "util.h"

extern const char *const strategies[5];

/* Of the values 1 to `count`. */
kli_tunable axis_up_to(size_t count);
space cube(size_t axis_count, size_t value_count, bool (*is_valid)(const point *, void *));

/* Looks random, and is always the same for one point. */
uint64_t scatter(const point *p);

bool always(const point *p, void *user);
bool one_in_a_thousand(const point *p, void *user);

/* Proposes, and checks that the point is within the space, valid, the search's own and not in
 * `seen`, which it joins. */
bool propose_new(search *s, const space *where, table *seen, point *p);

#endif
