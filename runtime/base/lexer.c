#include "base/lexer.h"

#include "base/text.h"

static bool is_word_part(char c) {
    return kli_is_name_part(c) || c == '$' || (unsigned char)c >= 0x80;
}

static const char *end_of_line(const char *at) {
    while (*at && *at != '\n')
        at += at[0] == '\\' && at[1] == '\n' ? 2 : 1;
    return at;
}

/* Stops at the line's end inside a directive. */
static void skip_blanks(kli_lexer *lexer) {
    for (const char *at = lexer->at;; lexer->at = at) {
        if (*at == '\n' && !lexer->directive_tokens) {
            lexer->mid_line = false;
            at++;
        } else if (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\f' || *at == '\v') {
            at++;
        } else if (*at == '\\' && at[1 + strspn(at + 1, " \t")] == '\n') {
            at += 2 + strspn(at + 1, " \t");
        } else if (at[0] == '/' && at[1] == '/') {
            at = end_of_line(at);
        } else if (at[0] == '/' && at[1] == '*') {
            const char *close = strstr(at + 2, "*/");
            at = close ? close + 2 : at + strlen(at);
        } else {
            return;
        }
    }
}

/* An open quote ends with its line, as prose under #if 0 needs. */
static const char *end_of_quoted(const char *at) {
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += *at == '\\' && at[1] ? 2 : 1;
    return *at == quote ? at + 1 : at;
}

static const char *end_of_raw_string(const char *quote) {
    const char *delimiter = quote + 1;
    size_t length = strcspn(delimiter, "(\n");
    for (const char *at = delimiter + length; (at = strchr(at, ')')); at++)
        if (strncmp(at + 1, delimiter, length) == 0 && at[length + 1] == '"')
            return at + length + 2;
    return quote + strlen(quote);
}

static const char *end_of_number(const char *at) {
    for (;; at++) {
        if (*at && strchr("eEpP", *at) && (at[1] == '+' || at[1] == '-'))
            at++;
        else if (!is_word_part(*at) && *at != '.' && !(*at == '\'' && kli_is_name_part(at[1])))
            return at;
    }
}

static kli_token_kind scan(const kli_lexer *lexer, const char **end) {
    const char *at = lexer->at;
    *end = at;
    if (lexer->directive_tokens && (*at == '\n' || !*at))
        return KLI_TOKEN_END_OF_LINE;
    if (!*at)
        return KLI_TOKEN_END;
    if (lexer->header_follows && (*at == '<' || *at == '"')) {
        const char *close = at + 1 + strcspn(at + 1, *at == '<' ? ">\n" : "\"\n");
        if (*close && *close != '\n') {
            *end = close + 1;
            return KLI_TOKEN_HEADER;
        }
    }
    if (*at == '"' || *at == '\'') {
        *end = end_of_quoted(at);
        return KLI_TOKEN_QUOTED;
    }
    if (kli_is_digit(*at) || (*at == '.' && kli_is_digit(at[1]))) {
        *end = end_of_number(at);
        return KLI_TOKEN_NUMBER;
    }
    if (is_word_part(*at)) {
        while (is_word_part(**end))
            ++*end;
        if (**end != '"' || (*end)[-1] != 'R' || *end - at > 3)
            return KLI_TOKEN_NAME;
        *end = end_of_raw_string(*end);
        return KLI_TOKEN_QUOTED;
    }
    *end = at + 1;
    if (*at == '#' && !lexer->mid_line)
        return KLI_TOKEN_HASH;
    static const char *const long_symbols[] = {"::", "->", "##", "...", "<<<"};
    for (size_t i = 0; i < KLI_COUNT(long_symbols); i++)
        if (*at == *long_symbols[i] && kli_starts_with(at, long_symbols[i]))
            *end = at + strlen(long_symbols[i]);
    return KLI_TOKEN_SYMBOL;
}

kli_token kli_lex(kli_lexer *lexer) {
    skip_blanks(lexer);
    const char *end;
    kli_token token = {scan(lexer, &end), lexer->at, 0};
    token.length = (size_t)(end - token.start);
    lexer->at = end;
    lexer->mid_line = true;
    lexer->header_follows =
        (lexer->directive_tokens == 1 && kli_starts_with(token.start, "include")) ||
        (lexer->after_has_include && kli_token_is(token, "("));
    lexer->after_has_include = lexer->directive_tokens && kli_token_is(token, "__has_include");
    if (token.kind == KLI_TOKEN_END_OF_LINE)
        lexer->directive_tokens = 0;
    else if (token.kind == KLI_TOKEN_HASH || lexer->directive_tokens)
        lexer->directive_tokens++;
    return token;
}

bool kli_token_is(kli_token token, const char *text) {
    return strlen(text) == token.length && memcmp(token.start, text, token.length) == 0;
}

bool kli_mentions(const char *text, const char *name) {
    kli_lexer lexer = {.at = strstr(text, name) ? text : ""};
    for (kli_token token; (token = kli_lex(&lexer)).kind != KLI_TOKEN_END;)
        if (kli_token_is(token, name))
            return true;
    return false;
}
