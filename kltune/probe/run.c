#include "probe/run.h"

#include <sys/param.h>

#include "addons/common/clock.h"
#include "probe/plan.h"
#include "replay/compare.h"
#include "search/common.h"

enum {
    LEAST_MARGIN = 64 << 20,
    WIDEST_MARGIN = 256 << 20,
    FURTHER_REPEATS = 2, /* of the default, before a difference is blamed on the candidate */
    NUDGES = 4
};

/* Reading a large number shows, as does adding to a tiny negative one. The default meets both. */
static uint64_t guard_bits(const probe_job *job, bool is_repeat) {
    return UINT64_C(0x0101010101010101) * ((job->seed >> 1 ^ is_repeat) & 1 ? 0x8d : GUARD_BYTE);
}

typedef struct run {
    kli_arena arena;
    probe_bench *bench;
    const probe_job *job;
    tools *tools;
    plan plan;
    kl_arg *args;
    kl_policy policies[2];
    kli_variable_place *places[2];
    outcome outcome;
    bool is_launching; /* so that a failure now is the kernel's */
} run;

static kl_status make_room(const run *r) {
    probe_memory *m = &r->bench->memory;
    if (r->plan.size <= m->capacity && m->working)
        return KL_OK;
    const kli_instruments *instruments = kli_instruments_of(r->tools->backend);
    for (size_t i = 0; i < KLI_COUNT(m->allocations); i++)
        if (m->allocations[i] && r->tools->backend->release(m->allocations[i]) != KL_OK)
            instruments->release_pinned(m->allocations[i]);
    *m = (probe_memory){0};
    size_t capacity = MAX(r->plan.size, LEAST_MARGIN / 4);
    size_t margin = MIN(MAX(capacity, LEAST_MARGIN), WIDEST_MARGIN);
    for (size_t i = 0; i < KLI_COUNT(m->allocations); i++)
        KLI_TRY(
            tools_allocate(r->tools, capacity + (i ? 0 : 2 * margin), i > 0, &m->allocations[i]));
    m->working = m->allocations[0] + margin / 256 * 256;
    m->reference = m->allocations[1];
    m->before = m->allocations[2];
    m->capacity = capacity;
    return KL_OK;
}

static kl_status prepare(run *r) {
    const subject *s = r->bench->subject;
    size_t count = s->model->parameter_count;
    void **args = r->plan.launch.args;
    EACH (b, s->buffers)
        if (b->parameter != NO_INDEX && r->job->values[b->knob] > 0)
            memcpy(pointer_of(b, args),
                   &(char *){r->bench->memory.working + r->plan.starts[b - s->buffers.items]},
                   sizeof(char *));
    r->args = NEW_IN(&r->arena, kl_arg, count);
    for (size_t i = 0; i < count; i++)
        r->args[i] = kl_arg_bytes(args[i], s->model->spec.parameters[i].size);
    for (size_t side = 0; side < 1U + r->job->has_candidate; side++) {
        r->policies[side] = replay_policy(&r->arena, r->bench->replay, r->job->configs[side]);
        r->places[side] = NEW_IN(&r->arena, kli_variable_place, s->capture->symbols.count);
        kli_kernel_give_image(s->capture->launcher, &r->job->images[side]);
        KLI_TRY(kli_kernel_locate(s->capture->launcher, &r->policies[side], r->args, count,
                                  r->places[side]));
    }
    return KL_OK;
}

static kl_status copy(const run *r, char *to, const char *from) {
    return r->plan.size ? r->tools->backend->copy(to, from, r->plan.size, NULL) : KL_OK;
}

static kl_status fill_guards(run *r, char *memory, uint64_t bits) {
    EACH (guard, r->plan.guards)
        guard->span.seed = bits;
    return tools_run(r->tools, FILL, 0, (bases){.got = memory}, &r->plan.guards);
}

