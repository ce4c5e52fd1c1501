#include "tuner/tuner.h"

#include <math.h>
#include <sys/param.h>

#include "addons/common/clock.h"
#include "base/settings.h"
#include "diagnostics.h"
#include "spec/config.h"

enum {
    REPEATS = 3,
    LEAST_VARIANTS = 8
};

#define LEAST_AFTER_SEARCH 3.0 /* seconds */

bool is_valid_point(const point *p, void *user) {
    const tuner *t = user;
    const kli_model *model = t->capture->model;
    kli_value config[KLI_MAX_TUNABLES];
    config_at(model, p, config);
    kli_env env = {.config = config, .device = &t->device, .problem = t->capture->problem};
    /* The restrictions alone come first, since they fail without making a message. */
    return !kli_config_broken(model, &env, false) && !kli_config_broken(model, &env, true) &&
           kli_config_check(model, config, &t->device) == KL_OK &&
           (!is_variant(t->capture, config) ||
            is_sensible_variant(&t->subject, &t->device, config));
}

static void create_search(tuner *t) {
    const kli_model *model = t->capture->model;
    const tune_options *o = t->options;
    space *s = NEW(space, 1);
    *s = (space){model->tunables.items,
                 model->tunables.count,
                 model->block.tunables,
                 is_valid_point,
                 o->shard.count > 1 ? is_own_point : NULL,
                 t};
    t->search = search_create(s, o->strategy, o->evaluations, o->seed + 1000003 * o->shard.index);
}

static kl_status try_unproven(tuner *t) {
    EACH (p, t->unproven_points) {
        const finding *f;
        KLI_TRY(judge(t, p, IN_FULL, &f));
        t->needs_no_search |= !f->is_rejected && !f->condition;
    }
    return KL_OK;
}

/* The captured configuration must give the captured result, or no verdict on another means much. */
static kl_status judge_baseline(tuner *t, const point *p, const outcome *o) {
    t->keeps_order = false;
    if (o->verdict == MEASURED)
        t->baseline_time = o->time;
    bool is_wrong = t->capture->config && (o->verdict == WRONG || o->verdict == FAULTED);
    t->is_unsteady = o->verdict == WRONG;
    t->blames_wisdom = is_wrong && t->capture->ran_wisdom && !same_point(p, &t->default_point);
    if (is_wrong)
        return BAD_FILE("the captured configuration {%s} does not repeat its own launch: %s\n"
                        "Check the lengths in the spec's 'buffers'. For results that vary from run "
                        "to run, give a 'tolerance', or list the buffer in 'scratch'",
                        point_text(t->capture->model, p), o->reason);
    KLI_TRY(check_can_tell(t));
    if (!measurements_find(t, p) && is_own_point(p, t))
        KLI_TRY(measurements_add(t, p, o));
    KLI_TRY(try_unproven(t));
    return mend_worker(t);
}

/* The program may run either, and unless wisdom chose one, there is no telling which is right. */
kl_status check_default_agrees(tuner *t) {
    const measurement *of_default = measurements_find(t, &t->default_point);
    if (!t->capture->config || !of_default || of_default->verdict != WRONG)
        return KL_OK;
    t->blames_wisdom = t->capture->ran_wisdom;
    t->is_unsteady = true;
    return BAD_FILE("the default configuration disagrees with the captured one, {%s}: %s\nOne of "
                    "the two is wrong at this size, or the 'tolerance' is too narrow",
                    point_text(t->capture->model, &t->baseline), of_default->reason);
}

static bool has_budget(const tuner *t) {
    return t->measurements.all.count + pipeline_load(t) < t->options->evaluations;
}

/* Proposals come as late as keeps the compilers and the worker busy, so that they know the most. */
static bool propose(tuner *t, const point *baseline) {
    while (has_budget(t) && pool_has_idle(&t->pool) && pipeline_load(t) < 2 * t->pool.size + 1) {
        candidate next = {.may_be_dropped = true};
        if (!search_propose(t->search, &next.point))
            return false;
        if (!baseline || !same_point(&next.point, baseline))
            pipeline_submit(t, next, false);
    }
    return has_budget(t);
}

