#include "klgen/clang/outside_uses.h"

#include "klgen/clang/kernels.h"
#include "klgen/spec/unit.h"

typedef struct search {
    const unit *own;
    const char *path; /* of the other source */
    const parse *parsed;
    host_access access; /* of the call that the search is in */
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
static const char *name_of_callee(CXCursor call) {
    for (cursors below = children_of(call); below.count; below = children_of(below.items[0])) {
        const char *name = take_string(clang_getCursorSpelling(below.items[0]));
        if (*name)
            return name;
    }
    return "";
}

static bool is_device_code(const file *f, size_t offset) {
    const item *found = item_at(f, offset);
    if (found)
        EACH (method, found->methods)
            if (item_begin(*method) <= offset && offset < item_end(*method))
                found = *method;
    return found && (found->says & SAYS_DEVICE_SIDE) && !(found->says & SAYS_HOST);
}

static bool is_device_lambda(CXCursor cursor, const file *f, size_t offset) {
    const token *t = cursor.kind == CXCursor_LambdaExpr ? token_at(f, offset) : NULL;
    unsigned says = 0;
    for (; t && t < &LAST(f->tokens) && !token_is(t, "{"); t++)
        says |= t->word->says;
    return (says & (SAYS_DEVICE | SAYS_HOST)) == SAYS_DEVICE;
}

static void note_use(const search *s, CXCursor used, place at) {
    size_t offset;
    const file *home = used.kind == CXCursor_VarDecl
                           ? file_at(s->parsed, clang_getCursorLocation(used), &offset)
                           : NULL;
    const item *declaration = home ? item_at(home, offset) : NULL;
    if (!declaration || !is_device_variable(declaration))
        return;
    bool is_extern = clang_Cursor_getStorageClass(used) == CX_SC_Extern;
    PUSH(s->own->outline->outside_uses,
         (outside_use){qualified_name(used), is_extern ? NULL : home->source.identity, at,
                       s->access});
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    search inside = *(const search *)data;
    size_t offset;
    const file *f = file_at(inside.parsed, clang_getCursorLocation(cursor), &offset);
    bool is_measure = cursor.kind == CXCursor_UnaryExpr;
    if (!f || is_measure || is_device_lambda(cursor, f, offset))
        return CXChildVisit_Continue;
    /* The source's own files are read with it. */
    if (cursor.kind == CXCursor_DeclRefExpr && !has_file(inside.own->outline, f) &&
        !is_device_code(f, offset))
        note_use(&inside, clang_getCursorReferenced(cursor), place_in(f, offset));
    if (cursor.kind != CXCursor_CallExpr)
        return CXChildVisit_Recurse;
    inside.access = access_of_call(name_of_callee(cursor));
    clang_visitChildren(cursor, visit, &inside);
    return CXChildVisit_Continue;
}

static void search_source(void *argument) {
    search *s = argument;
    settings *as_written = memcpy(NEW(settings, 1), s->own->settings, sizeof *as_written);
    as_written->intercepts = true;
    const unit *other = unit_open(as_written, s->path);
    bool names_one = false;
    EACH (i, s->own->outline->items)
        if (is_device_variable(*i))
            EACH (name, (*i)->names)
                names_one |= table_get(&other->outline->words, (*name)->text) != NULL;
    if (!names_one || has_file(s->own->outline, other->outline->files.items[0]))
        return;
    parse *p = parse_with_bodies(other);
    s->parsed = p;
    clang_visitChildren(clang_getTranslationUnitCursor(p->unit), visit, s);
    parse_free(p);
}

void find_outside_uses(unit *u, const char *path) {
    bool has_variable = false;
    EACH (i, u->outline->items)
        has_variable |= is_device_variable(*i);
    /* What is wrong with such a source is for its own compiler to say. */
    if (has_variable)
        attempt(search_source, &(search){u, path, NULL, HOST_MAY_WRITE});
}
