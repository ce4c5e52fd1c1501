/* One libclang parse of the signatures in a source, as NVRTC would see them. */
#ifndef KLGEN_PARSE_H
#define KLGEN_PARSE_H

#include <clang-c/Index.h>

#include "klgen/slice/reach.h"

typedef struct parse_request {
    const reach *reach;
    const char *program;  /* macros and includes, as libkl writes them */
    const char *standard; /* "c++17" */
    int architecture;
    kli_strings
        questions; /* declarations to append; the nth names itself kl_probe_<n> through '@' */
} parse_request;

typedef struct parse_error {
    const file *file; /* NULL outside the user's files */
    size_t offset;
    size_t question; /* SIZE_MAX unless it is in one */
    bool in_program;
    const char *message;
} parse_error;

typedef struct declaration {
    CXCursor cursor;
    const char *name; /* qualified */
    const item *item;
    place at;
    unsigned says;
} declaration;

typedef struct parse {
    CXTranslationUnit unit;
    const outline *o;
    LIST(declaration) kernels, variables;
    LIST(parse_error) errors;
    CXFile *included;  /* of each of the user's files; NULL if it was not */
    CXCursor *answers; /* of each question; a null cursor if it has none */
} parse;

parse *parse_source(const parse_request *request);
void parse_free(parse *p);

CXIndex the_index(void);
const char *take_string(CXString string);

/* Which of the user's files a location is in; NULL for any other. */
const file *file_at(const parse *p, CXSourceLocation location, size_t *offset);

/* Whether the preprocessor skipped this place. */
bool is_skipped(const parse *p, const file *f, size_t offset);

typedef LIST(CXCursor) cursors;
cursors children_of(CXCursor parent);

/* The first declaration that an expression below `cursor` refers to, of the given kind. */
CXCursor referenced_below(CXCursor cursor, enum CXCursorKind kind);

#endif
