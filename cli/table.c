#include "table.h"

#include "base/hash.h"
#include "util.h"

typedef struct table_slot {
    const char *key;
    size_t length;
    void *value;
} slot;

static slot *find_slot(const table *t, const char *key, size_t length) {
    kli_hash hash = {0};
    kli_hash_add(&hash, key, length);
    for (size_t i = hash.low;; i++) {
        slot *s = &t->slots[i & (t->capacity - 1)];
        if (!s->key || (s->length == length && memcmp(s->key, key, length) == 0))
            return s;
    }
}

void **table_at(table *t, const char *key, size_t length) {
    if (2 * t->count >= t->capacity) {
        table larger = {.count = t->count, .capacity = t->capacity ? 4 * t->capacity : 16};
        larger.slots = NEW(slot, larger.capacity);
        for (size_t i = 0; i < t->capacity; i++)
            if (t->slots[i].key)
                *find_slot(&larger, t->slots[i].key, t->slots[i].length) = t->slots[i];
        *t = larger;
    }
    slot *s = find_slot(t, key, length);
    if (!s->key) {
        *s = (slot){key, length, NULL};
        t->count++;
    }
    return &s->value;
}

void *table_find(const table *t, const char *key, size_t length) {
    return t->capacity ? find_slot(t, key, length)->value : NULL;
}

void *table_get(const table *t, const char *key) {
    return table_find(t, key, strlen(key));
}
