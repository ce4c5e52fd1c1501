#include "bayes.h"

#include <math.h>

#include "surrogate.h"

enum {
    RANDOM_STARTS = 8, /* proposals and reports that come before the model */
    LEAST_REPORTS = 4,
    SPREAD = 32, /* candidates for a start, and the newest points that it keeps away from */
    MOST_FITTED = 128,
    LEADERS = 4,     /* the fastest points, whose neighbours are candidates */
    NEIGHBOURS = 96, /* at most, of one point */
    STRANGERS = 128, /* candidates from anywhere */
    CLIMBS = 2
};

struct bayes {
    const history *history;
    sampler *sampler;
    const traits *traits;
    surrogate *model;
    uint64_t chance;
    size_t next_fit; /* in reports */
    point candidates[STRANGERS + NEIGHBOURS];
    point choice;
    float gain; /* of the choice; negative if there is none */
};

bayes *bayes_create(const history *h, sampler *points, uint64_t seed) {
    bayes *b = NEW_IN(h->arena, bayes, 1);
    b->history = h;
    b->sampler = points;
    b->traits = traits_of(h->arena, h->space);
    b->chance = seed;
    return b;
}

/* Tukey's approximation of the normal distribution's quantile. */
static float normal_quantile(float p) {
    return 4.91F * (powf(p, 0.14F) - powf(1 - p, 0.14F));
}

/* Up to `most` trials, fastest first. Of more: the fastest, the newest, and a spread of the rest.
 */
static size_t select_trials(const history *h, size_t most, const trial **chosen) {
    size_t total = h->ranked.count, count = 0;
    size_t fastest = total <= most ? total : most / 2, newest = most / 4;
    while (count < fastest) {
        chosen[count] = h->ranked.items[count];
        count++;
    }
    for (size_t i = fastest, credit = 0; i < total; i++) {
        const trial *t = h->ranked.items[i];
        credit += most - fastest - newest;
        if (credit >= total - fastest || t->number > total - newest)
            chosen[count++] = t;
        credit %= total - fastest;
    }
    return count;
}

/* Scores come from ranks, so that failures and roughly timed slow points do not bend the model.
 * The points stand in the order of their reports, which changes least from call to call. */
static void gather(const history *h, size_t most, evidence *e) {
    const trial *chosen[MOST_SCORED];
    size_t count = select_trials(h, most, chosen);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && chosen[end]->time == chosen[first]->time)
            end++;
        float score = -normal_quantile((float)(first + end) / (float)(2 * count));
        for (size_t i = first; i < end; i++) {
            size_t row = 0;
            for (size_t j = 0; j < count; j++)
                row += chosen[j]->number < chosen[i]->number;
            e->points[row] = &chosen[i]->point;
            e->scores[row] = score;
        }
    }
    e->scored = e->count = count;
}

static void update_model(bayes *b) {
    const history *h = b->history;
    if (!b->model)
        b->model = surrogate_create(h->arena, b->traits);
    evidence e;
    if (h->ranked.count >= b->next_fit) {
        gather(h, MOST_FITTED, &e);
        surrogate_fit(b->model, &e);
        b->next_fit = h->ranked.count + 1 + least(h->ranked.count / 8, 32);
    }
    gather(h, MOST_SCORED, &e);
    for (size_t i = least(h->pending.count, MOST_PENDING); i; i--)
        e.points[e.count++] = &h->pending.items[h->pending.count - i]->point;
    surrogate_condition(b->model, &e);
}

/* Returns whether one of the candidates became the choice. */
static bool consider(bayes *b, size_t count) {
    float gains[KLI_COUNT(b->candidates)], before = b->gain;
    surrogate_gains(b->model, b->candidates, count, gains);
    for (size_t i = 0; i < count; i++)
        if (gains[i] > b->gain) {
            b->gain = gains[i];
            b->choice = b->candidates[i];
        }
    return b->gain > before;
}

/* Gives one axis another value: a near one as often as a far one, on a logarithmic scale. */
static void mutate(bayes *b, point *p) {
    const space *s = b->history->space;
    size_t a = b->traits->items[chance_below(&b->chance, b->traits->count)].axis;
    size_t count = s->axes[a].values.count, rank = b->traits->ranks[a][p->at[a]];
    size_t jump = (size_t)pow((double)count, chance_fraction(&b->chance));
    rank += chance_below(&b->chance, 2) ? jump : count - jump;
    p->at[a] = b->traits->sorted[a][rank % count];
}

/* The open points that differ from `centre` in one axis, or a sample of them; then, as
 * restrictions tie axes together, some that differ in more. */
static size_t list_neighbours(bayes *b, point centre) {
    const space *s = b->history->space;
    size_t changes = 0, count = 0;
    for (size_t a = 0; a < s->axis_count; a++)
        changes += s->axes[a].values.count - 1;
    bool is_listed = changes <= NEIGHBOURS;
    for (size_t a = 0; is_listed && a < s->axis_count; a++)
        for (size_t value = 0; value < s->axes[a].values.count; value++) {
            point *p = &b->candidates[count];
            *p = centre;
            p->at[a] = (uint16_t)value;
            count += value != centre.at[a] && history_allows(b->history, p);
        }
    size_t wanted = is_listed ? least(count + 16, NEIGHBOURS) : NEIGHBOURS;
    for (size_t tries = 0; tries < (size_t)2 * NEIGHBOURS && count < wanted; tries++) {
        point *p = &b->candidates[count];
        *p = centre;
        for (size_t i = 1 + is_listed + chance_below(&b->chance, 2); i; i--)
            mutate(b, p);
        count += history_allows(b->history, p);
    }
    return count;
}

static float crowding(const bayes *b, const trials *others, const point *p) {
    float sum = 0;
    for (size_t i = others->count - least(others->count, SPREAD); i < others->count; i++)
        sum += expf(-usual_distance(b->traits, p, &others->items[i]->point));
    return sum;
}

/* Of some random points, the farthest from the others. */
static bool spread_out(bayes *b, point *p) {
    size_t count = sampler_some(b->sampler, b->candidates, SPREAD);
    float lowest = INFINITY;
    for (const point *c = b->candidates; c < b->candidates + count; c++) {
        float crowd = crowding(b, &b->history->pending, c) + crowding(b, &b->history->reported, c);
        if (crowd < lowest) {
            lowest = crowd;
            *p = *c;
        }
    }
    return count > 0;
}

bool bayes_propose(bayes *b, point *p) {
    const trials *ranked = &b->history->ranked;
    if (ranked->count < LEAST_REPORTS ||
        ranked->count + b->history->pending.count < RANDOM_STARTS ||
        ranked->items[0]->time == LAST(*ranked)->time)
        return sampler_by_priors(b->sampler, p) || spread_out(b, p);
    update_model(b);
    b->gain = -1;
    consider(b, sampler_some(b->sampler, b->candidates, STRANGERS));
    for (size_t i = 0; i < least(LEADERS, ranked->count); i++)
        consider(b, list_neighbours(b, ranked->items[i]->point));
    if (b->gain < 0)
        return false;
    for (int climb = 0; climb < CLIMBS && consider(b, list_neighbours(b, b->choice));)
        climb++;
    *p = b->choice;
    return true;
}
