/* What a probe may change in a captured launch, and the launch that a choice of values gives. The
 * tuner makes this before it starts the worker, which so has it too. */
#ifndef KLTUNE_PROBE_SUBJECT_H
#define KLTUNE_PROBE_SUBJECT_H

#include "replay/replay.h"

typedef enum knob_kind {
    FLAG,
    WHOLE,
    REAL,
    ALIGNMENT, /* 0 for a null pointer */
    IN_PLACE,  /* 1 if an input is given the memory of an output */
    APART      /* 1 if two pointers that were the same get a buffer each */
} knob_kind;

/* A product of up to three other knobs, each with a constant added. */
typedef struct formula {
    size_t count, knobs[3];
    double added[3];
} formula;

/* One value of a launch: an argument, an input, a member, or how a pointer is aligned. */
typedef struct knob {
    const char *name; /* as an expression */
    bool is_named;    /* the application would understand that */
    const char *pin;  /* the condition that it is as captured */
    knob_kind kind;
    kli_field field;
    double captured, least, most;
    int axis;             /* of the problem size that reads it, or -1 */
    bool is_size;         /* that, a buffer's length or the grid reads it */
    bool is_baked;        /* so another value costs a compile */
    bool may_be_null;     /* a pointer that the code tests */
    bool is_frozen;       /* the record will require it as it was captured */
    bool is_block;        /* an axis of a block that the caller gives */
    size_t input, output; /* the two buffers, for the last two kinds */
    /* It is a stride or a total, and probes keep it at the largest of these or above. */
    LIST(formula) formulas;
} knob;

static inline bool is_placement(const knob *k) {
    return k->kind == IN_PLACE || k->kind == APART;
}

/* What the start of a column held in the capture. */
typedef struct sample {
    double typical;      /* of floating-point numbers, the median size; else 0 */
    int64_t least, most; /* of integers */
    bool is_sorted, is_unique;
} sample;

#define NO_INDEX SIZE_MAX

typedef struct buffer {
    const char *name;
    const argument *captured; /* NULL for a pointer that was null */
    layout element;
    sample *samples;        /* of each column */
    size_t parameter, knob; /* NO_INDEX for a symbol */
    size_t at;              /* where the parameter has the pointer */
    bool is_scratch, is_sorted, has_changed;
} buffer;

static inline void *pointer_of(const buffer *b, void *const *args) {
    return (char *)args[b->parameter] + b->at;
}

typedef struct subject {
    const capture *capture;
    const kli_model *model; /* the launcher's */
    LIST(knob) knobs;
    LIST(buffer) buffers; /* the symbols come last */
    double *captured;     /* the knobs' values */
    size_t captured_bytes;
    kli_strings pins; /* for the values that the capture does not let a probe change */
} subject;

void subject_open(subject *s, const capture *c, const replay_options *options);

/* Also through the problem size. `expr` may be NULL. */
bool reads_field(const kli_model *model, const kli_expr *expr, const kli_field *field);

/* The arguments for those values. A pointer has its alignment, and points nowhere. */
typedef struct launch {
    const double *values;
    void **args;
    int64_t problem[3];
} launch;

/* False if a value does not fit its type, or the problem is empty or has no size. */
bool derive_launch(kli_arena *arena, const subject *s, const kli_device *device,
                   const double *values, launch *l);

/* Whether two buffers that were the same in the capture still are. */
bool stay_together(const subject *s, const double *values, const buffer *a, const buffer *b);

/* Gives each input that is to be in place its output's pointer. */
void put_in_place(const subject *s, const double *values, void **args);

static inline kli_env launch_env(const launch *l, const kli_device *device,
                                 const kli_value *config) {
    return (kli_env){config, device, (const void *const *)l->args, l->problem, NULL};
}

/* In bytes; SIZE_MAX if its length has no value. */
size_t buffer_size(const subject *s, const buffer *b, const launch *l, const kli_device *device,
                   const kli_value *config);

/* samples.c. A file that cannot be read gives empty ones: the worker reports it. */
sample *take_samples(const capture *c, const argument *a, const layout *element);

#endif
