#include "base/table.h"

#include <string.h>

#include "base/hash.h"

typedef struct kli_table_slot {
    const void *key;
    size_t length;
    void *value;
} slot;

static slot *find_slot(const kli_table *table, const void *key, size_t length) {
    kli_hash hash = {0};
    kli_hash_add(&hash, key, length);
    for (size_t i = hash.low;; i++) {
        slot *s = &table->slots[i & (table->capacity - 1)];
        if (!s->key || (s->length == length && memcmp(s->key, key, length) == 0))
            return s;
    }
}

void **kli_table_at(kli_arena *arena, kli_table *table, const void *key, size_t length) {
    if (2 * table->count >= table->capacity) {
        kli_table larger = {.count = table->count,
                            .capacity = table->capacity ? 4 * table->capacity : 16};
        if (!(larger.slots = KLI_NEW(arena, slot, larger.capacity)))
            return NULL;
        for (size_t i = 0; i < table->capacity; i++)
            if (table->slots[i].key)
                *find_slot(&larger, table->slots[i].key, table->slots[i].length) = table->slots[i];
        *table = larger;
    }
    slot *s = find_slot(table, key, length);
    if (!s->key) {
        *s = (slot){key, length, NULL};
        table->count++;
    }
    return &s->value;
}

void *kli_table_find(const kli_table *table, const void *key, size_t length) {
    return table->capacity ? find_slot(table, key, length)->value : NULL;
}
