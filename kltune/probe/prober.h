/* Finds where a configuration gives the default's results.
 *
 *   survey     once, with the default alone: which data and which values it can take (survey.c)
 *   suite      other data, then each knob by itself, then many at a time (suite.c)
 *   condition  one that excludes the failures, and fresh probes that try to break it (prober.c) */
#ifndef KLTUNE_PROBER_H
#define KLTUNE_PROBER_H

#include "probe/condition.h"

/* In both, `candidate` is NULL for the default alone. */
typedef struct probe_runner {
    /* Starts to compile what the probe needs. */
    void (*order)(void *user, const probe *p, const kli_value *reference,
                  const kli_value *candidate);
    /* Sets its result. */
    kl_status (*run)(void *user, probe *p, const kli_value *reference, const kli_value *candidate,
                     const handling *handlings);
    void *user;
} probe_runner;

/* Set the first seven. */
typedef struct prober {
    subject *subject;
    const kli_device *device;
    probe_runner runner;
    const kli_value *stand_in; /* for the default, at the launches that the default cannot run */
    double seconds;         /* that one configuration should take; it takes at least a few probes */
    double compile_seconds; /* for one more binary, when many are compiled side by side */
    /* Variants are made by rule, so any other result rejects one. A fault only limits its record:
     * the default may have survived by luck, as when it writes past a local array. Each fault costs
     * a new process, so what makes the default fault is not tried again on the other buffers. */
    bool judges_variants;

    kli_value defaults[KLI_MAX_TUNABLES];
    launch captured;
    handling *handlings;     /* NULL before the survey */
    double captured_seconds; /* for a probe of the captured size */
    bool can_tell;           /* a configuration that does nothing from a right one */
    bool takes_positive;     /* such data counted with the captured values */
    /* Failures of earlier configurations: with the captured values, and with others. */
    probes fatal, telling;
    bool knows_relations;    /* among the knobs that are free now */
    double faulty_alignment; /* the largest at which the default has faulted */
    uint64_t chance;
} prober;

typedef struct finding {
    bool is_rejected;
    const char *condition; /* NULL if it needs none */
    const char *failure;   /* the smallest launch that failed, and how; NULL if none did */
    kli_strings unproven;  /* values that no probe could change */
} finding;

kl_status survey(prober *p);
kl_status survey_relations(prober *p);

/* `accepts_condition` false ends it at the first failure, with any condition but NULL. */
kl_status probe_config(prober *p, const kli_value *config, bool accepts_condition, finding *f);

/* Only the probes that have had other configurations rejected. */
kl_status screen_config(prober *p, const kli_value *config, finding *f);

#endif
