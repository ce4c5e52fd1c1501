/* Cuts a file's tokens into declarations, and finds the names that each declares. */
#include "klgen/slice/outline.h"

enum {
    DEEPEST_SCOPE = 100
};

typedef struct splitter {
    outline *o;
    file *f;
    const token *t;
    size_t end; /* of the scope being split */
    int depth;
    size_t item_start;
} splitter;

static bool is(const splitter *s, size_t i, const char *text) {
    return i < s->end && token_is(&s->t[i], text);
}

static bool is_any(const splitter *s, size_t i, const char *texts) {
    return i < s->end && s->t[i].kind != KLI_TOKEN_QUOTED &&
           kli_is_one_of(s->t[i].word->text, texts);
}

static size_t closing(const splitter *s, size_t open) {
    const char *closer = is(s, open, "(") ? ")" : is(s, open, "[") ? "]" : "}";
    size_t i = open + 1;
    while (i + 1 < s->end && !(s->t[i].depth <= s->t[open].depth && is(s, i, closer)))
        i++;
    return i < s->end ? i : s->end - 1;
}

static bool touches(const splitter *s, size_t i, const char *texts) {
    return is_any(s, i + 1, texts) && s->t[i].end == s->t[i + 1].begin;
}

/* Whether the word was declared as an integer since `from`, as in template <int N>. */
static bool is_integer_name(const splitter *s, size_t from, size_t i) {
    for (size_t at = from + 1; at < i; at++)
        if (s->t[at].word == s->t[i].word &&
            is_any(s, at - 1, "int unsigned long short size_t bool auto"))
            return true;
    return false;
}

/* The > that matches a <; or `open` itself, if it was a comparison. */
static size_t closing_angle(const splitter *s, size_t open) {
    int angles = 0;
    for (size_t i = open; i < s->end && !is(s, i, ";"); i++) {
        if (is(s, i, "{") && !is_any(s, closing(s, i) + 1, ", > & | )"))
            break;
        if (is_any(s, i, "( [ {"))
            i = closing(s, i);
        else if ((is(s, i, "<") && touches(s, i, "< =")) || (is(s, i, ">") && touches(s, i, "=")))
            i++;
        else if (is(s, i, "<"))
            angles += i == open || (s->t[i - 1].kind == KLI_TOKEN_NAME &&
                                    !is_integer_name(s, s->item_start, i - 1));
        else
            angles -= is(s, i, ">");
        if (angles == 0)
            return is(s, i, ">") ? i : open;
    }
    return open;
}

static bool is_plain_name(const splitter *s, size_t i) {
    return i < s->end && is_name(&s->t[i]) && !s->t[i].word->macros.count;
}

static size_t statement_end(const splitter *s, size_t i) {
    while (i + 1 < s->end && !(is(s, i, ";") && s->t[i].depth <= s->depth))
        i++;
    return i < s->end ? i : s->end - 1;
}

static void add_name(item *it, word *name) {
    EACH (known, it->names)
        if (*known == name)
            return;
    PUSH(it->names, name);
}

/* The name at `i` may be qualified by a class: A::f, A<T>::f, A::~A. */
static void add_declarator(const splitter *s, item *it, size_t i) {
    add_name(it, s->t[i].word);
    i -= i > it->head && is(s, i - 1, "~");
    if (i < it->head + 2 || !is(s, i - 1, "::"))
        return;
    size_t owner = i - 2;
    for (int angles = 0; owner > it->head && (angles || is(s, owner, ">")); owner--)
        angles += is(s, owner, ">") - is(s, owner, "<");
    it->owner = s->t[owner].word;
}

/* And not a declarator, as in T (*p)(int) or T (a)[4], or a variable's initialiser. */
static bool opens_parameters(const splitter *s, size_t i) {
    return i + 1 < s->end && !is_any(s, i + 1, "* & - +") && s->t[i + 1].kind != KLI_TOKEN_NUMBER &&
           s->t[i + 1].kind != KLI_TOKEN_QUOTED &&
           !(is(s, closing(s, i) + 1, "[") && !is(s, closing(s, i) + 2, "["));
}

