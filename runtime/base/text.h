/* Building and reading text, the same in every locale. */
#ifndef KLI_TEXT_H
#define KLI_TEXT_H

#include <string.h>

#include "base/arena.h"

/* Grows in `arena`. Running out of memory shows once, as NULL from kli_text_string. */
typedef struct kli_text {
    kli_arena *arena;
    char *bytes;
    size_t length, capacity;
    bool failed;
} kli_text;

void kli_text_append(kli_text *text, const char *bytes, size_t length);
void kli_text_add(kli_text *text, const char *string);
KLI_PRINTF(2) void kli_text_format(kli_text *text, const char *format, ...);
const char *kli_text_string(const kli_text *text);

/* The shortest decimal that reads back as the same finite float or double; always with . or e. */
enum {
    KLI_NUMBER_SIZE = 48
};
void kli_print_real(char out[KLI_NUMBER_SIZE], double value, bool single);
double kli_read_real(const char *text, char **end);

/* A copy without the space at either end; NULL if out of memory. */
char *kli_trimmed(kli_arena *arena, const char *text, size_t length);

/* The one among `known` that equals `text`, which is copied there if need be; or NULL likewise. */
const char *kli_intern(kli_arena *arena, kli_strings *known, const char *text);

/* The pieces between separators, without the empty ones. */
kl_status kli_split(kli_arena *arena, const char *text, const char *separators, kli_strings *out);

/* Keeps the candidate that is closest to a mistyped word. */
typedef struct kli_suggestion {
    const char *word;
    const char *best;
    size_t distance;
    char text[96];
} kli_suggestion;

void kli_suggest(kli_suggestion *suggestion, const char *candidate);

/* "; did you mean 'x'?", or "". */
const char *kli_suggestion_text(kli_suggestion *suggestion);

static inline bool kli_equal(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static inline bool kli_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool kli_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool kli_is_name_start(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static inline bool kli_is_name_part(char c) {
    return kli_is_name_start(c) || kli_is_digit(c);
}

static inline const char *kli_skip_space(const char *text) {
    return text + strspn(text, " \t\r\n");
}

bool kli_ends_with(const char *text, const char *suffix);
bool kli_is_identifier(const char *text);

/* Whether `word` is one of the space-separated `words`. */
bool kli_is_one_of(const char *word, const char *words);
bool kli_strings_have(const kli_strings *strings, const char *string);

#endif
