/* From bytes to pointers. A zeroed table is empty. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include <stddef.h>

typedef struct table {
    struct table_slot *slots;
    size_t count, capacity;
} table;

/* The place of the key's value, which is NULL for a new key. The table keeps the pointer to it. */
void **table_at(table *t, const char *key, size_t length);
void *table_find(const table *t, const char *key, size_t length);
void *table_get(const table *t, const char *key);

#endif
