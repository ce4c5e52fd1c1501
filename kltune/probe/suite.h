/* The probes of one configuration: choosing them, and running them. For this folder alone. */
#ifndef KLTUNE_PROBE_SUITE_H
#define KLTUNE_PROBE_SUITE_H

#include "probe/prober.h"

/* What the probes that change only one knob have shown of it. */
typedef struct experience {
    numbers counted; /* its values in those that counted */
    bool is_fussy;   /* some did not */
    size_t deaths;
} experience;

/* Start with suite_open. */
typedef struct suite {
    prober *prober;
    const subject *subject;
    const kli_value *config; /* NULL for the default alone */
    bool stops_at_failure;
    bool is_refuted; /* it is a variant, and gave other bits */
    tiling tiling;
    setting setting;
    const double *base, *odd_base; /* small launches, from which one knob at a time departs */
    double seconds_each;           /* for such a probe */
    bool can_take[STYLE_COUNT];
    experience *of_knobs;
    probes waiting, evidence; /* the second has those that counted */
    size_t failures, deaths;
    const probe *fatal; /* one that failed with the captured values */
    terms avoided;      /* probes that break these would most likely end the worker */
} suite;

void suite_open(suite *s, prober *p, const kli_value *config);

/* A copy, with room for every knob. */
double *copy_values(const suite *s, const double *values);

/* Queues it, and takes over the values. NULL if there is no such launch, or it is too large. */
probe *add_probe(suite *s, const double *values, data_style style);
data_style any_style(suite *s);

/* Runs what is queued. */
kl_status run_waiting(suite *s);

/* True once more probes would change nothing, or cost too many workers. */
bool is_settled(const suite *s);

/* variations.c. The first sets the bases, which the others need. */
kl_status vary_data(suite *s);
kl_status vary_each_knob(suite *s);
kl_status vary_many_knobs(suite *s);

/* New probes that meet the condition, many of them as near to a failure as it allows. The more
 * conditions have `broken` before it, the more it gets, so that none stands by luck. */
kl_status challenge(suite *s, const terms *condition, size_t broken);

#endif
