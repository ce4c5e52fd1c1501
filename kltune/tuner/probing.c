/* Gives the prober the tuner's compilers and its worker. */
#include <math.h>

#include "addons/common/clock.h"
#include "tuner/tuner.h"

/* Of the time for a capture; and seconds. */
#define PROBES_SHARE 0.12
#define LEAST_SECONDS 1.2
#define MOST_SECONDS 30.0

double probes_duration(const tuner *t) {
    double share = PROBES_SHARE * (t->deadline - t->start);
    return t->options->replay.no_verify ? 0 : fmin(share, 2 * LEAST_SECONDS);
}

/* The pool keeps them, since they are never released. */
static kl_status request_both(tuner *t, const probe *p, const kli_value *const configs[2],
                              binary *binaries[2]) {
    binaries[0] = binaries[1] = NULL;
    for (size_t side = 0; side < 2 && configs[side]; side++)
        KLI_TRY(pool_request_for(&t->pool, configs[side], &p->launch, &binaries[side]));
    return KL_OK;
}

static void order(void *user, const probe *p, const kli_value *reference, const kli_value *config) {
    request_both(user, p, (const kli_value *[]){reference, config}, (binary *[2]){0});
}

static bool is_compiling(const binary *b) {
    return b && b->state != BINARY_READY && b->state != BINARY_FAILED;
}

static void take_outcome(tuner *t, const outcome *o, probe *p) {
    bool is_candidates = o->verdict == WRONG || (o->verdict != UNFIT && t->worker.is_at_candidate);
    p->result = o->verdict == MEASURED ? PASSED : is_candidates ? FAILED : NOT_COUNTED;
    p->reason = p->result == PASSED ? NULL : FORMAT("%s", o->reason);
    p->time = o->time;
    p->written = o->written;
    p->not_zeroed = o->not_zeroed;
    p->has_changed = o->has_changed;
    p->lacks_memory = o->lacks_memory;
    p->was_fatal = t->worker.has_ended;
    t->may_be_damaged = !p->was_fatal && (t->may_be_damaged || p->result != PASSED);
}

static kl_status run(void *user, probe *p, const kli_value *reference, const kli_value *config,
                     const handling *handlings) {
    tuner *t = user;
    const kli_value *const configs[] = {reference, config};
    binary *binaries[2];
    outcome o;
    bool has_outcome = false;
    p->result = NOT_COUNTED;
    if (request_both(t, p, configs, binaries) != KL_OK)
        return KL_OK;
    while (is_compiling(binaries[0]) || is_compiling(binaries[1]) || t->worker.state != WORKER_IDLE)
        KLI_TRY(pipeline_wait(t, &o, &has_outcome));
    probe_job job = {.has_candidate = config != NULL,
                     .style = p->style,
                     .seed = p->seed,
                     .values = p->launch.values,
                     .handlings = handlings};
    encoded_image images[2];
    for (size_t side = 0; side < 2 && configs[side]; side++) {
        const binary *b = binaries[side];
        if ((p->reason = b->failure))
            return KL_OK;
        memcpy(job.configs[side], configs[side],
               t->capture->model->tunables.count * sizeof(kli_value));
        images[side] = (encoded_image){b->key, b->image, b->size};
    }
    worker_send_probe(&t->worker, &job, images, launch_time_limit(t));
    for (has_outcome = false; !has_outcome;)
        KLI_TRY(pipeline_wait(t, &o, &has_outcome));
    take_outcome(t, &o, p);
    t->probe_count++;
    return KL_OK;
}

static bool runs_here(tuner *t, const point *p) {
    const measurement *known = measurements_find(t, p);
    return is_valid_point(p, t) && (!known || known->verdict == MEASURED);
}

