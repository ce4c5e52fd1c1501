/* A capture in memory: ours or Kernel Launcher's, as a kernel that libkl can launch. */
#ifndef KLTUNE_CAPTURE_H
#define KLTUNE_CAPTURE_H

#include "addons/tuning/tuning.h"
#include "json.h"
#include "spec/limits.h"

typedef struct data_file {
    const char *path;     /* NULL if there is none */
    const char *checksum; /* may be NULL */
} data_file;

/* Memory that one or more arguments point into. */
typedef struct region {
    size_t size, misalignment;
    data_file input, reference; /* no reference where the launch changed nothing */
} region;

typedef struct argument {
    const char *name, *type_name;
    const void *bytes; /* of a scalar; NULL for a buffer */
    size_t size;
    size_t region, offset;
    kl_type element_type; /* one of the floating-point types, or KL_TYPE_BYTES */
} argument;

typedef struct symbol {
    const char *name;
    size_t size;
    data_file value;
} symbol;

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
    const kli_value *config; /* that gave the reference; NULL if unknown */
    kl_policy policy;
    tolerance tolerance;
    LIST(argument) arguments;
    LIST(region) regions;
    LIST(symbol) symbols;
    bool changes_symbols;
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

/* spec.c, for capture.c */

/* Reads a string, or a list of its bytes. `what` names it in the error. */
kl_status read_text(const json_t *json, const char *what, const char **text);
kl_status make_kernel(capture *c);

#endif
