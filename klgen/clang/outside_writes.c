#include "klgen/clang/outside_writes.h"

#include "base/file.h"
#include "klgen/clang/kernels.h"
#include "klgen/spec/unit.h"

typedef struct search {
    const unit *own;
    const char *path; /* of the other source */
    const parse *parsed;
} search;

static bool is_device_variable(const item *i) {
    return (i->says & (SAYS_DEVICE | SAYS_CONSTANT)) && is_mutable_variable(i);
}

static bool has_file(const outline *o, const file *wanted) {
    EACH (f, o->files)
        if (kli_equal((*f)->source.identity, wanted->source.identity))
            return true;
    return false;
}

/* Also in a template, where the name is not resolved yet. */
static bool names_a_copy(CXCursor callee) {
    if (kli_starts_with(take_string(clang_getCursorSpelling(callee)), "cudaMemcpyToSymbol"))
        return callee.kind != CXCursor_CallExpr;
    cursors below = children_of(callee);
    return below.count == 1 && names_a_copy(below.items[0]);
}

static enum CXChildVisitResult note_write(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    const search *s = data;
    size_t offset, declared;
    const file *f = file_at(s->parsed, clang_getCursorLocation(cursor), &offset);
    if (!f)
        return CXChildVisit_Continue;
    if (cursor.kind != CXCursor_CallExpr)
        return CXChildVisit_Recurse;
    cursors parts = children_of(cursor);
    if (parts.count < 2 || !names_a_copy(parts.items[0]))
        return CXChildVisit_Recurse;
    CXCursor written = parts.items[1].kind == CXCursor_DeclRefExpr
                           ? clang_getCursorReferenced(parts.items[1])
                           : referenced_below(parts.items[1], CXCursor_VarDecl);
    const file *home = written.kind == CXCursor_VarDecl
                           ? file_at(s->parsed, clang_getCursorLocation(written), &declared)
                           : NULL;
    /* The source's own files are read with it. */
    if (home && !has_file(s->own->outline, f))
        PUSH(s->own->outline->outside_writes,
             (outside_write){qualified_name(written), home->source.identity, place_in(f, offset)});
    return CXChildVisit_Continue;
}

static void search_source(void *argument) {
    search *s = argument;
    settings *as_written = memcpy(NEW(settings, 1), s->own->settings, sizeof *as_written);
    as_written->intercepts = true;
    const unit *other = unit_open(as_written, s->path);
    bool shares = false;
    EACH (i, s->own->outline->items)
        shares |= is_device_variable(*i) && has_file(other->outline, (*i)->file);
    if (!shares || has_file(s->own->outline, other->outline->files.items[0]) ||
        !(table_get(&other->outline->words, "cudaMemcpyToSymbol") ||
          table_get(&other->outline->words, "cudaMemcpyToSymbolAsync")))
        return;
    parse *p = parse_with_bodies(other);
    s->parsed = p;
    clang_visitChildren(clang_getTranslationUnitCursor(p->unit), note_write, s);
    parse_free(p);
}

static bool may_write(unit *u, const char *path, const kli_strings *names) {
    KLI_SCRATCH(arena);
    char *text;
    if (!kli_is_file(path))
        require((place){0}, kli_cannot("read", path));
    if (kli_read_text(&arena, path, KLI_MAX_SOURCE_SIZE, &text) != KL_OK)
        return false;
    /* An edit may bring the variable into view. To depend on every source would slow each build. */
    if (strstr(text, "ToSymbol")) {
        PUSH(u->other_inputs, path);
        return true;
    }
    EACH (name, *names)
        if (strstr(text, *name))
            return true;
    return false;
}

void find_outside_writes(unit *u) {
    kli_strings names = {0};
    EACH (i, u->outline->items)
        if (is_device_variable(*i))
            EACH (name, (*i)->names)
                PUSH(names, (*name)->text);
    if (!names.count || !u->settings->host_sources || u->settings->shares_variables)
        return;
    char *text;
    kli_strings paths = {0};
    require((place){0},
            kli_read_text(&heap, u->settings->host_sources, KLI_MAX_SOURCE_SIZE, &text));
    require((place){0}, kli_split(&heap, text, "\n", &paths));
    /* What is wrong with such a source is for its own compiler to say. */
    EACH (path, paths)
        if (may_write(u, *path, &names))
            attempt(search_source, &(search){u, *path, NULL});
}
