#include "base/text.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

void kli_text_append(kli_text *text, const char *bytes, size_t length) {
    if (text->length + length >= text->capacity) {
        size_t capacity = 2 * text->capacity + length + 64;
        char *larger = kli_alloc(text->arena, capacity, 1);
        if (!larger) {
            text->failed = true;
            return;
        }
        if (text->length)
            memcpy(larger, text->bytes, text->length);
        text->bytes = larger;
        text->capacity = capacity;
    }
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void kli_text_add(kli_text *text, const char *string) {
    kli_text_append(text, string, strlen(string));
}

void kli_text_format(kli_text *text, const char *format, ...) {
    va_list values;
    va_start(values, format);
    const char *piece = kli_format_list(text->arena, format, values);
    va_end(values);
    text->failed |= !piece;
    kli_text_add(text, piece ? piece : "");
}

const char *kli_text_string(const kli_text *text) {
    if (text->failed)
        return NULL;
    return text->bytes ? text->bytes : "";
}

/* The C library keeps this locale for good, so it needs no memory and no freeing. */
static locale_t enter_c_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void kli_print_real(char out[KLI_NUMBER_SIZE], double value, bool single) {
    locale_t previous = enter_c_locale();
    int length = 0;
    for (int digits = single ? 6 : 15; digits <= 17; digits++) {
        length = snprintf(out, KLI_NUMBER_SIZE, "%.*g", digits, value);
        if (single ? strtof(out, NULL) == (float)value : strtod(out, NULL) == value)
            break;
    }
    if (!strpbrk(out, ".en"))
        memcpy(out + length, ".0", sizeof ".0");
    uselocale(previous);
}

double kli_read_real(const char *text, char **end) {
    locale_t previous = enter_c_locale();
    double value = strtod(text, end);
    uselocale(previous);
    return value;
}

char *kli_trimmed(kli_arena *arena, const char *text, size_t length) {
    while (length && strchr(" \t\r\n", text[length - 1]))
        length--;
    size_t leading = length ? (size_t)(kli_skip_space(text) - text) : 0;
    return kli_strndup(arena, text + leading, length - leading);
}

const char *kli_intern(kli_arena *arena, kli_strings *known, const char *text) {
    KLI_EACH (string, *known)
        if (kli_equal(*string, text))
            return *string;
    const char *copy = kli_strdup(arena, text);
    return copy && KLI_PUSH(arena, *known, copy) ? copy : NULL;
}

kl_status kli_split(kli_arena *arena, const char *text, const char *separators, kli_strings *out) {
    while (text && *(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        const char *piece = kli_strndup(arena, text, length);
        KLI_NEED(piece && KLI_PUSH(arena, *out, piece));
        text += length;
    }
    return KL_OK;
}

enum {
    LONGEST_SUGGESTION = 64
};

static bool same_letter(char a, char b) {
    return (a | 0x20) == (b | 0x20);
}

/* Insertions, deletions, replacements and swaps; case is free. */
static size_t edit_distance(const char *a, size_t n, const char *b, size_t m) {
    size_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1];
    for (size_t i = 0; i <= n; i++) {
        for (size_t j = 0; j <= m; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[n][m];
}

void kli_suggest(kli_suggestion *suggestion, const char *candidate) {
    size_t n = strlen(suggestion->word);
    size_t m = strlen(candidate);
    if (n > LONGEST_SUGGESTION || m > LONGEST_SUGGESTION)
        return;
    bool is_cut_short = 2 * n > m && kli_starts_with(candidate, suggestion->word);
    size_t distance = is_cut_short ? 1 : edit_distance(suggestion->word, n, candidate, m);
    if (distance <= (n + 1) / 3 && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

const char *kli_suggestion_text(kli_suggestion *suggestion) {
    if (!suggestion->best)
        return "";
    snprintf(suggestion->text, sizeof suggestion->text, "; did you mean '%s'?", suggestion->best);
    return suggestion->text;
}

bool kli_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text);
    size_t tail = strlen(suffix);
    return length >= tail && kli_equal(text + length - tail, suffix);
}

bool kli_is_identifier(const char *text) {
    if (!kli_is_name_start(*text))
        return false;
    while (kli_is_name_part(*text))
        text++;
    return !*text;
}

bool kli_is_one_of(const char *word, const char *words) {
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

bool kli_strings_have(const kli_strings *strings, const char *string) {
    KLI_EACH (item, *strings)
        if (kli_equal(*item, string))
            return true;
    return false;
}
