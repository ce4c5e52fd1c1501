/* What the variables of a job's launcher say about this process. */
#ifndef KLTUNE_LAUNCHER_H
#define KLTUNE_LAUNCHER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct rank {
    size_t index, count;             /* a count of 0 is not known */
    size_t local_index, local_count; /* on this node */
    const char *source;              /* the variables, with their values; NULL without a launcher */
    bool is_shell;                   /* one that a user types in, so the other ranks do nothing */
} rank;

/* Of launchers within launchers, the innermost counts. */
rank find_rank(void);

/* `otherwise` unless the variable is a whole number. */
size_t number_in(const char *name, size_t otherwise);

/* "A=1, B=2", of those among the names that are set. The list ends with NULL. */
const char *with_values(const char *const *names);

#endif