/* Walks the head up to what ends it: `{`, `;`, `=` or a function's parameters. */
static size_t read_head(const splitter *s, item *it) {
    size_t name = SIZE_MAX;
    for (size_t i = it->head; i < s->end; i++) {
        it->says |= s->t[i].word->says;
        if (is(s, i, "operator")) {
            it->is_operator = true;
            add_declarator(s, it, i);
            for (i += is(s, i + 1, "(") ? 2 : 0; i + 1 < s->end && !is(s, i + 1, "(");)
                i++;
            it->open = i + 1 < s->end ? i + 1 : 0;
            return i;
        }
        if (is_any(s, i, "{ ; = :"))
            return i;
        if (is(s, i, "__attribute__") && is_any(s, i + 3, "device global constant"))
            it->says |= is(s, i + 3, "device")   ? SAYS_DEVICE
                        : is(s, i + 3, "global") ? SAYS_GLOBAL
                                                 : SAYS_CONSTANT;
        if (is(s, i, "(") && name != SIZE_MAX && !(it->says & (SAYS_CONSTANT | SAYS_SHARED)) &&
            opens_parameters(s, i)) {
            add_declarator(s, it, name);
            it->open = i;
            return i;
        }
        if (is(s, i, "<")) {
            i = closing_angle(s, i);
            continue;
        }
        name = is_plain_name(s, i) ? i : SIZE_MAX;
        if (is_any(s, i, "( ["))
            i = closing(s, i);
    }
    return s->end - 1;
}

static void read_function_tail(const splitter *s, item *it) {
    it->kind = ITEM_FUNCTION;
    it->close = closing(s, it->open);
    bool has_initializers = false;
    for (it->last = it->close; it->last + 1 < s->end;) {
        size_t i = ++it->last;
        has_initializers |= is(s, i, ":");
        if (is(s, i, ";"))
            return;
        if (!is_any(s, i, "( [ {"))
            continue;
        it->last = closing(s, i);
        if (is(s, i, "{") && !(has_initializers && is_any(s, it->last + 1, ", {"))) {
            it->body = i;
            return;
        }
    }
}

static void add_enumerators(const splitter *s, item *it, size_t open) {
    for (size_t i = open + 1, close = closing(s, open); i < close; i++)
        if (s->t[i].depth == s->t[open].depth + 1 && is_name(&s->t[i]) && is_any(s, i + 1, ", = }"))
            if (is_any(s, i - 1, "{ ,") || s->t[i].guard != s->t[i - 1].guard)
                add_name(it, s->t[i].word);
}

static void split_scope(splitter s, size_t first, item *class_item);

/* From `struct`, `enum` and their kin; returns the last token of the type. */
static size_t read_tagged_type(const splitter *s, item *it, size_t key, item *class_item) {
    size_t name = 0;
    size_t i = key + 1;
    for (; i < s->end && !is_any(s, i, "{ : ; = , * &"); i++) {
        if (is_name(&s->t[i]) && !is(s, i + 1, "(") &&
            (!name || !is_plain_name(s, name) || is(s, i - 1, "::")))
            name = i;
        if (is_any(s, i, "( [ <"))
            i = is(s, i, "<") ? closing_angle(s, i) : closing(s, i);
    }
    bool ends_at_name = name && name + 1 == i;
    if (is(s, i, ":"))
        while (i < s->end && !is_any(s, i, "{ ;"))
            i = is(s, i, "<") ? closing_angle(s, i) + 1 : i + 1;
    bool is_forward = ends_at_name && is(s, i, ";");
    if (!is(s, i, "{") && !is_forward)
        return name ? name : key;
    it->kind = it->says & SAYS_DEVICE_SIDE ? it->kind : ITEM_TYPE;
    if (name) {
        add_name(it, s->t[name].word);
        s->t[name].word->is_class = true;
        it->is_specialization |= is(s, name + 1, "<");
    }
    if (is_forward)
        return i - 1;
    it->body = i;
    splitter inside = *s;
    inside.end = closing(s, i);
    inside.depth++;
    if (is(s, key, "enum"))
        add_enumerators(s, it, i);
    else
        split_scope(inside, i + 1, class_item ? class_item : it);
    return inside.end;
}

