#include "klgen/commands/launches.h"

#include <stdlib.h>

#include "klgen/commands/launch_sites.h"

enum {
    DEEPEST = 8
};

/* Tokens from `first` up to `end`. */
typedef struct span {
    const token *first, *end;
} span;

typedef LIST(span) spans;

typedef struct kernel_parameter {
    const char *name;
    bool is_integer;
    kli_strings integer_members;
} kernel_parameter;

typedef struct follower {
    const item *caller; /* a function or a method */
    const outline *o;
    bool is_method;
    const token *launch;
    spans arguments;
    LIST(kernel_parameter) parameters;
    kli_strings macros;
} follower;

long overridable_value(const word *macro) {
    const directive *definition = macro->macros.count == 1 ? macro->macros.items[0] : NULL;
    if (!definition || !definition->guard || definition->tokens.count != 2)
        return 0;
    char *end;
    long value = strtol(definition->tokens.items[1].word->text, &end, 0);
    EACH (t, definition->guard->tokens)
        if (t->word == macro && value > 0 && !end[strspn(end, "uUlL")])
            return value;
    return 0;
}

static int nesting(const token *t) {
    return t->kind != KLI_TOKEN_SYMBOL
               ? 0
               : !!strchr("([{", *t->word->text) - !!strchr(")]}", *t->word->text);
}

/* At commas, up to the end or to the bracket that closes it all. */
static spans split(span all) {
    spans parts = {0};
    int depth = 0;
    const token *t = all.first;
    for (; t < all.end && (depth += nesting(t)) >= 0 && !token_is(t, ";"); t++) {
        if (!depth && token_is(t, ",")) {
            PUSH(parts, (span){all.first, t});
            all.first = t + 1;
        }
    }
    PUSH(parts, (span){all.first, t});
    return parts;
}

static const token *end_of(const item *i) {
    return &i->file->tokens.items[i->last];
}

static bool is_in(const item *i, const token *t) {
    return t && t >= &i->file->tokens.items[i->first] && t <= end_of(i);
}

static bool may_be_referred_to(const follower *f, const token *t) {
    if (token_is(t - 1, "=") && token_is(t - 3, "&"))
        return true;
    const token *call = call_around(f->caller, t);
    if (!call || !kli_is_one_of(t[-1].word->text, "( ,") || !kli_is_one_of(t[1].word->text, ") ,"))
        return false;
    bool takes_reference =
        call->word->macros.count || kli_is_one_of(call->word->text, "swap tie ref");
    EACH (i, call->word->items)
        for (size_t at = (*i)->open; at < (*i)->close; at++)
            takes_reference |= token_is(&(*i)->file->tokens.items[at], "&");
    return takes_reference;
}

/* Whether the variable may change after that token. */
static bool changes(const follower *f, const word *name, const token *after) {
    for (const token *t = after + 1; t + 3 < end_of(f->caller); t++) {
        if (t->word != name || t->local == t)
            continue;
        const token *next = t + 1;
        while (next + 2 < end_of(f->caller) && kli_is_one_of(next->word->text, ". ->"))
            next += 2;
        const char *text = f->caller->file->source.text + next->begin;
        size_t length = strspn(text, "+-*/%&|^<>");
        bool is_assigned =
            text[length] == '=' && text[length + 1] != '=' && (length != 1 || !strchr("<>", *text));
        bool calls_method = next > t + 1 && *text == '(';
        if (is_assigned || calls_method || may_be_referred_to(f, t) ||
            kli_starts_with(text, "++") || kli_starts_with(text, "--") || token_is(t - 1, "&") ||
            (t[-1].word == t[-2].word && strchr("+->", *t[-1].word->text)))
            return true;
    }
    return false;
}

/* Whether the source's own code runs between that token and the launch. */
static bool has_call_after(const follower *f, const token *after) {
    for (const token *t = after + 1; t < f->launch; t++)
        if (token_is(t + 1, "(") && t->local != t && (t->local || t->word->items.count))
            return true;
    return false;
}

/* As a lambda's parameter is, or a loop's variable. */
static bool is_in_parentheses(const token *t) {
    const token *open = t;
    while (t->depth && open->depth >= t->depth)
        open--;
    return t->depth && !token_is(open, "{");
}

static bool is_static(const token *declared) {
    const token *t = declared;
    while (t->depth >= declared->depth && !kli_is_one_of(t->word->text, "; static thread_local"))
        t--;
    return t->kind == KLI_TOKEN_NAME;
}

static bool is_member_of_a_class(const outline *o, const word *name) {
    EACH (i, o->items) {
        if ((*i)->kind != ITEM_TYPE)
            continue;
        for (const token *t = &(*i)->file->tokens.items[(*i)->first]; t < end_of(*i); t++)
            if (t->word == name && t->local == t)
                return true;
    }
    return false;
}

/* libclang is not shown what is inside <<<>>>, so there the nearest one that may be in scope is
 * taken. */
