/* Finds, with the default alone, how far the data and the strides of a capture can be changed. */
#include "addons/common/clock.h"
#include "probe/relations.h"
#include "probe/suite.h"
#include "spec/config.h"

enum {
    FEW_DEATHS = 2
};

static bool counts(const probe *p) {
    return p && p->result == PASSED;
}

/* With the captured values. A device that is too full for that says nothing against the data. */
static kl_status try_data(suite *s, bool *is_taken, double *milliseconds) {
    const probe *p = add_probe(s, s->subject->captured, POSITIVE);
    KLI_TRY(run_waiting(s));
    *is_taken = counts(p) || (p && p->lacks_memory);
    *milliseconds = p ? p->time : 0;
    s->prober->takes_positive |= counts(p);
    s->prober->can_tell |= counts(p) && p->has_changed;
    for (size_t i = 0; i < s->subject->buffers.count; i++)
        s->prober->handlings[i].is_output |= s->subject->buffers.items[i].has_changed ||
                                             (counts(p) && i < 64 && p->written >> i & 1);
    return KL_OK;
}

/* An integer may also be a count of steps, which shows in the time. */
static kl_status try_treatment(suite *s, size_t index, treatment tried, treatment kept,
                               double usual) {
    treatment *own = &s->prober->handlings[index].treatment;
    treatment before = *own;
    bool is_taken;
    double milliseconds;
    if (s->prober->judges_variants && s->deaths >= FEW_DEATHS)
        return KL_OK;
    *own = tried;
    KLI_TRY(try_data(s, &is_taken, &milliseconds));
    *own = is_taken && (tried != ON_TRIAL || (milliseconds > 0 && milliseconds < 8 * usual + 20))
               ? kept
               : before;
    return KL_OK;
}

/* A trial cannot show that, since nothing guards the end of a variable. */
static bool may_index_variable(const subject *s, const sample *seen) {
    EACH (b, s->buffers) {
        size_t length = b->parameter == NO_INDEX ? b->captured->size / b->element.size : 0;
        if (seen->least >= 0 && seen->most > 0 && (size_t)seen->most < length &&
            (size_t)seen->most >= length / 4)
            return true;
    }
    return false;
}

/* Numbers that were all different, in no order and below a length, are a permutation. To scatter by
 * any others would be a race, which a probe does not always see. */
static bool may_be_plain_integers(const subject *s, const buffer *b) {
    size_t longest = 0;
    EACH (other, s->buffers)
        if (other->captured && other->captured->size / other->element.size > longest)
            longest = other->captured->size / other->element.size;
    bool has_integers = false;
    for (size_t i = 0; i < b->element.columns.count; i++) {
        const sample *seen = &b->samples[i];
        if (!b->has_changed && seen->is_unique && !seen->is_sorted && seen->least >= 0 &&
            (size_t)seen->most < longest)
            return false;
        if (!b->has_changed && may_index_variable(s, seen))
            return false;
        has_integers |= !is_floating(b->element.columns.items[i].type);
    }
    return has_integers && b->parameter != NO_INDEX && b->captured && !b->is_scratch;
}

static bool is_zeroed_integers(const buffer *b) {
    for (size_t i = 0; i < b->element.columns.count; i++)
        if (is_floating(b->element.columns.items[i].type) || b->samples[i].least ||
            b->samples[i].most)
            return false;
    return !b->has_changed && b->parameter != NO_INDEX;
}

/* A ticket or a lock starts at zero and ends there, whatever the data; from any other start, it
 * does not. The kernel relies on that start. */
static kl_status keep_if_ticket(suite *s, size_t index) {
    handling *own = &s->prober->handlings[index];
    const probe *disturbed = add_probe(s, s->subject->captured, POSITIVE);
    KLI_TRY(run_waiting(s));
    if (!counts(disturbed) || !(disturbed->not_zeroed >> index & 1))
        return KL_OK;
    treatment before = own->treatment;
    own->treatment = NOT_AT_ALL;
    const probe *plain = add_probe(s, s->subject->captured, POSITIVE);
    KLI_TRY(run_waiting(s));
    own->treatment = counts(plain) && !(plain->written >> index & 1) ? NOT_AT_ALL : before;
    return KL_OK;
}

static kl_status survey_data(suite *s) {
    prober *p = s->prober;
    size_t count = s->subject->buffers.count;
    bool takes_all;
    double usual;
    KLI_TRY(try_data(s, &takes_all, &usual));
    if (!takes_all) {
        bool takes_captured;
        for (size_t i = 0; i < count; i++)
            p->handlings[i].treatment = NOT_AT_ALL;
        KLI_TRY(try_data(s, &takes_captured, &usual));
        for (size_t i = 0; i < count && takes_captured; i++)
            KLI_TRY(try_treatment(s, i, CAREFULLY, CAREFULLY, usual));
    }
    p->captured_seconds = 3 * usual / 1000;
    for (size_t i = 0; i < count; i++)
        if (may_be_plain_integers(s->subject, &s->subject->buffers.items[i]))
            KLI_TRY(try_treatment(s, i, ON_TRIAL, FREELY, usual));
    for (size_t i = 0; i < count && i < 64; i++)
        if (p->handlings[i].is_output && is_zeroed_integers(&s->subject->buffers.items[i]))
            KLI_TRY(keep_if_ticket(s, i));
    return KL_OK;
}

/* A true stride of 1 would have the default leave its buffers, or race; so would a kernel that
 * cannot work in place. The captured size shows that better than a small one. */
kl_status survey_relations(prober *p) {
    if (p->knows_relations)
        return KL_OK;
    p->knows_relations = true;
    suite *s = NEW(suite, 1);
    suite_open(s, p, NULL);
    subject *own = p->subject;
    find_relations(own);
    probe **tests = NEW(probe *, own->knobs.count);
    for (size_t i = 0; i < own->knobs.count; i++) {
        if (!own->knobs.items[i].formulas.count && own->knobs.items[i].kind != IN_PLACE)
            continue;
        double *values = copy_values(s, own->captured);
        turn_knob(own, values, i, 1);
        tests[i] = add_probe(s, values, POSITIVE);
    }
    KLI_TRY(run_waiting(s));
    for (size_t i = 0; i < own->knobs.count; i++) {
        knob *k = &own->knobs.items[i];
        if (counts(tests[i]))
            k->formulas.count = 0;
        else if (k->kind == IN_PLACE)
            k->most = 0;
    }
    return KL_OK;
}

kl_status survey(prober *p) {
    if (p->handlings)
        return KL_OK;
    p->handlings = NEW(handling, p->subject->buffers.count + 1);
    kli_config_default(p->subject->capture->model, p->defaults);
    if (!derive_launch(&heap, p->subject, p->device, p->subject->captured, &p->captured))
        return BAD_FILE("its \"launcher\" and its arguments give no problem size");
    suite s;
    suite_open(&s, p, NULL);
    return survey_data(&s);
}
