/* kltune's own kernels, which fill and compare memory where it is. */
#ifndef KLTUNE_TOOLS_H
#define KLTUNE_TOOLS_H

#include "capture/capture.h"

/* These types mirror templates/kltune/replay.cu. */

typedef enum action {
    COMPARE,
    COMPARE_UPDATES, /* also counts what is near enough, but was left as it is in `other` */
    SURVEY,          /* also samples the exponents of what is wanted where it differs */
    FORGIVE,         /* makes `got` right where `other` is about as far off, or no number is */
    CHECKSUM,
    FILL
} action;

typedef enum number_format {
    AS_INTEGER,
    AS_HALF,
    AS_BFLOAT16,
    AS_FLOAT,
    AS_DOUBLE
} number_format;

typedef enum filling {
    WITH_BITS,        /* those of `seed` */
    WITH_SOURCE,      /* its `bound` numbers, again and again */
    WITH_SOURCE_ONCE, /* and then zeros */
    WITH_VALUES,      /* of the style, around `scale` */
    WITH_UNSIGNED,
    WITH_ASCENDING,
    WITH_BYTES,
    WITH_INDICES, /* below `bound`, as are the next three */
    WITH_UNIQUE,  /* `step` has no factor in common with the bound */
    WITH_SORTED,  /* `scale` apart, up to the bound itself */
    WITH_ANY_SIZE
} filling;

typedef enum data_style {
    POSITIVE,
    SIGNED,
    NEGATIVE,
    FEW,    /* five values, so that there are ties and zeros */
    SPARSE, /* zeros but for the edges and a few more, so that each shows in a sum */
    LARGE,
    SMALL,
    ZEROS, /* in these two, what the kernel writes still holds other values beforehand */
    AS_CAPTURED,
    NAN_BEFOREHAND, /* in what the kernel writes, as new memory may have */
    STYLE_COUNT
} data_style;

/* Numbers of one type: `run` in a row, every `stride` bytes. */
typedef struct span {
    uint64_t at[3]; /* offsets from `got`, `wanted` and `other` */
    uint64_t numbers, run, stride, first_block;
    int width, format;
    double atol, rtol;
    int filling, style;
    uint64_t seed, source, bound, step;
    double scale;
} span;

typedef struct findings {
    uint64_t different, first, untouched, checksum;
} findings;

typedef enum piece_role {
    CONTENTS,
    OF_INPUT, /* which must stay as it is */
    BEFORE_START,
    PAST_END
} piece_role;

/* A span, what it is a part of, and what the latest action found there. */
typedef struct piece {
    span span;
    const char *name;     /* of the buffer */
    const column *column; /* NULL for plain bytes */
    piece_role role;
    size_t buffer; /* its number, in a probe */
    size_t start;  /* in bytes, within the buffer */
    findings found;
    double typical; /* after a survey: the size of what differs, or 0 */
} piece;
typedef KLI_LIST(piece) pieces;

/* Set the first three. */
typedef struct tools {
    const kli_backend *backend;
    kl_policy policy;
    double strictness; /* as in replay_options */
    kl_kernel *kernel;
    char *memory;
    size_t capacity;
} tools;

/* What the spans' offsets count from. Any may be NULL, for offsets that are addresses. */
typedef struct bases {
    char *got;
    const char *wanted, *other;
} bases;

kl_status tools_create(const char *name, kl_kernel **kernel);

/* Waits for the result, except of FILL and FORGIVE. A `nudge` of 1 or more moves each
 * floating-point number that is filled in; 1 and 2 go opposite ways, as do 3 and 4. */
kl_status tools_run(tools *t, action what, int nudge, bases where, pieces *all);

/* These take each copy's offset, and sizes in bytes. The second adds a piece for each column. */
piece *add_bytes(kli_arena *arena, pieces *all, const uint64_t at[3], size_t size, piece about);
void add_columns(kli_arena *arena, pieces *all, const uint64_t at[3], size_t size,
                 const layout *element, piece about);

/* With `may_spill`, it is on the host if the device is full. */
kl_status tools_allocate(const tools *t, size_t size, bool may_spill, char **memory);

#endif