static void add_if_declared(const splitter *s, item *it, size_t i) {
    if (is(s, i, "(") && (is_any(s, i + 1, "* &") || is(s, closing(s, i) + 1, "["))) {
        for (size_t j = i + 1, close = closing(s, i); j < close; j++)
            if (is_name(&s->t[j]) && is_any(s, j + 1, ") ["))
                add_name(it, s->t[j].word);
        return;
    }
    bool ends_declarator = is_any(s, i + 1, ", ; = [ { __attribute__ __align__") ||
                           (is(s, i + 1, "(") && is_plain_name(s, i) && !is_any(s, i + 2, "* &"));
    /* A variable template's specialisation. */
    if (it->head > it->first && is(s, i + 1, "<") &&
        is_any(s, closing_angle(s, i + 1) + 1, "= ; {"))
        ends_declarator = true;
    if (!is_name(&s->t[i]) || !ends_declarator)
        return;
    if (is(s, it->head, "using"))
        add_name(it, s->t[i].word);
    else
        add_declarator(s, it, i);
}

static void read_declarators(const splitter *s, item *it, item *class_item) {
    it->last = statement_end(s, it->head);
    bool in_initializer = false;
    for (size_t i = it->head; i < it->last; i++) {
        in_initializer = is(s, i, "=") || (in_initializer && !is(s, i, ","));
        if (!in_initializer && is_any(s, i, "struct class union enum")) {
            i = read_tagged_type(s, it, i, class_item);
            continue;
        }
        if (!in_initializer)
            add_if_declared(s, it, i);
        if (is_any(s, i, "( [ {"))
            i = closing(s, i);
        else if (is(s, i, "<"))
            i = closing_angle(s, i);
    }
}

/* KERNEL(name) { ... }: a macro stands where the function's name and parameters would. */
static void read_function_from_macro(const splitter *s, item *it, size_t brace) {
    it->open = brace - 1;
    for (size_t i = it->head; i < brace; i++) {
        if (is_name(&s->t[i]))
            add_name(it, s->t[i].word);
        if (is(s, i, "(") && s->t[i].depth == s->depth)
            it->open = i;
    }
    read_function_tail(s, it);
}

static bool has_word(const splitter *s, size_t first, size_t end, const char *texts) {
    for (size_t i = first; i < end; i++)
        if (s->t[i].depth == s->depth && is_any(s, i, texts))
            return true;
    return false;
}

static void read_declaration(const splitter *s, item *it, item *class_item) {
    if (is(s, it->head + is(s, it->head, "extern"), "template") && !is(s, it->head + 1, "<")) {
        it->kind = ITEM_NEVER;
        it->last = statement_end(s, it->head);
        return;
    }
    while (is(s, it->head, "template") && is(s, it->head + 1, "<") &&
           closing_angle(s, it->head + 1) + 1 < s->end) {
        it->is_specialization = is(s, it->head + 2, ">");
        it->head = closing_angle(s, it->head + 1) + 1;
    }
    size_t stop = read_head(s, it);
    bool is_alias = has_word(s, it->head, stop, "typedef using namespace concept");
    if (it->open && !is_alias) {
        read_function_tail(s, it);
    } else if (is(s, stop, "{") && stop > it->head && is(s, stop - 1, ")") &&
               !has_word(s, it->head, stop, "struct class union enum")) {
        read_function_from_macro(s, it, stop);
    } else {
        it->open = 0;
        it->kind = is_alias ? ITEM_TYPE : ITEM_VARIABLE;
        read_declarators(s, it, class_item);
    }
}

/* The opening brace of `namespace a::b {` or `extern "C" {`; else 0. */
static size_t scope_opener(const splitter *s, size_t i) {
    if (is(s, i, "extern") && i + 1 < s->end && s->t[i + 1].kind == KLI_TOKEN_QUOTED)
        return is(s, i + 2, "{") ? i + 2 : 0;
    if (!is(s, i + is(s, i, "inline"), "namespace"))
        return 0;
    while (i < s->end && !is_any(s, i, "{ = ;"))
        i++;
    return is(s, i, "{") ? i : 0;
}

static bool is_unbalanced(const word *macro) {
    int braces = 0;
    bool is_pragma = kli_equal(macro->text, "_Pragma");
    EACH (definition, macro->macros) {
        EACH (t, (*definition)->tokens) {
            braces += token_is(t, "{") - token_is(t, "}");
            is_pragma |= (*definition)->tokens.count > 1 &&
                         token_is(&(*definition)->tokens.items[1], "_Pragma");
        }
    }
    return braces != 0 || is_pragma;
}

