#include "klgen/clang/parse.h"

#include "klgen/toolkit.h"
#include "template.h"

#define FOLDER "/klgen/"
#define PROGRAM FOLDER "program.cpp"
#define QUESTIONS FOLDER "questions.h"
#define PROBE "kl_probe_"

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

static const file *file_named(const parse *p, const char *name) {
    return kli_starts_with(name, FOLDER) ? outline_file(p->o, name + strlen(FOLDER)) : NULL;
}

const file *file_at(const parse *p, CXSourceLocation location, size_t *offset) {
    return file_named(p, file_name_at(location, NULL, offset));
}

bool is_skipped(const parse *p, const file *f, size_t offset) {
    CXFile handle = p->included[f->index];
    if (!handle)
        return true;
    CXSourceRangeList *ranges = clang_getSkippedRanges(p->unit, handle);
    bool skipped = false;
    for (unsigned i = 0; i < ranges->count; i++) {
        size_t begin;
        size_t end;
        file_name_at(clang_getRangeStart(ranges->ranges[i]), NULL, &begin);
        file_name_at(clang_getRangeEnd(ranges->ranges[i]), NULL, &end);
        skipped |= begin <= offset && offset < end;
    }
    clang_disposeSourceRangeList(ranges);
    return skipped;
}

static void note_inclusion(CXFile handle, CXSourceLocation *stack, unsigned depth,
                           CXClientData data) {
    (void)stack;
    (void)depth;
    parse *p = data;
    const file *f = file_named(p, take_string(clang_getFileName(handle)));
    if (f)
        p->included[f->index] = handle;
}

static unsigned annotations_of(CXCursor cursor) {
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

static const char *qualified_name(CXCursor cursor) {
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

typedef LIST(struct CXUnsavedFile) unsaved_files;

static void add_unsaved(unsaved_files *files, const char *name, const char *text) {
    PUSH(*files, (struct CXUnsavedFile){name, text, strlen(text)});
}

static unsaved_files gather_files(const parse_request *request) {
    unsaved_files files = {0};
    kli_text questions = TEXT;
    for (size_t i = 0; i < request->questions.count; i++)
        kli_text_format(&questions, "%s\n",
                        replaced(replaced(request->questions.items[i], "\n", " "), "@",
                                 FORMAT(PROBE "%zu", i)));
    const char *prelude =
        FILL("signature_prelude.h", {"architecture", FORMAT("%d", request->architecture)},
             {"major", FORMAT("%d", toolkit_version() / 1000)},
             {"minor", FORMAT("%d", toolkit_version() % 1000 / 10)});
    add_unsaved(
        &files, PROGRAM,
        FORMAT("#include <kl_signatures.h>\n%s#include \"" QUESTIONS "\"\n", request->program));
    add_unsaved(&files, QUESTIONS, string_of(&questions));
    add_unsaved(&files, FOLDER "shims/kl_signatures.h", prelude);
    for (const kl_source *shim = kli_shims; shim->name; shim++)
        add_unsaved(&files, FORMAT(FOLDER "shims/%s", shim->name), shim->text);
    for (const kl_source *source = pruned_sources(request->reach); source->name; source++)
        add_unsaved(&files, FORMAT(FOLDER "%s", source->name), source->text);
    return files;
}

parse *parse_source(const parse_request *request) {
    kli_strings options = {0};
    require(
        (place){0},
        kli_split(
            &heap,
            "-xc++ -nostdinc -nostdinc++ -ferror-limit=0 -fno-access-control -fno-spell-checking "
            "-Wno-everything -I" FOLDER " -isystem" FOLDER "shims",
            " ", &options));
    PUSH(options, FORMAT("-std=%s", request->standard));
    EACH (folder, the_toolkit()->includes)
        PUSH(options, FORMAT("-isystem%s", *folder));
    unsaved_files files = gather_files(request);
    parse *p = NEW(parse, 1);
    p->o = request->reach->o;
    p->answers = NEW(CXCursor, request->questions.count);
    for (size_t i = 0; i < request->questions.count; i++)
        p->answers[i] = clang_getNullCursor();
    unsigned flags = CXTranslationUnit_SkipFunctionBodies | CXTranslationUnit_KeepGoing |
                     CXTranslationUnit_DetailedPreprocessingRecord;
    enum CXErrorCode code =
        clang_parseTranslationUnit2(the_index(), PROGRAM, options.items, (int)options.count,
                                    files.items, (unsigned)files.count, flags, &p->unit);
    if (code != CXError_Success)
        FATAL(place_in(p->o->files.items[0], 0), "libclang cannot parse the source (error %d)",
              code);
    clang_visitChildren(clang_getTranslationUnitCursor(p->unit), visit, p);
    p->included = NEW(CXFile, p->o->files.count);
    clang_getInclusions(p->unit, note_inclusion, p);
    collect_errors(p);
    return p;
}

void parse_free(parse *p) {
    clang_disposeTranslationUnit(p->unit);
}
