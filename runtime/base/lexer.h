/* Splits CUDA C++ into tokens, without preprocessing: every branch of an #if is seen. */
#ifndef KLI_LEXER_H
#define KLI_LEXER_H

#include <stdbool.h>
#include <stddef.h>

typedef enum kli_token_kind {
    KLI_TOKEN_END,
    KLI_TOKEN_NAME,
    KLI_TOKEN_NUMBER,
    KLI_TOKEN_QUOTED,     /* a string or a character */
    KLI_TOKEN_HEADER,     /* "name" or <name> after #include or __has_include( */
    KLI_TOKEN_SYMBOL,     /* one character, or :: -> ## ... <<< */
    KLI_TOKEN_HASH,       /* starts a directive */
    KLI_TOKEN_END_OF_LINE /* ends a directive; has no text */
} kli_token_kind;

typedef struct kli_token {
    kli_token_kind kind;
    const char *start;
    size_t length;
} kli_token;

/* Start with {.at = text}. */
typedef struct kli_lexer {
    const char *at;
    bool mid_line, header_follows, after_has_include;
    size_t directive_tokens; /* so far; 0 outside a directive */
} kli_lexer;

kli_token kli_lex(kli_lexer *lexer);
bool kli_token_is(kli_token token, const char *text);

/* As a token, and not in a comment or a longer name. */
bool kli_mentions(const char *text, const char *name);

#endif
