#include <math.h>
#include <stdlib.h>

#include "bayes.h"

enum {
    SMALL_SPACE = 200
};

#define LEAST_GAIN 0.02

struct search {
    kli_arena arena;
    space space;
    const char *strategy;
    uint64_t chance;
    history history;
    KLI_LIST(point) starts;
    sampler *everywhere;
    sampler *blocks; /* made at the first proposal, when the starts are known */
    bayes *model;    /* NULL for the strategies that have none */
    bool is_dry;     /* the last call found nothing */
    bool has_begun;
    size_t resumed; /* results that it had before its first proposal */
};

static const char *choose_strategy(const search *s, size_t budget) {
    bool is_exact;
    double size = search_size(s, &is_exact);
    size_t affordable = budget == SIZE_MAX ? SMALL_SPACE : budget;
    return is_exact && size <= (double)affordable ? "exhaustive" : "bayes";
}

search *search_create(const space *s, const char *strategy, size_t budget, uint64_t seed) {
    search *new = must(calloc(1, sizeof *new));
    new->space = *s;
    new->chance = seed;
    new->history = (history){.arena = &new->arena, .space = &new->space};
    new->everywhere =
        sampler_create(&new->history, UINT64_MAX, &(point){0}, chance_next(&new->chance));
    new->strategy = kli_equal(strategy, "auto") ? choose_strategy(new, budget)
                                                : must(kli_strdup(&new->arena, strategy));
    /* The time may run out before a small space does, so the model gives its order too. */
    if (kli_is_one_of(strategy, "auto bayes block"))
        new->model = bayes_create(&new->history, new->everywhere, chance_next(&new->chance));
    return new;
}

void search_destroy(search *s) {
    if (s)
        kli_arena_free(&s->arena);
    free(s);
}

const char *search_strategy(const search *s) {
    return s->strategy;
}

double search_size(const search *s, bool *is_exact) {
    return sampler_size(s->everywhere, is_exact);
}

void search_start_from(search *s, const point *p) {
    if (s->space.is_valid(p, s->space.user))
        PUSH_IN(&s->arena, s->starts, *p);
}

static bool next_start(const search *s, point *p) {
    EACH (start, s->starts)
        if (history_is_open(&s->history, start)) {
            *p = *start;
            return true;
        }
    return false;
}

static bool next_block(search *s, point *p) {
    if (!s->blocks) {
        point base = {0};
        for (size_t a = 0; a < s->space.axis_count; a++)
            base.at[a] = (uint16_t)s->space.axes[a].default_index;
        s->blocks =
            sampler_create(&s->history, s->space.block_axes,
                           s->starts.count ? s->starts.items : &base, chance_next(&s->chance));
    }
    return sampler_next(s->blocks, p);
}

static bool next_point(search *s, point *p) {
    if (next_start(s, p) || (kli_equal(s->strategy, "block") && next_block(s, p)))
        return true;
    /* A caller that polls pays for neither the model nor the priors. */
    if (s->is_dry || (!s->model && kli_equal(s->strategy, "exhaustive")))
        return sampler_next(s->everywhere, p);
    return (s->model ? bayes_propose(s->model, p) : sampler_by_priors(s->everywhere, p)) ||
           sampler_next(s->everywhere, p);
}

bool search_propose(search *s, point *p) {
    s->resumed = s->has_begun ? s->resumed : s->history.reported.count;
    s->has_begun = true;
    s->is_dry = !next_point(s, p);
    if (!s->is_dry)
        history_add(&s->history, p);
    return !s->is_dry;
}

void search_report(search *s, const point *p, double time) {
    history_report(&s->history, p, isnan(time) ? INFINITY : time);
}

bool search_has_settled(const search *s, size_t patience) {
    double to_beat = INFINITY;
    size_t tried = 0, timed = 0; /* by this search, since the last gain */
    for (size_t i = 0; i < s->history.reported.count; i++) {
        double time = s->history.reported.items[i]->time;
        if (time < to_beat) {
            to_beat = time / (1 + LEAST_GAIN);
            tried = timed = 0;
        } else if (i >= s->resumed) {
            tried++;
            timed += time < INFINITY;
        }
    }
    return tried >= patience && timed > patience / 4;
}
