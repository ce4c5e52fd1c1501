#include "addons/intercept/names.h"

#include <stdlib.h>

/* Of "5alpha", sets the length and returns "alpha"; NULL if no such part begins here. */
static const char *part_at(const char *at, size_t *length) {
    char *part;
    *length = strtoul(at, &part, 10);
    return kli_is_digit(*at) && *length <= strlen(part) ? part : NULL;
}

static bool is_unnamed(const char *part) {
    return part && (kli_starts_with(part, "_GLOBAL__N_") || kli_starts_with(part, "_INTERNAL_"));
}

const char *kli_source_name(kli_arena *arena, const char *lowered) {
    if (!kli_starts_with(lowered, "_Z"))
        return kli_strdup(arena, lowered);
    kli_text name = {.arena = arena};
    bool is_nested = lowered[2] == 'N';
    size_t length;
    const char *at = lowered + 2 + is_nested;
    for (const char *part;
         (part = part_at(at + (*at == 'L'), &length)) && (is_nested || !name.length);
         at = part + length)
        if (!is_unnamed(part))
            kli_text_format(&name, "%s%.*s", name.length ? "::" : "", (int)length, part);
    return name.length ? kli_text_string(&name) : kli_strdup(arena, lowered);
}

/* nvcc's names for a file begin with a length that may follow a digit of another name. */
static const char *after_unnamed(const char *at) {
    size_t length;
    const char *part = part_at(at, &length);
    return is_unnamed(part) ? part + length : at;
}

bool kli_is_same_lowered_name(const char *a, const char *b) {
    while (*a && *b) {
        if (after_unnamed(a) != a && after_unnamed(b) != b) {
            a = after_unnamed(a);
            b = after_unnamed(b);
        } else if (*a++ != *b++) {
            return false;
        }
    }
    return *a == *b;
}