static const token *local_meant(const follower *f, const token *use) {
    const token *first = &f->caller->file->tokens.items[f->caller->first];
    if (use->is_resolved || !is_in(f->caller, use))
        return use->local;
    int depth = use->depth;
    for (const token *t = use; t > first; t--) {
        depth = t->depth < depth ? t->depth : depth;
        if (t->word == use->word && t->local == t && (t->depth <= depth || is_in_parentheses(t)))
            return t;
    }
    return NULL;
}

/* What the name was declared with, if it keeps that value: an expression, or a dim3's axes. */
static spans initializer_of(const follower *f, const token *t, const token **from) {
    const token *local = local_meant(f, t);
    const token *declared = local;
    const item *owner = f->caller;
    if (!declared && t->word->items.count == 1 &&
        !(f->is_method && is_member_of_a_class(f->o, t->word)) &&
        !is_mutable_variable(t->word->items.items[0]) &&
        (owner = t->word->items.items[0])->kind == ITEM_VARIABLE)
        for (declared = end_of(owner);
             declared->word != t->word && declared > owner->file->tokens.items;)
            declared--;
    if (!declared ||
        (local &&
         (!is_in(f->caller, local) || is_in_parentheses(local) || changes(f, t->word, local))) ||
        kli_is_one_of(declared[-1].word->text, "float double") || declared->guard != t->guard)
        return (spans){0};
    *from = local ? declared : *from;
    spans parts = split((span){declared + 2, end_of(owner) + 1});
    if (token_is(declared + 1, "="))
        parts.count = 1;
    return kli_is_one_of(declared[1].word->text, "= ( {") ? parts : (spans){0};
}

static const char *follow(follower *f, span text, const token *from, int depth);

static const char *out_of_brackets(const char *text) {
    if (!text || *text != '(')
        return text;
    size_t length = 1;
    for (int depth = 1; depth && text[length]; length++)
        depth += (text[length] == '(') - (text[length] == ')');
    return text[length] ? text : out_of_brackets(copy_of(text + 1, length - 2));
}

/* One to three axes. */
static kli_strings follow_size(follower *f, spans parts, const token *from, int depth) {
    span only = parts.count == 1 ? parts.items[0] : (span){0};
    const token *open = only.first && token_is(only.first, "dim3") ? only.first + 1 : only.first;
    if (depth > DEEPEST)
        return (kli_strings){0};
    if (open && open < only.end && (open > only.first || token_is(open, "{")) &&
        LAST(split((span){open + 1, only.end})).end == only.end - 1)
        return follow_size(f, split((span){open + 1, only.end}), from, depth + 1);
    const char *scalar = only.first ? follow(f, only, from, depth) : NULL;
    if (!scalar && only.end == only.first + 1 && only.first) {
        spans declared = initializer_of(f, only.first, &from);
        return follow_size(f, declared, from, depth + 1);
    }
    kli_strings axes = {0};
    EACH (part, parts) {
        PUSH(axes, out_of_brackets(scalar ? scalar : follow(f, *part, from, depth)));
        if (!LAST(axes) || axes.count > 3)
            return (kli_strings){0};
    }
    return axes;
}

/* Whether the variable or member that these tokens name has at the launch the value that it had
 * at `from`. */
static bool keeps_value(const follower *f, span named, const token *from) {
    bool is_own = is_in(f->caller, local_meant(f, named.first));
    for (const token *t = named.first; t < named.end; t++)
        is_own &= !token_is(t, "->");
    return !is_static(from) && !changes(f, named.first->word, from) &&
           (is_own || !has_call_after(f, from));
}

/* The parameters, or members of them, that have the value of this variable or member. */
static kli_strings parameters_for(const follower *f, const token **at, const token *end,
                                  const token *from) {
    const token *name = *at;
    kli_strings found = {0};
    for (size_t i = 0; i < f->arguments.count && i < f->parameters.count; i++) {
        span given = f->arguments.items[i];
        const token *own = name;
        for (; given.first < given.end && own < end && own->word == given.first->word &&
               (own > name || local_meant(f, own) == local_meant(f, given.first)) &&
               (is_name(own) || kli_is_one_of(own->word->text, ". ->"));
             own++)
            given.first++;
        const kernel_parameter *p = &f->parameters.items[i];
        bool is_member = own + 1 < end && token_is(own, ".") &&
                         kli_strings_have(&p->integer_members, own[1].word->text);
        const token *after = is_member ? own + 2 : own;
        if (*p->name && (p->is_integer || is_member) && given.first == given.end && own > name &&
            (after == end || !kli_is_one_of(after->word->text, ". -> [ (")) &&
            (!from || keeps_value(f, (span){name, after}, from))) {
            *at = after - 1;
            PUSH(found, is_member ? FORMAT("%s.%s", p->name, own[1].word->text) : p->name);
        }
    }
    return found;
}

static const char *in_brackets(const char *text) {
    return text && strchr(text, ' ') ? FORMAT("(%s)", text) : text;
}

