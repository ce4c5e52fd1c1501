/* A kernel's wisdom: the records of its files, as configurations of its spec. */
#ifndef KLI_RECORDS_H
#define KLI_RECORDS_H

#include "spec/model.h"
#include "wisdom/lines.h"

typedef struct kli_wisdom {
    kli_arena *arena;
    const kli_model *model;
    const char *key;
    const char *source_hash, *fingerprint; /* of the kernel */
    bool strict;                           /* what would be a warning is an error */
    const char *siblings;                  /* as a stub's */
    KLI_LIST(kli_record) records;
    kli_strings files; /* real paths, so that a file is read once */
    size_t complaints;
} kli_wisdom;

/* Adds the records of one file's text, which is cut up. A bad line is skipped with a warning. */
kl_status kli_wisdom_parse(kli_wisdom *wisdom, const char *file, char *text);

/* The same for the key's file in `folder`, if there is one. */
kl_status kli_wisdom_read(kli_wisdom *wisdom, const char *folder);

/* Adds those of KERNEL_LAUNCHER_WISDOM, and then the working folder. */
kl_status kli_wisdom_folders(kli_arena *arena, kli_strings *folders);

/* NULL if out of memory. */
const char *kli_wisdom_path(kli_arena *arena, const char *folder, const char *key);

static inline bool kli_is_of_other_code(const kli_wisdom *wisdom, const kli_record *record) {
    return record->fingerprint && !kli_equal(record->fingerprint, wisdom->fingerprint);
}

/* Of other code, and not just another entry's that has the same key. */
static inline bool kli_is_stale(const kli_wisdom *wisdom, const kli_record *record) {
    return kli_is_of_other_code(wisdom, record) &&
           !(wisdom->siblings && strstr(wisdom->siblings, record->fingerprint));
}

/* Fails, with the cause, unless the spec and the device allow the record. `condition` is NULL if it
 * has none. */
kl_status kli_record_check(const kli_wisdom *wisdom, const kli_record *record,
                           const kli_device *device, const kli_expr **condition);

/* Warns, or fails if strict. `line` may be 0. */
kl_status kli_wisdom_complain(kli_wisdom *wisdom, const char *file, int line, const char *cause);

#endif
