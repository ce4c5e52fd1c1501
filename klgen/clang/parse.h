/* One libclang parse of a source. */
#ifndef KLGEN_PARSE_H
#define KLGEN_PARSE_H

#include "klgen/clang/views.h"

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

typedef struct parsed_file {
    CXFile handle; /* NULL if it was not included */
    bool knows_skipped;
    LIST(size_t) skipped; /* the begin and end of each range */
} parsed_file;

typedef struct parse {
    CXTranslationUnit unit;
    size_t *users; /* of the unit */
    const outline *o;
    LIST(declaration) kernels, variables;
    LIST(parse_error) errors;
    parsed_file *files;
    table *file_by_handle;
    CXCursor *answers; /* of each question; a null cursor if it has none */
} parse;

/* A whole parse takes seconds, so one serves all requests whose questions it has. */
parse *parse_source(const parse_request *request);
void parse_free(parse *p);

/* Has the next whole parse of this program answer these questions too. */
void expect_questions(const parse_request *request);

/* How many requests were announced for the parse that this one would share. */
size_t askers_of(const parse_request *request);

/* The first one; else NULL. */
const parse_error *error_in_question(const parse *p, size_t question);
bool is_answered(const parse *p, size_t question);

/* False unless the cursor is an integer constant, or a variable that starts with one. */
bool integer_of(CXCursor cursor, long long *value);

static inline bool is_function(enum CXCursorKind kind) {
    return kind == CXCursor_FunctionDecl || kind == CXCursor_FunctionTemplate ||
           (kind >= CXCursor_CXXMethod && kind <= CXCursor_ConversionFunction &&
            kind != CXCursor_Namespace && kind != CXCursor_LinkageSpec);
}

CXIndex the_index(void);
const char *take_string(CXString string);

/* Which of the user's files a location is in; NULL for any other. */
const file *file_at(const parse *p, CXSourceLocation location, size_t *offset);

/* The same for where its text stands: in a macro's argument, and not at the macro's name. */
const file *file_written_in(const parse *p, CXSourceLocation location, size_t *offset);

unsigned annotations_of(CXCursor cursor);
const char *qualified_name(CXCursor cursor);

/* Whether the preprocessor skipped from one offset to the other in one go. */
bool is_skipped_together(const parse *p, const file *f, size_t first, size_t last);

static inline bool is_skipped(const parse *p, const file *f, size_t offset) {
    return is_skipped_together(p, f, offset, offset);
}

typedef LIST(CXCursor) cursors;
cursors children_of(CXCursor parent);

/* The first declaration that an expression below `cursor` refers to, of the given kind. */
CXCursor referenced_below(CXCursor cursor, enum CXCursorKind kind);

#endif
