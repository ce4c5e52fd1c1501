#include "probe/suite.h"

#include <math.h>

#include "addons/common/clock.h"
#include "base/log.h"
#include "search/common.h"
#include "spec/config.h"

enum {
    MOST_DEATHS = 24,
    DEATHS_OF_ONE_KNOB = 2,
    MOST_GROWTH = 1 << 30, /* bytes, beyond the capture's */
    ENOUGH_ON_DEVICE = 256 << 20,
    ENOUGH_ON_HOST = 8 << 20
};

#define QUICK_LAUNCH 20.0 /* milliseconds */

void suite_open(suite *s, prober *p, const kli_value *config) {
    *s = (suite){.prober = p,
                 .subject = p->subject,
                 .config = config,
                 .setting = {p->subject, p->device, &s->tiling, &p->captured},
                 .of_knobs = NEW(experience, p->subject->knobs.count)};
    add_tiling(&s->tiling, p->subject, p->device, &p->captured, p->defaults);
    if (config)
        add_tiling(&s->tiling, p->subject, p->device, &p->captured, config);
}

double *copy_values(const suite *s, const double *values) {
    size_t count = s->subject->knobs.count;
    return memcpy(NEW(double, count), values, count * sizeof *values);
}

static bool has_captured_values(const suite *s, const double *values) {
    for (size_t i = 0; i < s->subject->knobs.count; i++)
        if (values[i] != s->subject->captured[i])
            return false;
    return true;
}

static bool can_run(const suite *s, const launch *l, const kli_value *config) {
    kli_env env = launch_env(l, s->prober->device, config);
    return !kli_config_broken(s->subject->model, &env, true);
}

static const kli_value *reference_for(const suite *s, const launch *l) {
    const prober *p = s->prober;
    return p->stand_in && (has_captured_values(s, l->values) || !can_run(s, l, p->defaults))
               ? p->stand_in
               : p->defaults;
}

static bool is_small_enough(const suite *s, const launch *l) {
    const prober *p = s->prober;
    double bytes = 0;
    EACH (b, s->subject->buffers)
        bytes +=
            (double)buffer_size(s->subject, b, l, p->device, s->config ? s->config : p->defaults);
    double captured = (double)s->subject->captured_bytes;
    bool is_host = kli_equal(p->device->location, "host");
    return bytes <= fmax(fmin(4 * captured, captured + MOST_GROWTH),
                         is_host ? ENOUGH_ON_HOST : ENOUGH_ON_DEVICE);
}

probe *add_probe(suite *s, const double *values, data_style style) {
    probe made = {.style = style, .seed = chance_next(&s->prober->chance), .knob = NO_INDEX};
    if (!derive_launch(&heap, s->subject, s->prober->device, values, &made.launch) ||
        !can_run(s, &made.launch, reference_for(s, &made.launch)) ||
        (s->config && !can_run(s, &made.launch, s->config)) ||
        !(has_captured_values(s, values) || is_small_enough(s, &made.launch)))
        return NULL;
    PUSH(s->waiting, memcpy(NEW(probe, 1), &made, sizeof made));
    return LAST(s->waiting);
}

/* Mixed signs show a dropped term best, since a sum of them stays small. */
data_style any_style(suite *s) {
    uint64_t *chance = &s->prober->chance;
    data_style style =
        chance_below(chance, 2) ? SIGNED : (data_style)chance_below(chance, STYLE_COUNT);
    return s->can_take[style] ? style : POSITIVE;
}

bool is_settled(const suite *s) {
    return s->fatal || s->is_refuted || (s->failures && s->stops_at_failure) ||
           s->deaths >= MOST_DEATHS;
}

/* 0 unless that is what the probe is about. */
static double alignment_tried(const suite *s, const probe *p) {
    return p->knob != NO_INDEX && s->subject->knobs.items[p->knob].kind == ALIGNMENT
               ? p->launch.values[p->knob]
               : 0;
}

