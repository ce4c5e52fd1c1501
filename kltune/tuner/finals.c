/* The fastest few were measured at different moments, and some were just lucky. They and the
 * default are measured again in turn, as the application will compile them, and verified each time.
 * The fastest that the probes accept wins. */
#include <math.h>
#include <stdlib.h>

#include "addons/common/clock.h"
#include "compile/cache.h"
#include "compile/image.h"
#include "statistics.h"
#include "tuner/tuner.h"

enum {
    FINALISTS = 5,
    NEW_FINALISTS = 2,
    LEAST_ROUNDS = 3,
    MOST_ROUNDS = 11
};

#define LEAST_GAIN 0.02 /* of a variant */

typedef struct finalist {
    point point;
    double times[MOST_ROUNDS];
    bool is_out;
    summary summary;
} finalist;

typedef LIST(finalist) finalists;

static double round_duration(const tuner *t) {
    double launches = (double)t->options->iterations + 1;
    double each = t->measurements.best ? t->measurements.best->time : 0;
    return launches * (FINALISTS * each + t->baseline_time) / 1000 + 0.01;
}

double finals_duration(const tuner *t) {
    return fmin(MOST_ROUNDS * round_duration(t), (t->deadline - t->start) / 5);
}

static finalist *find(const finalists *all, const point *p) {
    EACH (f, *all)
        if (same_point(&f->point, p))
            return f;
    return NULL;
}

static double time_of(const finalists *all, const point *p) {
    const finalist *f = find(all, p);
    return f && !f->is_out ? f->summary.median : 0;
}

static void enter(tuner *t, finalists *all, const point *p) {
    const measurement *known = measurements_find(t, p);
    if (!find(all, p) && is_valid_point(p, t) && (!known || known->verdict == MEASURED))
        PUSH(*all, (finalist){.point = *p});
}

/* Sees to it that the `count` fastest of the measurements from `first` on are finalists. */
static kl_status enter_fastest(tuner *t, finalists *all, size_t first, size_t count) {
    finalists fastest = {0};
    while (fastest.count < count) {
        const measurement *next = NULL;
        for (size_t i = first; i < t->measurements.all.count; i++) {
            const measurement *m = t->measurements.all.items[i];
            if (m->time < (next ? next->time : INFINITY) && !find(&fastest, &m->point))
                next = m;
        }
        if (!next)
            break;
        const finding *f;
        KLI_TRY(judge(t, &next->point, SCREENING, &f));
        if (!f->is_rejected)
            PUSH(fastest, (finalist){.point = next->point});
    }
    EACH (f, fastest)
        if (!find(all, &f->point))
            PUSH(*all, *f);
    return KL_OK;
}

static kl_status choose(tuner *t, finalists *all) {
    *all = (finalists){0};
    KLI_TRY(enter_fastest(t, all, 0, FINALISTS));
    /* The machine may have been faster when the journal's times were taken. */
    KLI_TRY(enter_fastest(t, all, t->measurements.resumed, NEW_FINALISTS));
    enter(t, all, &t->default_point);
    enter(t, all, &t->baseline);
    EACH (earlier, t->earlier_points)
        enter(t, all, earlier);
    EACH (earlier, t->unproven_points)
        enter(t, all, earlier);
    return KL_OK;
}

/* Each round starts one further on, so that none always follows the same one. */
static kl_status run_round(tuner *t, finalists *all, size_t round) {
    for (size_t i = 0; i < all->count; i++)
        if (!all->items[(i + round) % all->count].is_out)
            pipeline_submit(t, (candidate){.point = all->items[(i + round) % all->count].point},
                            true);
    while (pipeline_load(t)) {
        point p;
        outcome o;
        bool has_outcome;
        KLI_TRY(pipeline_step(t, &p, &o, &has_outcome));
        finalist *f = has_outcome ? find(all, &p) : NULL;
        if (!f)
            continue;
        f->times[round] = o.time;
        if ((f->is_out = o.verdict != MEASURED))
            KLI_TRY(measurements_add(t, &p, &o));
    }
    return KL_OK;
}

