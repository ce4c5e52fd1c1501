#include "klgen/clang/parse.h"

CXIndex the_index(void) {
    static CXIndex index;
    return index ? index : (index = clang_createIndex(0, 0));
}

const char *take_string(CXString string) {
    const char *text = clang_getCString(string);
    text = text ? copy_of(text, strlen(text)) : "";
    clang_disposeString(string);
    return text;
}

static enum CXChildVisitResult collect_child(CXCursor cursor, CXCursor parent, CXClientData list) {
    (void)parent;
    PUSH(*(cursors *)list, cursor);
    return CXChildVisit_Continue;
}

cursors children_of(CXCursor parent) {
    cursors list = {0};
    clang_visitChildren(parent, collect_child, &list);
    return list;
}

CXCursor referenced_below(CXCursor cursor, enum CXCursorKind kind) {
    cursors children = children_of(cursor);
    EACH (child, children) {
        bool refers = child->kind == CXCursor_DeclRefExpr || child->kind == CXCursor_MemberRefExpr;
        CXCursor found = refers ? clang_getCursorReferenced(*child) : clang_getNullCursor();
        if (found.kind != kind)
            found = referenced_below(*child, kind);
        if (found.kind == kind)
            return found;
    }
    return clang_getNullCursor();
}

static const char *file_name_at(CXSourceLocation location, unsigned *line, size_t *offset) {
    CXFile handle;
    unsigned at;
    clang_getExpansionLocation(location, &handle, line, NULL, &at);
    *offset = at;
    return handle ? take_string(clang_getFileName(handle)) : "";
}

static const file *file_of(const parse *p, CXFile handle) {
    static const file none;
    if (!handle)
        return NULL;
    const file *known = table_find(p->file_by_handle, (const char *)&handle, sizeof handle);
    if (!known) {
        const char *name = take_string(clang_getFileName(handle));
        known = kli_starts_with(name, FOLDER) ? outline_file(p->o, name + strlen(FOLDER)) : NULL;
        known = known ? known : &none;
        *table_at(p->file_by_handle, copy_of((const char *)&handle, sizeof handle), sizeof handle) =
            (void *)known;
    }
    return known == &none ? NULL : known;
}

static const file *locate(const parse *p, CXSourceLocation location, size_t *offset,
                          __typeof__(clang_getFileLocation) *how) {
    CXFile handle;
    unsigned at;
    how(location, &handle, NULL, NULL, &at);
    *offset = at;
    return file_of(p, handle);
}

const file *file_at(const parse *p, CXSourceLocation location, size_t *offset) {
    return locate(p, location, offset, clang_getExpansionLocation);
}

const file *file_written_in(const parse *p, CXSourceLocation location, size_t *offset) {
    return locate(p, location, offset, clang_getFileLocation);
}

bool is_skipped_together(const parse *p, const file *f, size_t first, size_t last) {
    parsed_file *own = &p->files[f->index];
    if (own->handle && !own->knows_skipped) {
        CXSourceRangeList *ranges = clang_getSkippedRanges(p->unit, own->handle);
        for (unsigned i = 0; i < 2 * ranges->count; i++) {
            PUSH(own->skipped, 0);
            file_at(p, (i % 2 ? clang_getRangeEnd : clang_getRangeStart)(ranges->ranges[i / 2]),
                    &LAST(own->skipped));
        }
        clang_disposeSourceRangeList(ranges);
        own->knows_skipped = true;
    }
    for (size_t i = 0; i < own->skipped.count; i += 2)
        if (own->skipped.items[i] <= first && last < own->skipped.items[i + 1])
            return true;
    return !own->handle;
}

static void note_inclusion(CXFile handle, CXSourceLocation *stack, unsigned depth,
                           CXClientData data) {
    (void)stack;
    (void)depth;
    parse *p = data;
    const file *f = file_of(p, handle);
    if (f)
        p->files[f->index].handle = handle;
}

unsigned annotations_of(CXCursor cursor) {
    unsigned says = 0;
    cursors children = children_of(cursor);
    EACH (child, children) {
        if (child->kind != CXCursor_AnnotateAttr)
            continue;
        const char *text = take_string(clang_getCursorSpelling(*child));
        says |= kli_equal(text, "global") ? SAYS_GLOBAL : 0;
        says |= kli_equal(text, "constant") ? SAYS_CONSTANT : 0;
        says |= kli_equal(text, "shared") ? SAYS_SHARED : 0;
        says |= kli_is_one_of(text, "device managed") ? SAYS_DEVICE : 0;
    }
    return says;
}