static kl_status fill(run *r, char *memory, int nudge) {
    KLI_TRY(fill_guards(r, memory, guard_bits(r->job, false)));
    KLI_TRY(tools_run(r->tools, FILL, nudge, (bases){.got = memory}, &r->plan.contents));
    const subject *s = r->bench->subject;
    EACH (k, s->knobs)
        if (k->kind == IN_PLACE && r->job->values[k - s->knobs.items] > 0 &&
            r->plan.sizes[k->input])
            KLI_TRY(r->tools->backend->copy(memory + r->plan.starts[k->output],
                                            memory + r->plan.starts[k->input],
                                            r->plan.sizes[k->input], NULL));
    return KL_OK;
}

static kl_status copy_symbols(const run *r, bool is_candidate, bool is_outward) {
    const subject *s = r->bench->subject;
    size_t count = s->capture->symbols.count;
    for (size_t i = 0; i < count; i++) {
        char *own = r->bench->memory.working + r->plan.starts[s->buffers.count - count + i];
        const kli_variable_place *place = &r->places[is_candidate][i];
        size_t size = MIN(s->capture->symbols.items[i].size, place->size);
        if (size)
            KLI_TRY(r->tools->backend->copy(is_outward ? own : place->address,
                                            is_outward ? place->address : own, size, NULL));
    }
    return KL_OK;
}

static kl_status launch_one(run *r, bool is_candidate) {
    const subject *s = r->bench->subject;
    KLI_TRY(copy_symbols(r, is_candidate, false));
    KLI_TRY(r->tools->backend->wait(NULL));
    r->bench->announce(is_candidate, r->outcome.time, r->bench->user);
    r->is_launching = true;
    double start = kli_seconds();
    KLI_TRY(kl_kernel_launch(s->capture->launcher, &r->policies[is_candidate], r->args,
                             s->model->parameter_count));
    KLI_TRY(r->tools->backend->wait(NULL));
    r->is_launching = false;
    if (!is_candidate)
        r->outcome.time = 1000 * (kli_seconds() - start);
    return copy_symbols(r, is_candidate, true);
}

static double tolerance_of(const run *r, const kli_expr *expr, double captured) {
    kli_env env = launch_env(&r->plan.launch, &r->bench->replay->device, NULL);
    kli_scratch scratch;
    kli_value value;
    return expr && kli_eval(expr, &env, &scratch, &value) == KL_OK && kli_is_number(value)
               ? kli_as_double(value)
               : captured;
}

/* Launches the default, and takes the tolerances from what it wrote. */
static kl_status make_reference(run *r) {
    const probe_memory *m = &r->bench->memory;
    const subject *s = r->bench->subject;
    KLI_TRY(fill(r, m->before, 0));
    KLI_TRY(copy(r, m->working, m->before));
    KLI_TRY(launch_one(r, false));
    KLI_TRY(copy(r, m->reference, m->working));
    tolerance own = {tolerance_of(r, s->model->atol, s->capture->tolerance.atol),
                     tolerance_of(r, s->model->rtol, s->capture->tolerance.rtol)};
    bases where = {m->before, m->reference, NULL};
    KLI_TRY(choose_tolerances(r->tools, where, &r->plan.compared,
                              overriding(r->bench->replay->options->tolerance, own), true));
    EACH (p, r->plan.compared) {
        if (p->role != CONTENTS && p->found.different)
            return KLI_FAIL(KL_ERROR_SPEC, "the default writes outside '%s'", p->name);
        if (p->role == CONTENTS && p->found.different && p->buffer < 64)
            r->outcome.written |= UINT64_C(1) << p->buffer;
        if (p->role == CONTENTS && !p->found.different) {
            p->role = OF_INPUT;
            p->span.format = AS_INTEGER;
        }
    }
    const char *change = NULL;
    if (!r->job->has_candidate)
        KLI_TRY(compare_pieces(r->tools, COMPARE, where, &r->plan.compared, &change));
    r->outcome.has_changed = change != NULL;
    if (r->job->has_candidate)
        return KL_OK;
    KLI_TRY(tools_run(r->tools, CHECKSUM, 0, (bases){m->reference, m->reference, NULL},
                      &r->plan.compared));
    EACH (p, r->plan.compared)
        if (p->role == CONTENTS && p->found.checksum && p->buffer < 64)
            r->outcome.not_zeroed |= UINT64_C(1) << p->buffer;
    return KL_OK;
}

