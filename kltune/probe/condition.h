/* The simplest condition that holds for the captured launch and for none of the probes that failed.
 */
#ifndef KLTUNE_PROBE_CONDITION_H
#define KLTUNE_PROBE_CONDITION_H

#include "probe/probe.h"
#include "probe/values.h"

typedef struct term {
    const char *text;
    const kli_expr *expr;
    size_t knobs[2]; /* that it reads; the same twice if there is only one */
} term;
typedef LIST(term) terms;

/* What a condition is about. */
typedef struct setting {
    const subject *subject;
    const kli_device *device;
    const tiling *tiling;
    const launch *captured;
} setting;

/* False if there is none. Of two, it takes the one that lets in more of the probes that passed. */
bool find_condition(const setting *in, const probes *evidence, terms *found);

/* That each value is the captured one, as far as it has a name. */
terms captured_values(const setting *in);

/* The first that does not hold; NULL if all do. */
const term *broken_term(const setting *in, const terms *all, const launch *l);

/* Joined with &&. */
const char *condition_text(const kli_strings *texts);

#endif