static const char *follow_name(follower *f, const token **at, const token *end, const token *from,
                               int depth) {
    const token *t = *at;
    if (overridable_value(t->word)) {
        if (!kli_strings_have(&f->macros, t->word->text))
            PUSH(f->macros, t->word->text);
        return t->word->text;
    }
    kli_strings parameters = parameters_for(f, at, end, from);
    if (parameters.count)
        return parameters.count == 1 ? parameters.items[0] : NULL;
    if (t->word->macros.count) {
        const tokens *body = &t->word->macros.items[0]->tokens;
        /* Unless it is in brackets of its own, its terms bind to those around it. */
        return t->word->macros.count == 1 && body->count > 1
                   ? follow(f, (span){body->items + 1, body->items + body->count}, from, depth + 1)
                   : NULL;
    }
    spans declared = initializer_of(f, t, &from);
    if (t + 2 >= end || !token_is(t + 1, "."))
        return declared.count == 1 ? in_brackets(follow(f, declared.items[0], from, depth + 1))
                                   : NULL;
    kli_strings axes = follow_size(f, declared, from, depth + 1);
    size_t axis = (size_t)(*t[2].word->text - 'x');
    *at = t + 2;
    return axes.count && axis < 3 && !t[2].word->text[1]
               ? in_brackets(axis < axes.count ? axes.items[axis] : "1")
               : NULL;
}

/* Only integer arithmetic is followed. */
static const char *follow(follower *f, span text, const token *from, int depth) {
    kli_text out = TEXT;
    for (const token *t = text.first; t < text.end && depth <= DEEPEST; t++) {
        const char *piece = t->word->text;
        char *end;
        if (t->kind == KLI_TOKEN_NUMBER) {
            piece = FORMAT("%ld", strtol(piece, &end, 0));
            piece = end[strspn(end, "uUlL")] ? NULL : piece;
        } else if (is_name(t)) {
            piece = follow_name(f, &t, text.end, from, depth);
        } else if (t->kind != KLI_TOKEN_SYMBOL || !strchr("+-*/%()", *piece) || piece[1]) {
            piece = NULL;
        }
        if (!piece)
            return NULL;
        bool is_tight = !out.length || out.bytes[out.length - 1] == '(' || *piece == ')';
        kli_text_format(&out, "%s%s", is_tight ? "" : " ", piece);
    }
    return out.length ? string_of(&out) : NULL;
}

static void agree(kli_strings *known, kli_strings own, bool is_first) {
    *known = is_first || kli_equal(joined(known, ","), joined(&own, ",")) ? own : (kli_strings){0};
}

static void read_launch(follower *f, launch_sizes *sizes, kli_strings *shared) {
    const token *open = f->launch;
    const token *close = open;
    while (close + 4 < end_of(f->caller) && !(token_is(close, ">") && token_is(close + 1, ">") &&
                                              token_is(close + 2, ">") && token_is(close + 3, "(")))
        close++;
    f->arguments = split((span){close + 4, end_of(f->caller)});
    spans given = split((span){open + 1, close});
    kli_strings *each[] = {&sizes->grid, &sizes->block, shared};
    for (size_t i = KLI_COUNT(each); i-- > 0;) {
        kli_strings own = {0};
        f->macros = (kli_strings){0};
        if (i < given.count)
            own = follow_size(f, (spans){&given.items[i], 1, 0}, NULL, 0);
        else
            PUSH(own, "0");
        agree(each[i], own, !sizes->launches);
        EACH (macro, f->macros)
            if (!kli_strings_have(&sizes->macros, *macro))
                PUSH(sizes->macros, *macro);
    }
    sizes->launches++;
}

static bool is_integer(CXCursor declared) {
    enum CXTypeKind kind = clang_getCanonicalType(clang_getCursorType(declared)).kind;
    return kind > CXType_Bool && kind <= CXType_LongLong;
}

static kernel_parameter parameter_of(CXCursor declared) {
    kernel_parameter p = {.name = take_string(clang_getCursorSpelling(declared)),
                          .is_integer = is_integer(declared)};
    CXCursor type = clang_getTypeDeclaration(clang_getCanonicalType(clang_getCursorType(declared)));
    cursors members = children_of(type);
    EACH (member, members)
        if (member->kind == CXCursor_FieldDecl && is_integer(*member))
            PUSH(p.integer_members, take_string(clang_getCursorSpelling(*member)));
    return p;
}

launch_sizes sizes_in_launches(const parse *p, const declaration *d) {
    follower f = {.o = p->o};
    cursors children = children_of(d->cursor);
    EACH (child, children)
        if (child->kind == CXCursor_ParmDecl)
            PUSH(f.parameters, parameter_of(*child));
    launch_sizes sizes = {0};
    kli_strings shared = {0};
    launch_sites sites = find_launch_sites(p, d);
    EACH (site, sites) {
        f.caller = site->function;
        f.is_method = site->is_method;
        f.launch = site->open;
        read_launch(&f, &sizes, &shared);
    }
    sizes.shared_memory = shared.count == 1 ? shared.items[0] : NULL;
    return sizes;
}