static kl_status compete(tuner *t, finalists *all) {
    size_t rounds = 0;
    KLI_TRY(mend_worker(t));
    while (rounds < LEAST_ROUNDS ||
           (rounds < MOST_ROUNDS && kli_seconds() + probes_duration(t) < t->deadline))
        KLI_TRY(run_round(t, all, rounds++));
    KLI_TRY(check_default_agrees(t));
    EACH (f, *all) { /* Another shard may have seen it fail meanwhile. */
        const measurement *known = measurements_find(t, &f->point);
        if ((f->is_out |= known && known->verdict != MEASURED))
            continue;
        f->summary = summarise(f->times, rounds);
        outcome o = {MEASURED, f->summary.median, f->summary.noise, .samples = rounds};
        KLI_TRY(measurements_journal(t, "final", &f->point, &o));
    }
    return KL_OK;
}

static kl_status cache_binary(tuner *t, const point *winner) {
    kli_value config[KLI_MAX_TUNABLES];
    binary *b;
    kli_image image;
    config_at(t->capture->model, winner, config);
    KLI_TRY(pool_request(&t->pool, config, true, &b));
    if (b->state == BINARY_READY && kli_image_decode(&heap, b->image, b->size, b->key, &image))
        kli_cache_store(b->key, &image);
    return KL_OK;
}

/* A variant costs a compile in every process, so it must gain more than chance would. */
static bool is_worth_it(const tuner *t, const finalists *all, const finalist *f) {
    const finalist *plain = find(all, &t->default_point);
    return !t->capture->variants || !plain || plain == f ||
           f->summary.median *
                   (1 + fmax(LEAST_GAIN, 2 * (f->summary.noise + plain->summary.noise))) <
               plain->summary.median;
}

/* `winner->finding` stays NULL if all are out. */
static kl_status find_winner(tuner *t, finalists *all, champion *winner) {
    for (*winner = (champion){0};;) {
        finalist *best = NULL;
        EACH (f, *all)
            if (!f->is_out && is_worth_it(t, all, f) &&
                (!best || f->summary.median < best->summary.median))
                best = f;
        if (!best)
            return KL_OK;
        const finding *found;
        KLI_TRY(judge(t, &best->point, IN_FULL, &found));
        if (!(best->is_out = found->is_rejected)) {
            *winner = (champion){best->point, best->summary.median, best->summary.noise, found};
            return KL_OK;
        }
    }
}

/* Each that fails is recorded so. If all of the best do, the next best get their turn. */
static kl_status decide(tuner *t, finalists *all, champion *winner) {
    for (bool is_open = true; is_open;) {
        KLI_TRY(choose(t, all));
        if (!all->count)
            return BAD_FILE(t->measurements.all.count
                                ? "no configuration ran and gave the right result; 'kltune report' "
                                  "lists why each failed"
                                : "no configuration meets the restrictions on this device");
        KLI_TRY(compete(t, all));
        KLI_TRY(find_winner(t, all, winner));
        size_t out = 0;
        EACH (f, *all)
            out += f->is_out;
        const measurement *best = t->measurements.best;
        is_open = !winner->finding || (out && best && !find(all, &best->point));
    }
    return KL_OK;
}

static int fastest_first(const void *a, const void *b) {
    double difference = ((const measurement *)a)->time - ((const measurement *)b)->time;
    return (difference > 0) - (difference < 0);
}

/* Sets `found->finding` if it needs no condition, and passes the finals. */
static kl_status try_as_fallback(tuner *t, const finalists *all, const point *p, champion *found) {
    const finding *f;
    KLI_TRY(judge(t, p, UNTIL_FAILURE, &f));
    if (f->is_rejected || f->condition)
        return KL_OK;
    finalist own = find(all, p) ? *find(all, p) : (finalist){.point = *p};
    if (!find(all, p))
        KLI_TRY(compete(t, &(finalists){&own, 1, 0}));
    if (!own.is_out)
        *found = (champion){*p, own.summary.median, own.summary.noise, f};
    return KL_OK;
}