const char *qualified_name(CXCursor cursor) {
    const char *name = take_string(clang_getCursorSpelling(cursor));
    while (!clang_isInvalid((cursor = clang_getCursorSemanticParent(cursor)).kind) &&
           cursor.kind != CXCursor_TranslationUnit)
        if (cursor.kind == CXCursor_Namespace && !clang_Cursor_isAnonymous(cursor))
            name = FORMAT("%s::%s", take_string(clang_getCursorSpelling(cursor)), name);
    return name;
}

static void add_declaration(parse *p, CXCursor cursor, const file *f, size_t offset) {
    unsigned says = annotations_of(cursor);
    bool is_variable = cursor.kind == CXCursor_VarDecl;
    bool is_specialization = cursor.kind == CXCursor_FunctionDecl &&
                             !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor));
    if (is_specialization || !(says & (is_variable ? SAYS_CONSTANT | SAYS_DEVICE : SAYS_GLOBAL)) ||
        (says & SAYS_SHARED))
        return;
    declaration found = {cursor, qualified_name(cursor), item_at(f, offset), place_in(f, offset),
                         says};
    if (!found.item)
        return;
    CXCursor canonical = clang_getCanonicalCursor(cursor);
    __typeof__(p->kernels) *list = is_variable ? &p->variables : &p->kernels;
    if (!clang_equalCursors(canonical, cursor)) {
        EACH (known, *list) {
            if (clang_equalCursors(clang_getCanonicalCursor(known->cursor), canonical)) {
                *known = known->item->body && !is_variable ? *known : found;
                return;
            }
        }
    }
    PUSH(*list, found);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    parse *p = data;
    if (clang_isPreprocessing(cursor.kind) ||
        clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    if (cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
        cursor.kind == CXCursor_UnexposedDecl)
        return CXChildVisit_Recurse;
    unsigned line;
    size_t offset;
    CXSourceLocation location = clang_getCursorLocation(cursor);
    const file *f = file_at(p, location, &offset);
    if (f && (cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_FunctionTemplate ||
              cursor.kind == CXCursor_VarDecl))
        add_declaration(p, cursor, f, offset);
    if (!f && kli_equal(file_name_at(location, &line, &offset), QUESTIONS) &&
        kli_starts_with(take_string(clang_getCursorSpelling(cursor)), PROBE))
        p->answers[line - 1] = cursor;
    return CXChildVisit_Continue;
}

static void add_error(parse *p, CXSourceLocation location, const char *message) {
    parse_error error = {.question = SIZE_MAX, .message = message};
    unsigned line;
    const char *name = file_name_at(location, &line, &error.offset);
    error.file = file_at(p, location, &error.offset);
    error.in_program = kli_equal(name, PROGRAM);
    if (kli_equal(name, QUESTIONS))
        error.question = line - 1;
    if (error.file || error.in_program || error.question != SIZE_MAX)
        PUSH(p->errors, error);
}

