/* A probe: a launch that is derived from the capture, on which a configuration must give what the
 * default gives. */
#ifndef KLTUNE_PROBE_H
#define KLTUNE_PROBE_H

#include "probe/run.h"

typedef enum probe_result {
    NOT_RUN,
    NOT_COUNTED, /* the default has no sure result there */
    PASSED,
    FAILED
} probe_result;

typedef struct probe {
    launch launch;
    data_style style;
    uint64_t seed;
    size_t knob;  /* the only one that it changes, or NO_INDEX */
    bool is_rung; /* it runs only if the one before it passed quickly */

    probe_result result;
    const char *reason;
    double time;                  /* of the default, in milliseconds */
    uint64_t written, not_zeroed; /* these four as in an outcome */
    bool has_changed, lacks_memory;
    bool was_fatal; /* to the worker, which costs a second or two */
} probe;
typedef LIST(probe *) probes;

#endif
