#include "klgen/clang/outside_uses.h"

#include "klgen/clang/kernels.h"
#include "klgen/spec/unit.h"

typedef struct search {
    const unit *own;
    const host_source *other;
    const parse *parsed;
    /* Of the call and the function that the search is in. */
    host_access access;
    bool may_be_on_device;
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

/* The qualifiers around a function's name or a lambda's bracket, which the parse leaves out. */
static unsigned said_around(const file *f, const token *at, bool is_lambda) {
    unsigned says = 0;
    const token *t = at;
    while (!is_lambda && t > f->tokens.items && !kli_is_one_of(t[-1].word->text, "; { }"))
        t--;
    for (; t < &LAST(f->tokens) && !kli_is_one_of(t->word->text, "; {"); t++)
        says |= t->word->says;
    return says;
}

/* The file that declares it; NULL if it is anything else. */
static const file *home_of_device_variable(const parse *p, CXCursor cursor) {
    size_t offset;
    const file *home = cursor.kind == CXCursor_VarDecl
                           ? file_at(p, clang_getCursorLocation(cursor), &offset)
                           : NULL;
    const item *declaration = home ? item_at(home, offset) : NULL;
    return declaration && is_device_variable(declaration) ? home : NULL;
}

static void note_use(const search *s, CXCursor used, place at) {
    const file *home = home_of_device_variable(s->parsed, used);
    bool is_extern = clang_Cursor_getStorageClass(used) == CX_SC_Extern;
    if (home)
        PUSH(s->own->outline->outside_uses,
             (outside_use){qualified_name(used), is_extern ? NULL : home->source.identity, at,
                           s->access});
}

/* The source's own files are read with it, unless nothing there shows what is host code. */
static bool is_read_already(const search *s, const file *f) {
    return s->own->outline->has_host_code && has_file(s->own->outline, f);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    search inside = *(const search *)data;
    size_t offset;
    const file *f = file_at(inside.parsed, clang_getCursorLocation(cursor), &offset);
    if (!f || cursor.kind == CXCursor_UnaryExpr || home_of_device_variable(inside.parsed, cursor))
        return CXChildVisit_Continue;
    const token *t = token_at(f, offset);
    /* In a function for both sides, only a call of the CUDA runtime must be the host's. */
    if (cursor.kind == CXCursor_DeclRefExpr && !is_read_already(&inside, f) &&
        (inside.access != HOST_MAY_WRITE || !inside.may_be_on_device) &&
        !(t && t > f->tokens.items + 2 && is_only_measured(t)))
        note_use(&inside, clang_getCursorReferenced(cursor), place_in(f, offset));
    bool is_lambda = cursor.kind == CXCursor_LambdaExpr;
    if (cursor.kind == CXCursor_CallExpr)
        inside.access = access_of_call(name_of_callee(cursor));
    else if (t && (is_lambda || is_function(cursor.kind)))
        inside.may_be_on_device |= (said_around(f, t, is_lambda) & SAYS_DEVICE_SIDE) != 0;
    else
        return CXChildVisit_Recurse;
    clang_visitChildren(cursor, visit, &inside);
    return CXChildVisit_Continue;
}

static void search_source(void *argument) {
    search *s = argument;
    const unit *other = unit_open(s->other->settings, s->other->path);
    bool names_one = false;
    EACH (i, s->own->outline->items)
        if (is_device_variable(*i))
            EACH (name, (*i)->names)
                names_one |= table_get(&other->outline->words, (*name)->text) != NULL;
    if (!names_one || has_file(s->own->outline, other->outline->files.items[0]))
        return;
    parse *p = parse_host_code(other);
    s->parsed = p;
    clang_visitChildren(clang_getTranslationUnitCursor(p->unit), visit, s);
    parse_free(p);
}

void find_outside_uses(unit *u, const host_source *source) {
    bool has_variable = false;
    EACH (i, u->outline->items)
        has_variable |= is_device_variable(*i);
    /* What is wrong with such a source is for its own compiler to say. */
    if (has_variable)
        attempt(search_source, &(search){u, source, .access = HOST_MAY_WRITE});
}