static void collect_errors(parse *p) {
    for (unsigned i = 0; i < clang_getNumDiagnostics(p->unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(p->unit, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
            const char *message = take_string(clang_getDiagnosticSpelling(diagnostic));
            add_error(p, clang_getDiagnosticLocation(diagnostic), message);
            /* An error in a template also counts where it was instantiated. */
            CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
            for (unsigned n = 0; n < clang_getNumDiagnosticsInSet(notes); n++) {
                CXDiagnostic note = clang_getDiagnosticInSet(notes, n);
                const char *text = take_string(clang_getDiagnosticSpelling(note));
                if (kli_starts_with(text, "in instantiation of"))
                    add_error(p, clang_getDiagnosticLocation(note), message);
                else if (kli_starts_with(text, "candidate template ignored") && p->errors.count)
                    LAST(p->errors).message = FORMAT("%s (%s)", message, text);
            }
        }
        clang_disposeDiagnostic(diagnostic);
    }
}

static parse *parse_anew(const parse_request *request) {
    parse_input input = input_for(request);
    parse *p = NEW(parse, 1);
    p->o = request->reach->o;
    *(p->users = NEW(size_t, 1)) = 1;
    p->file_by_handle = NEW(table, 1);
    p->files = NEW(parsed_file, p->o->files.count);
    p->answers = NEW(CXCursor, request->questions.count);
    for (size_t i = 0; i < request->questions.count; i++)
        p->answers[i] = clang_getNullCursor();
    enum CXErrorCode code = clang_parseTranslationUnit2(
        the_index(), PROGRAM, input.options.items, (int)input.options.count, input.files.items,
        (unsigned)input.files.count, input.flags, &p->unit);
    if (code != CXError_Success)
        FATAL(place_in(p->o->files.items[0], 0), "libclang cannot parse the source (error %d)",
              code);
    clang_getInclusions(p->unit, note_inclusion, p);
    if (request->view == VIEW_SIGNATURES || request->view == VIEW_WHOLE) {
        clang_visitChildren(clang_getTranslationUnitCursor(p->unit), visit, p);
        collect_errors(p);
    }
    return p;
}

typedef struct shared_parse {
    kli_strings questions;
    table numbers; /* of the questions, from 1 */
    size_t answered, askers;
    parse *latest;
} shared_parse;

static shared_parse *shared_parse_for(const parse_request *request) {
    static table all;
    const outline *o = request->reach->o;
    kli_strings implied = o->has_host_code ? (kli_strings){0} : implied_headers(request->reach);
    const char *key =
        FORMAT("%p %d %s %s %s %s", (const void *)o, request->has_helpers, request->architecture,
               joined(request->options, " "), joined(&implied, " "), request->program);
    shared_parse **shared = (shared_parse **)table_at(&all, key, strlen(key));
    *shared = *shared ? *shared : NEW(shared_parse, 1);
    EACH (question, request->questions) {
        void **number = table_at(&(*shared)->numbers, *question, strlen(*question));
        if (!*number) {
            PUSH((*shared)->questions, *question);
            *number = (void *)(*shared)->questions.count;
        }
    }
    return *shared;
}

void expect_questions(const parse_request *request) {
    shared_parse_for(request)->askers++;
}

size_t askers_of(const parse_request *request) {
    return shared_parse_for(request)->askers;
}

parse *parse_source(const parse_request *request) {
    if (request->view != VIEW_WHOLE || request->reads_bodies)
        return parse_anew(request);
    shared_parse *shared = shared_parse_for(request);
    if (!shared->latest || shared->answered < shared->questions.count) {
        if (shared->latest)
            parse_free(shared->latest);
        parse_request all = *request;
        all.questions = shared->questions;
        shared->latest = parse_anew(&all);
        shared->answered = all.questions.count;
    }
    parse *own = memcpy(NEW(parse, 1), shared->latest, sizeof *own);
    ++*own->users;
    own->answers = NEW(CXCursor, request->questions.count);
    memset(&own->errors, 0, sizeof own->errors);
    EACH (error, shared->latest->errors)
        if (error->question == SIZE_MAX)
            PUSH(own->errors, *error);
    for (size_t i = 0; i < request->questions.count; i++) {
        size_t number = (size_t)table_get(&shared->numbers, request->questions.items[i]) - 1;
        own->answers[i] = shared->latest->answers[number];
        EACH (error, shared->latest->errors) {
            if (error->question == number) {
                PUSH(own->errors, *error);
                LAST(own->errors).question = i;
            }
        }
    }
    return own;
}

const parse_error *error_in_question(const parse *p, size_t question) {
    EACH (error, p->errors)
        if (error->question == question)
            return error;
    return NULL;
}

bool is_answered(const parse *p, size_t question) {
    return !error_in_question(p, question) && !clang_Cursor_isNull(p->answers[question]);
}

bool integer_of(CXCursor cursor, long long *value) {
    CXEvalResult result = clang_Cursor_isNull(cursor) ? NULL : clang_Cursor_Evaluate(cursor);
    if (!result)
        return false;
    bool is_integer = clang_EvalResult_getKind(result) == CXEval_Int;
    *value = is_integer ? clang_EvalResult_getAsLongLong(result) : 0;
    clang_EvalResult_dispose(result);
    return is_integer;
}

void parse_free(parse *p) {
    if (--*p->users == 0)
        clang_disposeTranslationUnit(p->unit);
}
