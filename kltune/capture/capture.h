/* A capture in memory: ours or Kernel Launcher's, as a kernel that libkl can launch. */
#ifndef KLTUNE_CAPTURE_H
#define KLTUNE_CAPTURE_H

#include "addons/tuning/tuning.h"
#include "json.h"
#include "spec/limits.h"

typedef struct data_file {
    const char *path;              /* NULL if there is none */
    const char *checksum;          /* may be NULL */
    LIST(struct data_file) chunks; /* if it is stored so; `path` is then the first's */
} data_file;

/* Memory that one or more arguments point into. */
typedef struct region {
    size_t size, misalignment;
    data_file input, reference; /* no reference where the launch changed nothing */
    bool is_symbol;
} region;

/* Numbers of one type and meaning, which each element of a buffer has `count` of in a row. */
typedef struct column {
    const char *name; /* after the buffer's: "", or "[].mass" */
    kl_type type;
    size_t offset, count;
} column;

static inline size_t column_width(const column *c) {
    return c->type == KL_TYPE_BYTES ? 1 : kli_type_size(c->type);
}

static inline bool is_floating(kl_type type) {
    return type == KL_TYPE_FLOAT || type == KL_TYPE_DOUBLE || type == KL_TYPE_HALF ||
           type == KL_TYPE_BFLOAT16;
}

typedef struct layout {
    size_t size;
    LIST(column) columns; /* without the padding */
} layout;

/* Or a symbol, which is as a buffer with a region of its own. */
typedef struct argument {
    const char *name, *type_name;
    const void *bytes; /* of a scalar; NULL for a buffer */
    size_t size;
    size_t region, offset;
    kl_type element_type; /* or a scalar's own */
    layout element;
    size_t holder, at; /* of a pointer inside a struct: which argument has it, and where */
} argument;

/* Negative where the element type decides. */
typedef struct tolerance {
    double atol, rtol;
} tolerance;

typedef struct capture {
    const char *path, *key;
    const char *label; /* the key and the size, for messages */
    json_t *json;
    int64_t problem[3];
    kl_kernel *kernel; /* its expressions hold this launch's values, and read no argument */
    const kli_model *model;
    const kli_code *code;
    const char *source_hash; /* as the application knows it; NULL for Kernel Launcher's */
    const char *fingerprint; /* likewise; NULL also for one of version 0.1 */
    uint64_t baked, policy_code;
    const kli_value *config; /* that gave the reference; NULL if unknown */
    kl_policy policy;
    tolerance tolerance;
    bool ran_wisdom;       /* a record chose that configuration */
    bool doubts_reference; /* the tuner sets this, to have `config` give another */
    LIST(argument) arguments, pointers, symbols; /* the pointers are those inside structs */
    LIST(const argument *) buffers;              /* all of those that are */
    LIST(region) regions;
    kli_strings scratch, sorted;

    /* The same kernel, with the parameters and expressions that the application's has. Without
     * `takes_other_values`, the capture does not tell those. */
    kl_kernel *launcher;
    const void **values; /* of each of its parameters; NULL for a buffer */
    bool takes_other_values;
    bool has_names; /* the application's expressions know the parameters by them */

    /* In a copy whose `model` has the automatic tunables, and one value of each of its own. */
    struct variants *variants;
} capture;

/* The data files are found in `data_folder`, or if that is NULL beside the capture. The capture
 * lasts until the program ends. */
kl_status read_capture(const char *path, const char *data_folder, capture **out);

/* What a compiler is given for one configuration. */
kl_status capture_program(kli_arena *arena, const capture *c, const kli_code *code,
                          const kli_value *config, const kli_device *device, kli_program *program);

/* data.c */

/* Of the data, not of the file: it may be compressed. */
kl_status data_size(const data_file *file, size_t *size);

/* Hands out the data in order, and fails unless it has this size and its checksum. */
typedef kl_status (*data_sink)(const void *bytes, size_t offset, size_t size, void *user);
kl_status read_data(const data_file *file, size_t size, data_sink sink, void *user);

/* The same, but it may leave out what lies before `offset`. */
kl_status read_data_from(const data_file *file, size_t size, size_t offset, data_sink sink,
                         void *user);

/* layout.c */

/* KL_TYPE_BYTES for NULL, and for a name that no type has. */
kl_type type_named(const char *name);

/* `members` may be NULL, and `size` 0 for the type's own. */
layout layout_of(const kl_member *members, const char *name, kl_type type, size_t size);

/* The rest is for this folder alone. */

kl_status read_scalar(const json_t *data, argument *a);
const kl_member *launcher_members(const capture *c);
kl_status read_wrapper(const capture *c, kl_spec *spec);
kl_status make_launcher(capture *c);

/* Reads a string, or a list of its bytes. `what` names it in the error. */
kl_status read_text(const json_t *json, const char *what, const char **text);
kl_status make_kernel(capture *c);

#endif
