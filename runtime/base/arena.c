#include "base/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_BLOCK = 2048,
    LARGEST_BLOCK = 1 << 20
};

/* So that AddressSanitizer sees an overrun. */
#ifdef __SANITIZE_ADDRESS__
#define ONE_BLOCK_EACH true
#else
#define ONE_BLOCK_EACH false
#endif

struct kli_arena_block {
    struct kli_arena_block *next;
    _Alignas(max_align_t) char bytes[];
};

void *kli_alloc(kli_arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        return NULL;
    bytes = (bytes + _Alignof(max_align_t) - 1) & ~(_Alignof(max_align_t) - 1);
    if (!arena->blocks || bytes > arena->capacity - arena->used) {
        size_t capacity = arena->capacity ? 2 * arena->capacity : FIRST_BLOCK;
        if (capacity > LARGEST_BLOCK)
            capacity = LARGEST_BLOCK;
        if (capacity < bytes || ONE_BLOCK_EACH)
            capacity = bytes;
        struct kli_arena_block *block = malloc(sizeof *block + capacity);
        if (!block)
            return NULL;
        block->next = arena->blocks;
        *arena = (kli_arena){block, 0, capacity};
    }
    void *memory = arena->blocks->bytes + arena->used;
    arena->used += bytes;
    return memset(memory, 0, bytes);
}

char *kli_strndup(kli_arena *arena, const char *text, size_t length) {
    char *copy = kli_alloc(arena, length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *kli_strdup(kli_arena *arena, const char *text) {
    return kli_strndup(arena, text, strlen(text));
}

char *kli_format_list(kli_arena *arena, const char *format, va_list values) {
    char *text;
    int length = vasprintf(&text, format, values);
    if (length < 0)
        return NULL;
    char *copy = kli_strndup(arena, text, (size_t)length);
    free(text);
    return copy;
}

char *kli_format(kli_arena *arena, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text = kli_format_list(arena, format, values);
    va_end(values);
    return text;
}

void kli_arena_free(kli_arena *arena) {
    struct kli_arena_block *next = arena->blocks;
    /* First, since an arena may lie in one of its own blocks. */
    *arena = (kli_arena){0};
    for (struct kli_arena_block *block; (block = next); free(block))
        next = block->next;
}

bool kli_list_grow(kli_arena *arena, void *items, size_t count, size_t *capacity, size_t size) {
    if (count + 1 < *capacity)
        return true;
    size_t larger = count ? 2 * (count + 1) : 4;
    void *old;
    void *new = kli_alloc(arena, larger, size);
    if (!new)
        return false;
    memcpy(&old, items, sizeof old);
    if (count)
        memcpy(new, old, count * size);
    memcpy(items, &new, sizeof new);
    *capacity = larger;
    return true;
}
