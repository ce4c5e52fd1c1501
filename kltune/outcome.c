#include "outcome.h"

#include <stdio.h>

const char *const verdict_names[VERDICT_COUNT] = {"ok",    "compile", "unfit",
                                                  "fault", "timeout", "wrong"};

void set_failure(outcome *o, verdict v, const char *reason) {
    o->verdict = v;
    snprintf(o->reason, sizeof o->reason, "%s", reason);
}
