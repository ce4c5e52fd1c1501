/* The fastest few were measured at different moments, and some were just lucky. They and the
 * default are measured again in turn, as the application will compile them, and verified each time.
 */
#include <math.h>

#include "addons/common/clock.h"
#include "compile/cache.h"
#include "compile/image.h"
#include "statistics.h"
#include "tuner/tuner.h"

enum {
    FINALISTS = 5,
    LEAST_ROUNDS = 3,
    MOST_ROUNDS = 11
};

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

static finalists choose(tuner *t) {
    finalists all = {0};
    while (all.count < FINALISTS) {
        const measurement *next = NULL;
        EACH (m, t->measurements.all)
            if ((*m)->time < (next ? next->time : INFINITY) && !find(&all, &(*m)->point))
                next = *m;
        if (!next)
            break;
        PUSH(all, (finalist){.point = next->point});
    }
    enter(t, &all, &t->default_point);
    enter(t, &all, &t->baseline);
    EACH (earlier, t->earlier_points)
        enter(t, &all, earlier);
    return all;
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

static kl_status compete(tuner *t, finalists *all, const finalist **winner) {
    size_t rounds = 0;
    while (rounds < LEAST_ROUNDS || (rounds < MOST_ROUNDS && kli_seconds() < t->deadline))
        KLI_TRY(run_round(t, all, rounds++));
    KLI_TRY(check_default_agrees(t));
    EACH (f, *all) { /* Another shard may have seen it fail meanwhile. */
        const measurement *known = measurements_find(t, &f->point);
        if ((f->is_out |= known && known->verdict != MEASURED))
            continue;
        f->summary = summarise(f->times, rounds);
        outcome o = {MEASURED, f->summary.median, f->summary.noise, rounds, 0, ""};
        KLI_TRY(measurements_journal(t, "final", &f->point, &o));
        if (!*winner || f->summary.median < (*winner)->summary.median)
            *winner = f;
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

kl_status run_finals(tuner *t, tune_result *result) {
    const finalist *winner = NULL;
    finalists all;
    t->pool.keeps_all = true;
    /* Each that fails is recorded so. If all of the best do, the next best get their turn. */
    do {
        all = choose(t);
        if (!all.count)
            return BAD_FILE(t->measurements.all.count
                                ? "no configuration ran and gave the right result"
                                : "no configuration meets the restrictions on this device");
        KLI_TRY(compete(t, &all, &winner));
        size_t out = 0;
        EACH (f, all)
            out += f->is_out;
        if (out && t->measurements.best && !find(&all, &t->measurements.best->point))
            winner = NULL;
    } while (!winner);

    result->config = point_text(t->capture->model, &winner->point);
    result->time = winner->summary.median;
    result->noise = winner->summary.noise;
    result->default_time = time_of(&all, &t->default_point);
    result->captured_time = time_of(&all, &t->baseline);
    json_t *json = must(json_pack("{so}", "config", point_json(t->capture->model, &winner->point)));
    add_figures(json, result);
    KLI_TRY(journal_add(&t->measurements.journal, "winner", json));
    KLI_TRY(cache_binary(t, &winner->point));
    return write_wisdom(t, &winner->point, result);
}
