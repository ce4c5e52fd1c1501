/* Memory that is freed all at once. A zeroed arena is empty; allocation returns NULL on failure. */
#ifndef KLI_ARENA_H
#define KLI_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

typedef struct kli_arena {
    struct kli_arena_block *blocks;
    size_t used, capacity;
} kli_arena;

/* Zeroed, and aligned for any type. */
void *kli_alloc(kli_arena *arena, size_t count, size_t size);
char *kli_strndup(kli_arena *arena, const char *text, size_t length);
char *kli_strdup(kli_arena *arena, const char *text);
KLI_PRINTF(2) char *kli_format(kli_arena *arena, const char *format, ...);
char *kli_format_list(kli_arena *arena, const char *format, va_list values);
void kli_arena_free(kli_arena *arena);

/* An arena that is freed when the block ends. */
#define KLI_SCRATCH(name) KLI_AT_BLOCK_END(kli_arena_free) kli_arena name = {0}

#define KLI_NEW(arena, type, count) ((type *)kli_alloc(arena, count, sizeof(type)))

/* A list that grows in an arena, and always has a zeroed item after its last. */
#define KLI_LIST(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

typedef KLI_LIST(const char *) kli_strings;

bool kli_list_grow(kli_arena *arena, void *items, size_t count, size_t *capacity, size_t size);

/* False if out of memory. */
#define KLI_PUSH(arena, list, ...)                                                                 \
    (kli_list_grow(arena, (void *)&(list).items, (list).count, &(list).capacity,                   \
                   sizeof *(list).items)                                                           \
         ? ((list).items[(list).count] = (__VA_ARGS__), (list).count++, true)                      \
         : false)

#define KLI_EACH(item, list)                                                                       \
    for (__typeof__(*(list).items) *item = (list).items;                                           \
         item && item < (list).items + (list).count; item++)

#endif