/* Most that share the winner's fault fall to a single probe. The default needs none. */
static kl_status find_fallback(tuner *t, const finalists *all, const champion *winner,
                               champion *found) {
    double default_time = time_of(all, &t->default_point);
    LIST(measurement) others = {0};
    EACH (m, t->measurements.all) {
        double time = find(all, &(*m)->point) ? time_of(all, &(*m)->point) : (*m)->time;
        if ((*m)->verdict == MEASURED && (time < default_time || !(default_time > 0)) &&
            !binds_all(t, winner->finding))
            PUSH(others, (measurement){(*m)->point, .time = time});
    }
    if (others.count)
        qsort(others.items, others.count, sizeof *others.items, fastest_first);
    double end = kli_seconds() + fmax(2 * t->prober.seconds, t->deadline - kli_seconds());
    *found = (champion){0};
    for (size_t i = 0;
         i < others.count && !found->finding && (i < FINALISTS || kli_seconds() < end); i++)
        KLI_TRY(try_as_fallback(t, all, &others.items[i].point, found));
    if (default_time > 0 && (!found->finding || found->time > default_time))
        KLI_TRY(try_as_fallback(t, all, &t->default_point, found));
    return KL_OK;
}

static bool is_within_noise(const finalists *all, const champion *winner, const point *rival) {
    return time_of(all, rival) > 0 && !same_point(&winner->point, rival) &&
           is_chance_gain((summary){winner->time, winner->noise}, find(all, rival)->summary);
}

kl_status run_finals(tuner *t, tune_result *result) {
    const kli_model *model = t->capture->model;
    champion champions[2] = {0};
    finalists all;
    t->pool.keeps_all = true;
    KLI_TRY(decide(t, &all, champions));
    show_finding(t, &champions->point, champions->finding);
    if (champions->finding->condition && !t->capture->variants)
        KLI_TRY(find_fallback(t, &all, champions, champions + 1));
    bool has_both = champions[1].finding && champions[1].time > champions[0].time;
    const champion *winner = champions + (champions[1].finding && !has_both);
    bool is_idle = t->capture->variants && same_point(&winner->point, &t->default_point);

    kli_value *values = NEW(kli_value, model->tunables.count);
    config_at(model, &winner->point, values);
    *result = (tune_result){.why_not = is_idle ? "no variant is faster" : NULL,
                            .config = point_text(model, &winner->point),
                            .values = values,
                            .time = winner->time,
                            .noise = winner->noise,
                            .condition = winner->finding->condition,
                            .has_condition = winner->finding->condition &&
                                             !kli_equal(winner->finding->condition, "true"),
                            .has_bug = !t->capture->variants &&
                                       (winner->finding->failure || t->measurements.counts[WRONG]),
                            .is_within_noise = is_within_noise(&all, winner, &t->baseline),
                            .fallback = has_both ? point_text(model, &champions[1].point) : NULL,
                            .default_time = time_of(&all, &t->default_point),
                            .captured_time = time_of(&all, &t->baseline)};
    json_t *json = must(json_pack("{so ss* ss* ss*}", "config", point_json(model, &winner->point),
                                  "requires", winner->finding->condition, "differs",
                                  winner->finding->failure, "fallback", result->fallback));
    add_figures(json, winner, result->default_time);
    json_put(json, "probes", json_integer((json_int_t)t->probe_count));
    json_put(json, "probe_time", json_measured(1000 * t->probe_seconds));
    KLI_TRY(journal_add(&t->measurements.journal, "winner", json));
    for (size_t i = 0; i < 1U + has_both; i++)
        KLI_TRY(cache_binary(t, &winner[i].point));
    return write_wisdom(t, winner, is_idle ? 0 : 1U + has_both, result->default_time);
}