static prober *prober_of(tuner *t) {
    prober *p = &t->prober;
    p->compile_seconds = pool_compile_seconds(&t->pool) / (double)t->pool.size;
    p->seconds = fmax(LEAST_SECONDS, fmin(PROBES_SHARE * (t->deadline - t->start), MOST_SECONDS));
    if (p->subject)
        return p;
    p->subject = &t->subject;
    p->device = &t->device;
    p->runner = (probe_runner){order, run, t};
    p->judges_variants = t->capture->variants != NULL;
    p->chance = t->options->seed;
    if (!runs_here(t, &t->default_point)) {
        kli_value *config = NEW(kli_value, t->capture->model->tunables.count);
        bool has_own = runs_here(t, &t->baseline) || !t->measurements.best;
        config_at(t->capture->model, has_own ? &t->baseline : &t->measurements.best->point, config);
        p->stand_in = config;
    }
    return p;
}

kl_status check_can_tell(tuner *t) {
    if (t->options->replay.no_verify || t->worker.can_tell)
        return KL_OK;
    KLI_TRY(survey(prober_of(t)));
    return t->prober.can_tell
               ? KL_OK
               : BAD_FILE(
                     "the captured launch changes nothing by more than the tolerance, also with "
                     "other data, so a kernel that does nothing would pass; capture another "
                     "launch (KERNEL_LAUNCHER_CAPTURE_SKIP), or give --no-verify");
}

static bool is_compiled_in(const subject *s, const knob *k, const kli_value *config) {
    if (is_placement(k))
        return automatic_part(s->capture, config).values[KLI_RESTRICT];
    EACH (field, s->capture->variants->bindings[binding_of(s, config)].fields)
        if (field->parameter == k->field.parameter &&
            field->offset < k->field.offset + k->field.size &&
            k->field.offset < field->offset + field->size)
            return true;
    return false;
}

/* Probes leave alone what its record will require. */
static kl_status probe_variant(tuner *t, const kli_value *config, finding *f) {
    subject *s = &t->subject;
    KLI_TRY(survey(prober_of(t)));
    knob *free_knobs = s->knobs.items;
    s->knobs.items = NEW(knob, s->knobs.count + 1);
    for (size_t i = 0; i < s->knobs.count; i++) {
        knob *k = memcpy(&s->knobs.items[i], &free_knobs[i], sizeof *k);
        if ((k->is_frozen = is_compiled_in(s, k, config)))
            k->least = k->most = k->captured;
    }
    kl_status status = probe_config(&t->prober, config, true, f);
    s->knobs.items = free_knobs;
    t->prober.knows_relations = false;
    f->condition = variant_condition(s, config, f->condition);
    return status;
}

kl_status judge(tuner *t, const point *p, depth how, const finding **out) {
    static const finding nothing;
    *out = &nothing;
    if (t->options->replay.no_verify || same_point(p, &t->default_point))
        return KL_OK;
    EACH (known, t->judged) {
        if (same_point(&known->point, p) &&
            (known->depth >= how || known->finding->is_rejected ||
             (known->depth == UNTIL_FAILURE && !known->finding->condition))) {
            *out = known->finding;
            return KL_OK;
        }
    }
    kli_value *config = NEW(kli_value, t->capture->model->tunables.count);
    config_at(t->capture->model, p, config);
    finding *f = NEW(finding, 1);
    double start = kli_seconds();
    if (how == SCREENING)
        KLI_TRY(t->prober.subject ? screen_config(&t->prober, config, f) : KL_OK);
    else
        KLI_TRY(t->capture->variants ? probe_variant(t, config, f)
                                     : probe_config(prober_of(t), config, how == IN_FULL, f));
    t->probe_seconds += kli_seconds() - start;
    *out = f;
    if (how != SCREENING || f->is_rejected)
        PUSH(t->judged, (judgement){*p, how, f});
    if (!f->is_rejected)
        return KL_OK;
    outcome o = {0};
    set_failure(&o, WRONG, f->failure);
    show_rejection(t, p, f);
    return measurements_add(t, p, &o);
}
