#include "util.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/hash.h"
#include "model/value.h"

kli_arena heap;

void out_of_memory(void) {
    fprintf(stderr, "%s: error: out of memory\n", program_name);
    _Exit(1);
}

const char *copy_of(const char *start, size_t length) {
    return must(kli_strndup(&heap, start, length));
}

const char *string_of(const kli_text *text) {
    return must(kli_text_string(text));
}

const char *joined(const kli_strings *strings, const char *separator) {
    kli_text text = TEXT;
    for (size_t i = 0; i < strings->count; i++) {
        kli_text_add(&text, i ? separator : "");
        kli_text_add(&text, strings->items[i]);
    }
    return string_of(&text);
}

const char *replaced(const char *text, const char *from, const char *to) {
    kli_text result = TEXT;
    for (const char *at; (at = strstr(text, from)); text = at + strlen(from)) {
        kli_text_append(&result, text, (size_t)(at - text));
        kli_text_add(&result, to);
    }
    kli_text_add(&result, text);
    return string_of(&result);
}

const char *as_identifier(const char *text) {
    kli_text result = TEXT;
    for (bool gap = false; *text; text++) {
        bool is_kept = kli_is_name_part(*text) && *text != '_';
        if (is_kept && gap && result.length)
            kli_text_add(&result, "_");
        if (is_kept)
            kli_text_append(&result, text, 1);
        gap = !is_kept;
    }
    return string_of(&result);
}

const char *as_expression(const char *string) {
    kli_text text = TEXT;
    kli_value_print(kli_string(string), &text);
    return string_of(&text);
}

const char *folder_of(const char *path) {
    return must(kli_path_folder(&heap, path));
}

const char *path_in(const char *folder, const char *name) {
    return must(kli_path_join(&heap, folder, name));
}

const char *stem_of(const char *path) {
    const char *name = kli_path_name(path);
    const char *dot = strrchr(name, '.');
    return dot && dot > name ? copy_of(name, (size_t)(dot - name)) : name;
}

struct table_slot {
    const char *key;
    size_t length;
    void *value;
};

static struct table_slot *find_slot(const table *t, const char *key, size_t length) {
    kli_hash hash = {0};
    kli_hash_add(&hash, key, length);
    for (size_t i = hash.low;; i++) {
        struct table_slot *slot = &t->slots[i & (t->capacity - 1)];
        if (!slot->key || (slot->length == length && memcmp(slot->key, key, length) == 0))
            return slot;
    }
}

void **table_at(table *t, const char *key, size_t length) {
    if (2 * t->count >= t->capacity) {
        table larger = {.count = t->count, .capacity = t->capacity ? 4 * t->capacity : 16};
        larger.slots = NEW(struct table_slot, larger.capacity);
        for (size_t i = 0; i < t->capacity; i++)
            if (t->slots[i].key)
                *find_slot(&larger, t->slots[i].key, t->slots[i].length) = t->slots[i];
        *t = larger;
    }
    struct table_slot *slot = find_slot(t, key, length);
    if (!slot->key) {
        *slot = (struct table_slot){key, length, NULL};
        t->count++;
    }
    return &slot->value;
}

void *table_find(const table *t, const char *key, size_t length) {
    return t->capacity ? find_slot(t, key, length)->value : NULL;
}

void *table_get(const table *t, const char *key) {
    return table_find(t, key, strlen(key));
}
