/* kltune wisdom: what its commands share. */
#ifndef KLTUNE_WISDOM_H
#define KLTUNE_WISDOM_H

#include "store/wisdom_file.h"

/* The records that compete: of one device, size, source, condition and set of baked values. */
typedef struct record_group {
    const char *device; /* as it is shown */
    const wisdom_line *best;
    size_t count;
    bool is_stale; /* of other code than the specs have */
} record_group;

typedef struct record_groups {
    LIST(record_group *) all;
    record_group **by_line; /* NULL for a line that is no record */
} record_groups;

typedef struct current_code {
    json_t *kernels;    /* of the specs, or NULL */
    bool is_only_build; /* no other build, such as a debug one, uses these files */
} current_code;

/* A verified record wins, and then the lowest time. */
record_groups group_records(const wisdom_file *f, current_code code);

/* NULL if it is unknown. */
static inline const char *source_of(const wisdom_line *line) {
    return line->facts.fingerprint ? line->facts.fingerprint : line->facts.source_hash;
}

/* specs.c. The lists are the caller's. */

/* What `klgen list --json` says of them, with those options of klgen's; NULL if there are none. */
json_t *read_specs(const kli_strings *paths, const kli_strings *options);
json_t *kernels_of_file(const wisdom_file *f, const json_t *kernels);

/* False if there are no kernels, or the record does not tell its code. */
bool is_of_other_code(const json_t *kernels, const kli_record *record);

/* Whatever its flags and its spec were. */
bool is_of_same_source(const json_t *kernels, const kli_record *record);

/* Each returns the exit status. */
int list_wisdom(const kli_strings *paths);
int merge_wisdom(const kli_strings *paths, const char *output, current_code code);
int prune_wisdom(const kli_strings *paths, const kli_strings *devices, current_code code,
                 bool applies);

#endif
