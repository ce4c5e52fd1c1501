#include "klgen/clang/survey.h"

#include "klgen/clang/types.h"
#include "klgen/slice/variables.h"

typedef struct surveyor {
    const parse *p;
    outline *o;
    item *item;         /* that is being read */
    bool is_for_device; /* the function that is being read */
    bool is_in_template;
    size_t variable; /* whose initialiser is being read, or SIZE_MAX */
} surveyor;

static bool is_scope(enum CXCursorKind kind) {
    return kind == CXCursor_TranslationUnit || kind == CXCursor_Namespace ||
           kind == CXCursor_LinkageSpec || kind == CXCursor_UnexposedDecl;
}

/* Types are left out: a member type's name may be a template's or its constructor's too. */
static bool is_local(CXCursor declared) {
    enum CXCursorKind kind = declared.kind;
    if (kind == CXCursor_VarDecl)
        return !is_scope(clang_getCursorSemanticParent(declared).kind) &&
               clang_Cursor_hasVarDeclExternalStorage(declared) != 1;
    return kind == CXCursor_ParmDecl || kind == CXCursor_FieldDecl || kind == CXCursor_CXXMethod;
}

/* NULL if the name is not written there, but comes from a macro. */
static token *name_token(const surveyor *s, CXCursor cursor, const word *name) {
    size_t offset;
    const file *f = file_written_in(s->p, clang_getCursorLocation(cursor), &offset);
    token *t = f ? token_at(f, offset) : NULL;
    return t && t->word == name ? t : NULL;
}

static word *word_for(const surveyor *s, CXCursor declared) {
    CXString spelling = clang_getCursorSpelling(declared);
    word *known = table_get(&s->o->words, clang_getCString(spelling));
    const char *text = known ? "" : FORMAT("%s", clang_getCString(spelling));
    clang_disposeString(spelling);
    if (!kli_is_identifier(text))
        return known;
    known = outline_lex(s->o, text).items->word;
    known->is_pasted = true;
    return known;
}

/* Under other macros the declaration may be gone, and the name mean something else. */
static bool is_always_in_sight(const token *declaration, const token *use) {
    const directive *guard = use->guard;
    while (guard && guard != declaration->guard)
        guard = guard->guard;
    return guard == declaration->guard;
}

static void note_name(const surveyor *s, CXCursor cursor, CXCursor declared) {
    word *name = word_for(s, declared);
    token *t = name ? name_token(s, cursor, name) : NULL;
    bool is_declaration = clang_isDeclaration(cursor.kind);
    bool is_own =
        is_local(declared) || (is_declaration && cursor.kind == CXCursor_EnumConstantDecl);
    if (t) {
        const token *declaration = is_declaration ? t : name_token(s, declared, name);
        bool is_member = declared.kind != CXCursor_VarDecl && declared.kind != CXCursor_ParmDecl;
        t->is_resolved = true;
        t->means_item |= !is_own;
        if (is_own && (is_member || !declaration || is_always_in_sight(declaration, t)))
            t->local = declaration ? declaration : t;
    } else if (name && is_own) {
        name->is_local_in_macro |= cursor.kind != CXCursor_MemberRefExpr;
    } else if (name && !is_declaration && (name->is_pasted || name->items.count) &&
               !(s->item->hidden_names.count && LAST(s->item->hidden_names) == name)) {
        PUSH(s->item->hidden_names, name);
    }
}

static size_t add_variable(const surveyor *s, CXCursor cursor, bool is_static) {
    unsigned says = annotations_of(cursor);
    word *name = word_for(s, cursor);
    if (!name || (says & SAYS_SHARED) || is_const_type(clang_getCursorType(cursor)) ||
        (is_static ? says & SAYS_CONSTANT : !(says & (SAYS_DEVICE | SAYS_CONSTANT))))
        return SIZE_MAX;
    variable found = {.name = qualified_name(cursor),
                      .word = name,
                      .item = s->item,
                      .declarator = name_token(s, cursor, name),
                      .is_constant = (says & SAYS_CONSTANT) != 0,
                      .is_static = is_static,
                      .is_extern = clang_Cursor_hasVarDeclExternalStorage(cursor) == 1,
                      .is_in_template = s->is_in_template};
    return note_variable(s->o, found);
}

