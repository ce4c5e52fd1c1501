/* kltune wisdom: what its commands share. */
#ifndef KLTUNE_WISDOM_H
#define KLTUNE_WISDOM_H

#include "store/wisdom_file.h"

/* The records of one device and size. */
typedef struct record_group {
    const char *device; /* as it is shown */
    const wisdom_line *best;
    size_t count;
} record_group;

typedef struct record_groups {
    const char *source_hash; /* the current one; NULL if no record has both a hash and a date */
    LIST(record_group *) all;
    record_group **by_line; /* NULL for a line that is no record */
} record_groups;

/* The current source wins, and then the lowest time. With `older_loses`, a record of an older
 * source also loses to one of an unknown source. */
record_groups group_records(const wisdom_file *f, bool older_loses);

/* False if either source is unknown. */
bool is_of_older_source(const record_groups *groups, const wisdom_line *line);

/* Each returns the exit status. */
int list_wisdom(const kli_strings *paths);
int merge_wisdom(const kli_strings *paths, const char *output);
int prune_wisdom(const kli_strings *paths, const kli_strings *devices, bool applies);

#endif