static bool is_all_measured(const tuner *t) {
    bool is_exact;
    return search_size(t->search, &is_exact) <= (double)t->measurements.all.count && is_exact;
}

/* Without --time, the finals and the probes get the time that suits a search of this length. */
static void bring_deadline_forward(tuner *t) {
    double now = kli_seconds();
    t->deadline = fmin(t->deadline, now + fmax(LEAST_AFTER_SEARCH, (now - t->start) / 4));
}

static void stop_if_settled(tuner *t) {
    size_t patience = t->options->patience;
    if (t->has_settled || !patience || !search_has_settled(t->search, patience) ||
        is_all_measured(t))
        return;
    t->has_settled = true;
    bring_deadline_forward(t);
    show_settled(t);
}

/* The first variants compile beside the kernel as written, and have most of the gain. */
static bool is_too_early(const tuner *t) {
    return t->capture->variants && t->measurements.all.count < MIN(t->pool.size, LEAST_VARIANTS);
}

static kl_status run_search(tuner *t) {
    const point baseline = t->baseline;
    bool has_baseline = is_valid_point(&baseline, t);
    /* A shard may come to own the point later, and must then measure it. */
    bool records_baseline = has_baseline && is_own_point(&baseline, t);
    if ((t->keeps_order = has_baseline))
        pipeline_submit(t, (candidate){.point = baseline}, false);
    for (;;) {
        double end = kli_seconds() + finals_duration(t) + probes_duration(t);
        t->was_cut_short |=
            end > t->deadline && !t->has_settled && !t->needs_no_search && !is_too_early(t);
        bool is_late =
            (t->was_cut_short || t->needs_no_search || t->has_settled) && !t->keeps_order;
        if (is_late)
            pipeline_cancel(t);
        bool has_more = !is_late && propose(t, records_baseline ? &baseline : NULL);
        /* If a live shard dies, its share falls to those that are left. */
        bool may_get_more = !is_late && has_budget(t) && has_live_peer(t) && !is_all_measured(t);
        if (!pipeline_load(t) && !has_more && !may_get_more)
            return KL_OK;
        point p;
        outcome o;
        bool has_outcome;
        const measurement *best = t->measurements.best;
        KLI_TRY(pipeline_step(t, &p, &o, &has_outcome));
        if (has_outcome)
            KLI_TRY(t->keeps_order && same_point(&p, &baseline) ? judge_baseline(t, &p, &o)
                                                                : measurements_add(t, &p, &o));
        KLI_TRY(t->keeps_order ? KL_OK : check_default_agrees(t));
        show_progress(t, t->measurements.best != best);
        if (has_outcome && !t->keeps_order)
            stop_if_settled(t);
    }
}

static kl_status find_device(tuner *t) {
    subject_open(&t->subject, t->capture, &t->options->replay);
    KLI_TRY(worker_start(&t->worker, &t->device));
    const char *alias = kli_setting(KLI_GPU_NAME).text;
    t->device_name = alias ? alias : t->device.name;
    return KL_OK;
}

static kl_status start_work(tuner *t) {
    worker_load(&t->worker);
    t->pool = (pool){.capture = t->capture,
                     .subject = &t->subject,
                     .backend = t->worker.backend,
                     .device = &t->device,
                     .size = t->options->jobs,
                     .no_pch = t->options->no_pch};
    t->files = NEW(struct pollfd, 1 + t->pool.size);
    KLI_TRY(pool_open(&t->pool));
    create_search(t);
    return KL_OK;
}

static void start_from_promising(tuner *t) {
    const capture *c = t->capture;
    for (const kli_auto_config *next = promising_variants(&t->subject); kli_auto_wraps(next);
         next++) {
        kli_value config[KLI_MAX_TUNABLES];
        kli_config_default(c->model, config);
        bool is_in_space = true;
        for (size_t i = 0; i < KLI_AUTO_COUNT; i++)
            is_in_space &= kli_config_choose(c->model, c->variants->own_count + i,
                                             kli_int(next->values[i]), config) == KL_OK;
        point p = point_of(c->model, config);
        if (is_in_space)
            search_start_from(t->search, &p);
    }
}