static void read_item(const splitter *s, item *it, item *class_item) {
    size_t i = it->first;
    const word *first = s->t[i].word;
    if (s->t[i].kind == KLI_TOKEN_NAME && (first->says & SAYS_STRUCTURE)) {
        it->kind = is_unbalanced(first) ? ITEM_ALWAYS : ITEM_MACRO;
        it->says = first->says;
        it->last = is(s, i + 1, "(") ? closing(s, i + 1) : i;
        it->last += is(s, it->last + 1, ";");
    } else if (is(s, i, "static_assert") || (is(s, i, "using") && is(s, i + 1, "namespace"))) {
        it->kind = is(s, i, "using") ? ITEM_ALWAYS : ITEM_ASSERTION;
        it->last = statement_end(s, i);
    } else if (is(s, i, "}")) {
        it->kind = ITEM_ALWAYS;
    } else {
        read_declaration(s, it, class_item);
    }
    /* Where each branch of an #if ends the declaration, the later ends belong to it too. */
    while (it->last + 1 < s->end &&
           (s->t[it->last + 1].depth > s->depth || (it->body && is(s, it->last + 1, "}"))))
        it->last++;
}

static item *new_item(const splitter *s, item_kind kind, size_t first, size_t last) {
    item *it = NEW(item, 1);
    *it = (item){.file = s->f,
                 .index = s->o->item_count++,
                 .kind = kind,
                 .first = first,
                 .last = last,
                 .head = first};
    return it;
}

static void add_item(const splitter *s, item *it) {
    PUSH(s->f->items, it);
    PUSH(s->o->items, it);
}

/* Inside a class, only the methods are noted. */
static void split_scope(splitter s, size_t first, item *class_item) {
    if (s.depth > DEEPEST_SCOPE)
        FATAL(place_in(s.f, s.t[first - 1].begin), "scopes are nested deeper than the limit of %d",
              DEEPEST_SCOPE);
    for (size_t i = first; i < s.end; i++) {
        size_t brace = class_item ? 0 : scope_opener(&s, i);
        if (is(&s, i, ";") || (class_item && is_any(&s, i, "public private protected :")))
            continue;
        if (brace) {
            add_item(&s, new_item(&s, ITEM_ALWAYS, i, brace));
            splitter inside = s;
            inside.end = closing(&s, brace);
            inside.depth = s.t[brace].depth + 1;
            split_scope(inside, brace + 1, NULL);
            i = inside.end > brace ? inside.end - 1 : brace;
            continue;
        }
        item *it = new_item(&s, ITEM_NEVER, i, i);
        s.item_start = i;
        read_item(&s, it, class_item);
        if (!class_item)
            add_item(&s, it);
        else if (it->kind == ITEM_FUNCTION)
            PUSH(class_item->methods, it);
        i = it->last;
    }
}

/* A file that is included inside a declaration is a piece of that, and not declarations itself. */
static bool add_as_fragment(outline *o, file *f) {
    splitter s = {o, f, f->tokens.items, f->tokens.count, 0, 0};
    item *fragment = NULL;
    EACH (include, f->included_by) {
        const file *includer = (*include)->file;
        item *outer = includer->is_fragment && includer->items.count
                          ? includer->items.items[0]
                          : item_at(includer, (*include)->begin);
        f->is_fragment |= outer || includer->is_fragment;
        if (!f->is_fragment || !f->tokens.count)
            continue;
        if (!fragment)
            add_item(&s, fragment = new_item(&s, ITEM_FRAGMENT, 0, f->tokens.count - 1));
        if (outer)
            PUSH(outer->fragments, fragment);
        else
            fragment->kind = ITEM_ALWAYS;
        /* It may hold an enum's enumerators. */
        EACH (t, f->tokens)
            if (outer && outer->kind == ITEM_TYPE && is_name(t) &&
                token_is(&includer->tokens.items[outer->head], "enum"))
                add_name(outer, t->word);
    }
    return f->is_fragment;
}

void split_items(outline *o, file *f) {
    if (add_as_fragment(o, f) || !f->tokens.items)
        return;
    split_scope((splitter){o, f, f->tokens.items, f->tokens.count, 0, 0}, 0, NULL);
}
