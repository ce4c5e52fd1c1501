/* Small seeded kernels, sound or with one planted fault, that judge whether tuning changes results.
 * The faults were chosen with no look at kltune's probes: do not fit one to the other. */
#ifndef PLANTED_H
#define PLANTED_H

#include <kl/kl.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define BIT(position) (1U << (position))

/* Ends the process with libkl's message unless the call returns zero. */
#define MUST(call) ((call) ? fail(#call) : (void)0)
_Noreturn void fail(const char *call);

/* What a kernel may have. One that lacks a scalar has a constant in its place. */
enum feature {
    N,
    M,
    K,
    GHOST,
    PITCH,
    STRIDE,
    FIRST,
    RADIUS,
    SHIFT,
    STEPS,
    MODE,
    FLAG,
    SCALARS,
    STRUCT = SCALARS, /* the integers are members of one argument */
    GATHER,
    IN_PLACE, /* there is no x, and y is the input too */
    COUNTER
};

/* Z is a second input, or the indices of a gather. */
enum buffer {
    X,
    Z,
    Y,
    BUFFERS
};

enum data {
    ZEROS,
    ONES,
    COUNTS,
    MIXED,
    NEGATIVE,
    SPARSE,
    LARGE
};

typedef struct family {
    const char *name;
    unsigned features, optional;
    int axes; /* of a block */
    int components;
    bool is_elementwise; /* so that x may be y */
    bool accumulates;
    int sizes[3]; /* of a typical launch */
    const char *problem_size[2], *grid_divisor, *grid_size;
    const char *lengths[BUFFERS]; /* in the scalars' names */
} family;

/* A family can have a fault if its source names it. */
typedef struct fault {
    const char *name;
    unsigned needs, forbids;
    enum data data; /* that hides it in the captured launch */
    bool needs_sign;
} fault;

enum {
    FAMILIES = 7,
    FAULTS = 18,
    ROTATION = 28, /* so many seeds in a row have each fault once, and the rest are sound */
    LAUNCHES = 24,
    MOST_ARGUMENTS = 16,
    LINE = 512
};

extern const family families[FAMILIES];
extern const fault faults[FAULTS];
extern const char *const scalar_names[SCALARS];

typedef struct launch {
    int values[SCALARS];
    int offsets[BUFFERS]; /* in elements */
    enum data data;
    bool is_aliased;
    bool is_typical; /* the output starts as zeros, and the indices are in order */
    uint64_t seed;
} launch;

typedef struct subject {
    uint64_t seed;
    const family *family;
    const fault *fault; /* NULL: sound */
    unsigned features;
    kl_type type;
    int tiles[3]; /* the default, the fastest, and 0 or a sound one whose time is between theirs */
    int capacity; /* of a kernel with a size threshold */
    launch captured;
} subject;

static inline bool has(const subject *s, int feature) {
    return s->features & BIT(feature);
}

static inline size_t type_size(kl_type type) {
    return type == KL_TYPE_DOUBLE ? 8 : 4;
}

/* choose.c: all follows from the seeds. */
int draw(uint64_t *state, int least, int most);
subject choose_subject(uint64_t seed);
launch choose_launch(const subject *s, int number);
void describe_launch(const subject *s, const launch *l, char text[LINE]);

/* generate.c */
const char *kernel_text(const char *name);
const char *type_name(kl_type type);
bool has_buffer(const subject *s, int buffer);
/* Also writes the source to planted.cu in the working folder. */
kl_kernel *create_kernel(const subject *s);

/* run.c */
typedef struct memory {
    unsigned char *bytes; /* NULL if the launch has no such buffer */
    size_t size, start;   /* in bytes, guards included; `start` is where the kernel's pointer is */
    size_t count;         /* of components between the guards */
} memory;

typedef struct result {
    memory buffers[BUFFERS];
    double scales[2]; /* for each component, the magnitude that rounding errors go with */
    const char *config;
} result;

/* `config` is a pin, or NULL for what the wisdom selects. */
result run_launch(const subject *s, kl_kernel *kernel, const launch *l, const char *config);
void free_result(result *r);
/* Says where in `text`, if they differ. */
bool results_differ(const subject *s, const result *expected, const result *got, char text[LINE]);

/* judge.c */
enum verdict {
    BROKEN, /* the judge itself failed: no capture, or the default did not run */
    SAME,
    DIFFERS
};

/* In memory that all processes share, so that it outlives a crash. */
typedef struct outcome {
    enum verdict verdict;
    bool kltune_failed;
    int tuned_launches; /* those that ran another configuration than the default */
    char launch[LINE], difference[LINE];
} outcome;

/* Makes `folder` and works in it, for good. With a NULL `kltune`, the fastest configuration is
 * pinned in place of tuning. The caller must not have started the driver. */
void judge(const subject *s, const char *kltune, const char *folder, outcome *o);

#endif