static kl_status search_and_decide(tuner *t, tune_result *result) {
    KLI_TRY(find_device(t));
    const variants *v = t->capture->variants;
    KLI_TRY(v ? survey_variants(&t->subject, &t->device) : KL_OK);
    KLI_TRY(consult_wisdom(t, &result->was_skipped));
    if ((result->was_skipped &=
         kli_equal(t->options->conflict, "ignore") && !(v && v->follows_own)))
        return KL_OK;
    KLI_TRY(start_work(t));
    search_start_from(t->search, &t->default_point);
    start_from_wisdom(t);
    if (v)
        start_from_promising(t);
    KLI_TRY(measurements_open(t));
    show_start(t);
    KLI_TRY(run_search(t));
    if (t->options->patience && !t->has_settled)
        bring_deadline_forward(t);
    show_failures(t);
    KLI_TRY(run_finals(t, result));
    return renew_wisdom(t);
}

static tuner *tuner_for(const capture *c, const tune_options *options, double deadline) {
    tuner *t = NEW(tuner, 1);
    *t = (tuner){.capture = c,
                 .options = options,
                 .start = kli_seconds(),
                 .deadline = deadline,
                 .worker = {.capture = c, .options = &options->replay, .subject = &t->subject}};
    kli_value config[KLI_MAX_TUNABLES];
    kli_config_default(c->model, config);
    t->default_point = point_of(c->model, config);
    t->baseline = c->config ? point_of(c->model, c->config) : t->default_point;
    return t;
}

static kl_status tuner_close(tuner *t, kl_status status) {
    const char *cause = FORMAT("%s", kl_last_error());
    clear_progress();
    worker_stop(&t->worker);
    pool_close(&t->pool);
    measurements_close(t);
    if (t->search)
        search_destroy(t->search);
    return status == KL_OK ? KL_OK : KLI_FAIL(status, "%s: %s", t->capture->path, cause);
}

/* The same capture, with the default's result in place of the one that wisdom gave. */
static const capture *doubted(const tuner *t) {
    capture *c = memcpy(NEW(capture, 1), t->capture, sizeof *c);
    kli_value *config = NEW(kli_value, c->model->tunables.count);
    report((place){.file = c->path}, "warning",
           "the program ran {%s}, which wisdom chose, and the default gives another result; the "
           "default's is taken to be right",
           point_text(c->model, &t->baseline));
    kli_config_default(c->model, config);
    c->config = config;
    c->ran_wisdom = false;
    c->doubts_reference = true;
    return c;
}

kl_status tune(const capture *c, const tune_options *options, double seconds, tune_result *result) {
    tuner *t = tuner_for(c, options, kli_seconds() + seconds);
    *result = (tune_result){.was_skipped = !c->model->tunables.count};
    kl_status status = tuner_close(t, result->was_skipped ? KL_OK : search_and_decide(t, result));
    result->is_unsteady = status != KL_OK && t->is_unsteady;
    result->evaluations = t->measurements.all.count;
    result->was_cut_short = t->was_cut_short;
    result->has_settled = t->has_settled;
    if (status != KL_OK && t->blames_wisdom && is_valid_point(&t->default_point, t))
        return tune(doubted(t), options, t->deadline - kli_seconds(), result);
    if (status == KL_OK)
        show_result(t, result);
    return status;
}

kl_status vet(const capture *c, const tune_options *options, const point *points, size_t count,
              vetted *v) {
    tuner *t = tuner_for(c, options, kli_seconds() + options->time);
    kl_status status = find_device(t);
    if (status == KL_OK)
        status = start_work(t);
    status = tuner_close(t, status == KL_OK ? vet_in_order(t, points, count, v) : status);
    return status != KL_OK && t->blames_wisdom ? vet(doubted(t), options, points, count, v)
                                               : status;
}

bool repeats_itself(const capture *c, const tune_options *options) {
    tuner *t = tuner_for(c, options, kli_seconds() + options->time);
    bool is_right = find_device(t) == KL_OK && start_work(t) == KL_OK;
    for (int i = 0; i < REPEATS && is_right; i++)
        is_right = replay_once(t, &t->default_point, &is_right) == KL_OK && is_right;
    tuner_close(t, KL_OK);
    return is_right;
}
