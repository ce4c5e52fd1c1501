/* Where a probe's buffers lie, and what they are filled with. */
#ifndef KLTUNE_PROBE_PLAN_H
#define KLTUNE_PROBE_PLAN_H

#include "probe/run.h"

typedef struct plan {
    launch launch;
    size_t size;            /* of all the buffers and their guards */
    size_t *starts, *sizes; /* of each buffer */
    pieces guards;          /* between the buffers */
    pieces contents;        /* all columns, with their fillings */
    pieces compared;        /* the guards, and the contents that are no scratch */
} plan;

/* Fails, with the cause, if no such launch can be made. */
kl_status make_plan(kli_arena *arena, const probe_bench *bench, const probe_job *job, plan *out);

#endif
