/* Verifies and probes configurations that another tuner has measured. */
#include "addons/common/clock.h"
#include "tuner/tuner.h"

kl_status replay_once(tuner *t, const point *p, bool *is_right) {
    point measured;
    outcome o;
    bool has_outcome = false;
    KLI_TRY(mend_worker(t));
    pipeline_submit(t, (candidate){.point = *p}, true);
    while (!has_outcome)
        KLI_TRY(pipeline_step(t, &measured, &o, &has_outcome));
    *is_right = o.verdict == MEASURED;
    if (!*is_right)
        show_rejection(t, p, &(finding){.failure = o.reason});
    return measurements_add(t, p, &o);
}

kl_status vet_in_order(tuner *t, const point *points, size_t count, vetted *v) {
    bool is_right = true;
    *v = (vetted){.best = SIZE_MAX, .fallback = SIZE_MAX};
    t->pool.keeps_all = true;
    if (is_valid_point(&t->default_point, t))
        KLI_TRY(replay_once(t, &t->default_point, &is_right));
    KLI_TRY(check_default_agrees(t));
    KLI_TRY(check_can_tell(t));
    for (size_t i = 0; i < count && v->fallback == SIZE_MAX; i++) {
        bool is_first = v->best == SIZE_MAX;
        const finding *f;
        if (!is_valid_point(&points[i], t))
            continue;
        KLI_TRY(replay_once(t, &points[i], &is_right));
        if (!is_right)
            continue;
        KLI_TRY(judge(t, &points[i], is_first ? IN_FULL : UNTIL_FAILURE, &f));
        if (f->is_rejected || (!is_first && f->condition))
            continue;
        *(is_first ? &v->best : &v->fallback) = i;
        if (is_first)
            show_finding(t, &points[i], v->finding = f);
        if (is_first && (!f->condition || binds_all(t, f)))
            break;
    }
    return KL_OK;
}