static void note_method(const surveyor *s, CXCursor cursor) {
    size_t offset;
    file_at(s->p, clang_getCursorLocation(cursor), &offset);
    EACH (method, s->item->methods)
        if (offset >= item_begin(*method) && offset < item_end(*method))
            (*method)->says |= annotations_of(cursor);
}

static enum CXChildVisitResult read_inside(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    surveyor s = *(const surveyor *)data;
    enum CXCursorKind kind = cursor.kind;
    if (clang_isDeclaration(kind) || clang_isReference(kind) || kind == CXCursor_DeclRefExpr ||
        kind == CXCursor_MemberRefExpr) {
        CXCursor declared = clang_isDeclaration(kind) ? cursor : clang_getCursorReferenced(cursor);
        if (!clang_Cursor_isNull(declared))
            note_name(&s, cursor, declared);
        if (s.variable != SIZE_MAX && kind == CXCursor_DeclRefExpr &&
            (is_function(declared.kind) || declared.kind == CXCursor_OverloadedDeclRef))
            s.o->variables.items[s.variable].holds_function |=
                parent.kind == CXCursor_UnaryOperator || parent.kind == CXCursor_UnexposedExpr;
    }
    if (!clang_isDeclaration(kind))
        return CXChildVisit_Recurse;
    s.is_in_template |= kind == CXCursor_FunctionTemplate || kind == CXCursor_ClassTemplate ||
                        kind == CXCursor_ClassTemplatePartialSpecialization;
    if (is_function(kind))
        s.is_for_device |= annotations_of(cursor) || !s.o->has_host_code;
    if (is_function(kind) && s.item->methods.count)
        note_method(&s, cursor);
    if (kind == CXCursor_VarDecl && is_scope(clang_getCursorSemanticParent(cursor).kind) &&
        !s.is_for_device)
        s.variable = add_variable(&s, cursor, false);
    else if (kind == CXCursor_VarDecl && s.is_for_device &&
             clang_Cursor_getStorageClass(cursor) == CX_SC_Static)
        s.variable = add_variable(&s, cursor, true);
    clang_visitChildren(cursor, read_inside, &s);
    return CXChildVisit_Continue;
}

/* Macros can open and close a declaration, which the tokens then do not show as one. */
static void tie_pieces(const surveyor *s, CXCursor cursor) {
    size_t end;
    const file *f = file_at(s->p, clang_getRangeEnd(clang_getCursorExtent(cursor)), &end);
    if (f != s->item->file || end <= item_end(s->item) || s->item->tied.count)
        return;
    EACH (piece, f->items) {
        if (item_end(*piece) <= item_begin(s->item) || item_begin(*piece) >= end)
            continue;
        (*piece)->kind = (*piece)->kind == ITEM_ALWAYS ? ITEM_TYPE : (*piece)->kind;
        PUSH(s->item->tied, *piece);
        PUSH((*piece)->tied, s->item);
    }
}

static void note_declaration(const surveyor *s, CXCursor cursor) {
    item *i = s->item;
    i->is_surveyed = true;
    i->says |= annotations_of(cursor);
    tie_pieces(s, cursor);
    word *name = word_for(s, cursor);
    if (!name || !is_scope(clang_getCursorSemanticParent(cursor).kind) || i->owner)
        return;
    EACH (known, i->names)
        if (*known == name)
            return;
    PUSH(i->names, name);
    PUSH(name->items, i);
}

static enum CXChildVisitResult read_scope(CXCursor cursor, CXCursor parent, CXClientData data) {
    surveyor s = *(const surveyor *)data;
    size_t offset;
    const file *f = file_at(s.p, clang_getCursorLocation(cursor), &offset);
    if (!f || !clang_isDeclaration(cursor.kind))
        return CXChildVisit_Continue;
    if (is_scope(cursor.kind))
        return CXChildVisit_Recurse;
    if (!(s.item = item_at(f, offset)))
        return CXChildVisit_Continue;
    if (cursor.kind != CXCursor_UsingDirective && s.item->kind != ITEM_NEVER)
        note_declaration(&s, cursor);
    return read_inside(cursor, parent, &s);
}

void survey(parse_request request) {
    request.view = VIEW_SURVEY;
    parse *p = parse_source(&request);
    surveyor s = {.p = p, .o = request.reach->o, .variable = SIZE_MAX};
    clang_visitChildren(clang_getTranslationUnitCursor(p->unit), read_scope, &s);
    note_host_code(s.o);
    add_skipped_variables(s.o);
    note_host_uses(s.o);
    parse_free(p);
}
