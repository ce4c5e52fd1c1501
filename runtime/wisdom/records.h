/* Reads wisdom files: Kernel Launcher's format 1.0. */
#ifndef KLI_RECORDS_H
#define KLI_RECORDS_H

#include "spec/model.h"

enum {
    KLI_MAX_WISDOM_SIZE = 256 << 20
};

typedef struct kli_record {
    const kli_value *config; /* NULL if a value is not in the spec's space */
    const char *flaw;        /* why, in that case */
    int64_t problem[3];
    double time;
    const char *device_name;
    int capability; /* 0 if unknown */
    bool on_host;   /* measured on a CPU */
    bool is_embedded;
    const char *source_hash; /* may be NULL */
    const char *file;
    int line;
} kli_record;

typedef struct kli_wisdom {
    kli_arena *arena;
    const kli_model *model;
    bool strict; /* what would be a warning is an error */
    KLI_LIST(kli_record) records;
    kli_strings files; /* real paths, so that a file is read once */
    size_t complaints;
} kli_wisdom;

/* Adds the records of one file's text. A bad line is skipped with a warning. */
kl_status kli_wisdom_parse(kli_wisdom *wisdom, const char *file, const char *text);

/* The same for the model's file in `folder`, if there is one. */
kl_status kli_wisdom_read(kli_wisdom *wisdom, const char *folder);

/* NULL if out of memory. */
const char *kli_wisdom_path(kli_arena *arena, const char *folder, const char *key);

/* Warns, or fails if strict. `line` may be 0. */
kl_status kli_wisdom_complain(kli_wisdom *wisdom, const char *file, int line, const char *cause);

struct json_t;

/* False unless it is a number, boolean or string. */
bool kli_read_value(const struct json_t *json, kli_value *value);

/* Sets the one to three axes that the list has. */
kl_status kli_read_problem(const struct json_t *sizes, int64_t problem[3]);

/* Reads "90" or "9.0"; 0 if it is neither. */
int kli_parse_capability(const char *text);

#endif
