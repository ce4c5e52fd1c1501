#include "probe/prober.h"

#include <math.h>

#include "probe/suite.h"

enum {
    MOST_CHALLENGES = 6,
    MOST_REMEMBERED = 4 /* failures of each kind, which other configurations meet first */
};

static size_t count_changed(const subject *s, const probe *p) {
    size_t count = 0;
    for (size_t i = 0; i < s->knobs.count; i++)
        count += !s->knobs.items[i].is_size && p->launch.values[i] != s->captured[i];
    return count;
}

static double size_of(const subject *s, const probe *p) {
    double size = 1;
    for (size_t i = 0; i < s->knobs.count; i++)
        size *= s->knobs.items[i].is_size ? fmax(p->launch.values[i], 1) : 1;
    return size;
}

/* One that changes fewer values shows the cause better, whatever its size. */
static const probe *smallest_failure(const suite *s) {
    const probe *best = NULL;
    EACH (p, s->evidence) {
        if ((*p)->result != FAILED)
            continue;
        size_t own = count_changed(s->subject, *p);
        size_t least = best ? count_changed(s->subject, best) : SIZE_MAX;
        if (!best || own < least ||
            (own == least && size_of(s->subject, *p) < size_of(s->subject, best)))
            best = *p;
    }
    return best;
}

static const char *describe(const suite *s, const probe *p) {
    static const char *const styles[STYLE_COUNT] = {
        "positive", "signed", "negative", "repetitive",   "sparse",
        "large",    "small",  "zero",     "the captured", "NaN-filled output and signed"};
    kli_strings values = {0};
    for (size_t i = 0; p != s->fatal && i < s->subject->knobs.count; i++) {
        const knob *k = &s->subject->knobs.items[i];
        if (k->is_size || p->launch.values[i] != k->captured)
            PUSH(values,
                 is_placement(k) ? k->name : FORMAT("%s = %.10g", k->name, p->launch.values[i]));
    }
    return FORMAT("with %s and %s data, %s",
                  values.count ? joined(&values, ", ") : "the captured arguments", styles[p->style],
                  p->reason);
}

static void repeat(suite *s, const probes *known) {
    EACH (p, *known) {
        probe *again = add_probe(s, (*p)->launch.values, (*p)->style);
        if (again)
            again->seed = (*p)->seed;
    }
}

static void remember(probes *known, const probe *p) {
    EACH (other, *known)
        if ((*other)->seed == p->seed)
            return;
    if (known->count < MOST_REMEMBERED)
        PUSH(*known, (probe *)p);
}

/* Fresh probes must bear a condition out. If each breaks in turn, the captured values are left. */
static kl_status settle_condition(suite *s, terms *condition, bool *is_found) {
    for (int round = 0; round <= MOST_CHALLENGES && !s->fatal; round++) {
        if (round == MOST_CHALLENGES || is_settled(s) ||
            !find_condition(&s->setting, &s->evidence, condition)) {
            *condition = captured_values(&s->setting);
            round = MOST_CHALLENGES;
            s->deaths = 0;
        }
        size_t before = s->failures;
        KLI_TRY(challenge(s, condition, (size_t)round % MOST_CHALLENGES));
        if (s->failures == before && !is_settled(s))
            break;
    }
    *is_found = !s->fatal;
    EACH (p, s->evidence)
        *is_found &= (*p)->result != FAILED || broken_term(&s->setting, condition, &(*p)->launch);
    return KL_OK;
}

/* A pointer that is aligned as little as its type allows has no other value to fear. */
static bool is_unproven(const suite *s, size_t index) {
    const knob *k = &s->subject->knobs.items[index];
    EACH (p, s->evidence)
        if ((*p)->launch.values[index] != k->captured)
            return false;
    return k->kind != REAL && !is_placement(k) && !k->is_frozen && k->is_named &&
           (k->kind != ALIGNMENT || k->captured != k->least);
}

static void conclude(const suite *s, const terms *condition, finding *f) {
    kli_strings texts = {0};
    EACH (t, *condition)
        PUSH(texts, t->text);
    for (size_t i = 0; i < s->subject->knobs.count; i++) {
        const knob *k = &s->subject->knobs.items[i];
        if (is_unproven(s, i) && !kli_strings_have(&texts, k->pin)) {
            PUSH(texts, k->pin);
            PUSH(f->unproven, k->name);
        }
    }
    EACH (pin, s->subject->pins)
        PUSH(texts, *pin);
    f->condition = texts.count ? condition_text(&texts) : NULL;
}

static void note_failure(suite *s, finding *f) {
    const probe *failure = s->fatal ? s->fatal : smallest_failure(s);
    if (!failure)
        return;
    f->failure = describe(s, failure);
    remember(s->fatal ? &s->prober->fatal : &s->prober->telling, failure);
}

kl_status screen_config(prober *p, const kli_value *config, finding *f) {
    *f = (finding){0};
    if (!p->fatal.count)
        return KL_OK;
    suite s;
    suite_open(&s, p, config);
    repeat(&s, &p->fatal);
    KLI_TRY(run_waiting(&s));
    f->is_rejected = s.fatal != NULL;
    note_failure(&s, f);
    return KL_OK;
}

kl_status probe_config(prober *p, const kli_value *config, bool accepts_condition, finding *f) {
    *f = (finding){0};
    KLI_TRY(survey(p));
    KLI_TRY(survey_relations(p));
    suite s;
    suite_open(&s, p, config);
    s.stops_at_failure = !accepts_condition;
    repeat(&s, &p->fatal);
    repeat(&s, &p->telling);
    KLI_TRY(run_waiting(&s));
    KLI_TRY(is_settled(&s) ? KL_OK : vary_data(&s));
    KLI_TRY(is_settled(&s) ? KL_OK : vary_each_knob(&s));
    KLI_TRY(is_settled(&s) ? KL_OK : vary_many_knobs(&s));
    terms condition = {0};
    bool is_found = !s.fatal;
    if (s.failures && accepts_condition && s.base)
        KLI_TRY(settle_condition(&s, &condition, &is_found));
    else if (is_settled(&s))
        condition = captured_values(&s.setting);
    f->is_rejected = !is_found || s.is_refuted;
    note_failure(&s, f);
    conclude(&s, &condition, f);
    if (s.failures && !f->condition)
        f->is_rejected = true;
    return KL_OK;
}