/* With other guards, so that a default which reads them does not repeat itself. */
static kl_status repeat_default(run *r) {
    const probe_memory *m = &r->bench->memory;
    KLI_TRY(fill_guards(r, m->working, guard_bits(r->job, true)));
    KLI_TRY(fill_guards(r, m->reference, guard_bits(r->job, true)));
    KLI_TRY(launch_one(r, false));
    const char *flaw;
    KLI_TRY(compare_pieces(r->tools, COMPARE, (bases){m->working, m->reference, NULL},
                           &r->plan.compared, &flaw));
    KLI_TRY(fill_guards(r, m->reference, guard_bits(r->job, false)));
    return flaw ? KLI_FAIL(KL_ERROR_SPEC, "the default does not repeat itself: %s", flaw) : KL_OK;
}

/* Made-up data can lie where rounding decides: at a threshold, or where a sum cancels. A difference
 * stands only where the default itself is steady when the data moves by less than the tolerance.
 * The candidate's result is in `before`. */
static kl_status confirm(run *r, bool was_left_alone) {
    const probe_memory *m = &r->bench->memory;
    for (int i = 0; i < FURTHER_REPEATS; i++) {
        KLI_TRY(fill(r, m->working, 0));
        KLI_TRY(repeat_default(r));
    }
    const char *flaw = r->outcome.reason;
    for (int nudge = 1; nudge <= NUDGES && flaw && !was_left_alone && !(r->tools->strictness > 0);
         nudge++) {
        bases where = {m->before, m->reference, m->working};
        pieces outputs = {0};
        EACH (p, r->plan.compared)
            if (p->role == CONTENTS)
                PUSH_IN(&r->arena, outputs, *p);
        KLI_TRY(fill(r, m->working, nudge));
        KLI_TRY(launch_one(r, false));
        KLI_TRY(tools_run(r->tools, FORGIVE, 0, where, &outputs));
        KLI_TRY(compare_pieces(r->tools, COMPARE, where, &r->plan.compared, &flaw));
    }
    return flaw ? KL_OK : KLI_FAIL(KL_ERROR_SPEC, "rounding decides the default's result");
}

static kl_status try_candidate(run *r) {
    const probe_memory *m = &r->bench->memory;
    const char *flaw;
    KLI_TRY(copy(r, m->working, m->before));
    KLI_TRY(launch_one(r, true));
    KLI_TRY(compare_pieces(r->tools, r->job->style == POSITIVE ? COMPARE_UPDATES : COMPARE,
                           (bases){m->working, m->reference, m->before}, &r->plan.compared, &flaw));
    if (!flaw)
        return KL_OK;
    bool was_left_alone = true;
    EACH (p, r->plan.compared)
        was_left_alone &= !p->found.different;
    set_failure(&r->outcome, WRONG, flaw);
    KLI_TRY(copy(r, m->before, m->working));
    return confirm(r, was_left_alone);
}

static kl_status run_all(run *r) {
    KLI_TRY(make_plan(&r->arena, r->bench, r->job, &r->plan));
    KLI_TRY(make_room(r));
    KLI_TRY(prepare(r));
    KLI_TRY(make_reference(r));
    /* Only now, so that it counts only if being in place changes nothing for the default. */
    put_in_place(r->bench->subject, r->job->values, r->plan.launch.args);
    KLI_TRY(copy(r, r->bench->memory.working, r->bench->memory.before));
    KLI_TRY(repeat_default(r));
    return r->job->has_candidate ? try_candidate(r) : KL_OK;
}

outcome run_probe(probe_bench *bench, const probe_job *job) {
    run r = {.bench = bench, .job = job, .tools = &bench->replay->tools};
    kl_status status = run_all(&r);
    if (status != KL_OK)
        set_failure(&r.outcome, r.is_launching ? FAULTED : UNFIT, kl_last_error());
    r.outcome.lacks_memory = status == KL_ERROR_MEMORY;
    kli_arena_free(&r.arena);
    return r.outcome;
}
