/* A table from hashes to pointers, read without a lock inside a read section. A change makes a
 * copy, which is cheap beside the compile or load that each change comes with. */
#ifndef KLI_MAP_H
#define KLI_MAP_H

#include "launch/thread.h"

typedef struct kli_map_slot {
    kli_hash key;
    void *value; /* NULL in an empty slot */
} kli_map_slot;

typedef struct kli_map_table {
    kli_retired retired;
    size_t count, mask;
    kli_map_slot slots[];
} kli_map_table;

typedef _Atomic(kli_map_table *) kli_map;

static inline void *kli_map_get(const kli_map *map, kli_hash key) {
    const kli_map_table *table = *map;
    for (size_t i = key.low; table; i++) {
        const kli_map_slot *slot = &table->slots[i & table->mask];
        if (!slot->value || kli_hash_equal(slot->key, key))
            return slot->value;
    }
    return NULL;
}

/* A NULL value removes the key. The caller serialises changes. */
kl_status kli_map_put(kli_map *map, kli_hash key, void *value, kli_retired_list *retired);

/* Steps through the values, starting from a zero position. NULL after the last. */
void *kli_map_next(const kli_map *map, size_t *position);

void kli_map_free(kli_map *map);

#endif
