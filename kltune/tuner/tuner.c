#include "tuner/tuner.h"

#include "addons/common/clock.h"
#include "base/settings.h"
#include "spec/config.h"

bool is_valid_point(const point *p, void *user) {
    const tuner *t = user;
    const kli_model *model = t->capture->model;
    kli_value config[KLI_MAX_TUNABLES];
    config_at(model, p, config);
    kli_env env = {.config = config, .device = &t->device, .problem = t->capture->problem};
    /* The restrictions alone come first, since they fail without making a message. */
    return !kli_config_broken(model, &env, false) && !kli_config_broken(model, &env, true) &&
           kli_config_check(model, config, &t->device) == KL_OK;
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

/* The captured configuration must give the captured result, or no verdict on another means much. */
static kl_status judge_baseline(tuner *t, const point *p, const outcome *o) {
    t->keeps_order = false;
    if (o->verdict == MEASURED)
        t->baseline_time = o->time;
    if (t->capture->config && (o->verdict == WRONG || o->verdict == FAULTED))
        return BAD_FILE("the captured configuration {%s} does not repeat its own launch: %s\n"
                        "Check the lengths in the spec's 'buffers'. For results that vary from run "
                        "to run, give a 'tolerance', or --scratch BUFFER",
                        point_text(t->capture->model, p), o->reason);
    return !measurements_find(t, p) && is_own_point(p, t) ? measurements_add(t, p, o) : KL_OK;
}

/* The program may run either, and there is no telling which is right. */
kl_status check_default_agrees(const tuner *t) {
    const measurement *of_default = measurements_find(t, &t->default_point);
    if (!t->capture->config || !of_default || of_default->verdict != WRONG)
        return KL_OK;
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

static kl_status run_search(tuner *t) {
    const point baseline = t->baseline;
    bool has_baseline = is_valid_point(&baseline, t);
    /* A shard may come to own the point later, and must then measure it. */
    bool records_baseline = has_baseline && is_own_point(&baseline, t);
    if ((t->keeps_order = has_baseline))
        pipeline_submit(t, (candidate){.point = baseline}, false);
    for (;;) {
        bool is_late = kli_seconds() + finals_duration(t) > t->deadline && !t->keeps_order;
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
    }
}

static kl_status search_and_decide(tuner *t, tune_result *result) {
    const capture *c = t->capture;
    KLI_TRY(worker_start(&t->worker, &t->device));
    const char *alias = kli_setting(KLI_GPU_NAME).text;
    t->device_name = alias ? alias : t->device.name;
    KLI_TRY(consult_wisdom(t, &result->was_skipped));
    if ((result->was_skipped &= kli_equal(t->options->conflict, "ignore")))
        return KL_OK;
    worker_load(&t->worker);
    t->pool = (pool){.capture = c,
                     .backend = t->worker.backend,
                     .device = &t->device,
                     .size = t->options->jobs,
                     .no_pch = t->options->no_pch};
    t->files = NEW(struct pollfd, 1 + t->pool.size);
    KLI_TRY(pool_open(&t->pool));
    create_search(t);
    search_start_from(t->search, &t->default_point);
    start_from_wisdom(t);
    KLI_TRY(measurements_open(t));
    show_start(t);
    KLI_TRY(run_search(t));
    show_failures(t);
    return run_finals(t, result);
}

kl_status tune(const capture *c, const tune_options *options, double seconds, tune_result *result) {
    tuner *t = NEW(tuner, 1);
    *t = (tuner){.capture = c,
                 .options = options,
                 .start = kli_seconds(),
                 .worker = {.capture = c, .options = &options->replay}};
    t->deadline = t->start + seconds;
    kli_value config[KLI_MAX_TUNABLES];
    kli_config_default(c->model, config);
    t->default_point = point_of(c->model, config);
    t->baseline = c->config ? point_of(c->model, c->config) : t->default_point;
    *result = (tune_result){.was_skipped = !c->model->tunables.count};
    kl_status status = result->was_skipped ? KL_OK : search_and_decide(t, result);
    const char *cause = FORMAT("%s", kl_last_error());
    clear_progress();
    worker_stop(&t->worker);
    pool_close(&t->pool);
    measurements_close(t);
    if (t->search)
        search_destroy(t->search);
    if (status != KL_OK)
        return KLI_FAIL(status, "%s: %s", c->path, cause);
    show_result(t, result);
    return KL_OK;
}
