/* From bytes to pointers, in an arena. A zeroed table is empty. */
#ifndef KLI_TABLE_H
#define KLI_TABLE_H

#include "base/arena.h"

typedef struct kli_table {
    struct kli_table_slot *slots;
    size_t count, capacity;
} kli_table;

/* The place of the key's value, which is NULL for a new key; NULL itself if out of memory. The
 * table keeps the pointer to the key. */
void **kli_table_at(kli_arena *arena, kli_table *table, const void *key, size_t length);
void *kli_table_find(const kli_table *table, const void *key, size_t length);

#endif