static bool is_worth_running(const suite *s, const probe *p, const probe *before) {
    if (p->is_rung && (!before || before->result != PASSED || before->time > QUICK_LAUNCH))
        return false;
    if (alignment_tried(s, p) > 0 && alignment_tried(s, p) <= s->prober->faulty_alignment)
        return false;
    return (p->knob == NO_INDEX || s->of_knobs[p->knob].deaths < DEATHS_OF_ONE_KNOB) &&
           !broken_term(&s->setting, &s->avoided, &p->launch);
}

static void log_probe(const suite *s, const probe *p) {
    static const char *const results[] = {"was not run", "does not count", "passed", "failed"};
    KLI_SCRATCH(arena);
    kli_text text = {.arena = &arena};
    for (size_t i = 0; i < s->subject->knobs.count; i++)
        if (p->launch.values[i] != s->subject->captured[i])
            kli_text_format(&text, ", %s = %.10g", s->subject->knobs.items[i].name,
                            p->launch.values[i]);
    kli_log(KL_LOG_DEBUG, "probe with data %d%s %s%s%s", (int)p->style, string_of(&text),
            results[p->result], p->reason ? ": " : "", p->reason ? p->reason : "");
}

static void learn_from(suite *s, probe *p) {
    log_probe(s, p);
    s->deaths += p->was_fatal;
    if (s->prober->judges_variants && p->was_fatal && p->result == NOT_COUNTED)
        s->prober->faulty_alignment = fmax(s->prober->faulty_alignment, alignment_tried(s, p));
    if (p->knob != NO_INDEX) {
        experience *e = &s->of_knobs[p->knob];
        e->deaths += p->was_fatal && p->result == NOT_COUNTED;
        e->is_fussy |= p->result == NOT_COUNTED;
        if (p->result != NOT_COUNTED && !p->is_rung)
            PUSH(e->counted, p->launch.values[p->knob]);
    }
    if (p->result == NOT_COUNTED)
        return;
    PUSH(s->evidence, p);
    s->failures += p->result == FAILED;
    s->is_refuted |= p->result == FAILED && !p->was_fatal && s->prober->judges_variants;
    if (p->result == FAILED && has_captured_values(s, p->launch.values))
        s->fatal = p;
    if (p->result == FAILED && p->was_fatal &&
        !find_condition(&s->setting, &s->evidence, &s->avoided))
        s->fatal = p;
}

/* Threads that race can agree by luck where most data is alike. Dense data gives them away. */
static kl_status rule_out_race(const suite *s, probe *p) {
    const probe_runner *runner = &s->prober->runner;
    if (p->result != FAILED || p->was_fatal || p->style == POSITIVE || !s->prober->takes_positive ||
        has_captured_values(s, p->launch.values))
        return KL_OK;
    probe dense = {.launch = p->launch, .style = POSITIVE, .seed = p->seed};
    KLI_TRY(runner->run(runner->user, &dense, reference_for(s, &p->launch), NULL,
                        s->prober->handlings));
    if (dense.result == NOT_COUNTED) {
        p->result = NOT_COUNTED;
        p->reason = dense.reason;
        p->was_fatal = dense.was_fatal;
    }
    return KL_OK;
}

kl_status run_waiting(suite *s) {
    const probe_runner *runner = &s->prober->runner;
    probes all = s->waiting;
    s->waiting = (probes){0};
    EACH (p, all)
        if (!is_settled(s))
            runner->order(runner->user, *p, reference_for(s, &(*p)->launch), s->config);
    for (size_t i = 0; i < all.count && !is_settled(s); i++) {
        probe *p = all.items[i];
        if (!is_worth_running(s, p, i ? all.items[i - 1] : NULL))
            continue;
        KLI_TRY(runner->run(runner->user, p, reference_for(s, &p->launch), s->config,
                            s->prober->handlings));
        KLI_TRY(rule_out_race(s, p));
        learn_from(s, p);
    }
    return KL_OK;
}
