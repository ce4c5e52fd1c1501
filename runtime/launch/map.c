#include "launch/map.h"

#include <stdlib.h>

static void insert(kli_map_table *table, kli_map_slot slot) {
    size_t i = slot.key.low;
    while (table->slots[i & table->mask].value)
        i++;
    table->slots[i & table->mask] = slot;
    table->count++;
}

static void destroy_table(kli_retired *retired) {
    free(retired);
}

KLI_COLD kl_status kli_map_put(kli_map *map, kli_hash key, void *value, kli_retired_list *retired) {
    kli_map_table *old = *map;
    size_t capacity = 4;
    while (old && capacity < 2 * (old->count + 1))
        capacity *= 2;
    kli_map_table *table = calloc(1, sizeof *table + capacity * sizeof(kli_map_slot));
    KLI_NEED(table);
    table->mask = capacity - 1;
    for (size_t i = 0; old && i <= old->mask; i++)
        if (old->slots[i].value && !kli_hash_equal(old->slots[i].key, key))
            insert(table, old->slots[i]);
    if (value)
        insert(table, (kli_map_slot){key, value});
    *map = table;
    if (old)
        kli_retire(retired, &old->retired, destroy_table);
    return KL_OK;
}

void *kli_map_next(const kli_map *map, size_t *position) {
    const kli_map_table *table = *map;
    void *value = NULL;
    while (table && !value && *position <= table->mask)
        value = table->slots[(*position)++].value;
    return value;
}

void kli_map_free(kli_map *map) {
    free(atomic_exchange(map, NULL));
}
