#include "klgen/slice/redirect.h"

#include <inttypes.h>

#include "compile/program.h"

enum {
    DEEPEST_MACRO = 6
};

typedef struct planner {
    const outline *o;
    const variable *v;
    redirection *plan;
} planner;

static void obstruct(const planner *p, const file *f, size_t offset, const char *obstacle) {
    if (!p->plan->obstacle) {
        p->plan->obstacle = obstacle;
        p->plan->at = place_in(f, offset);
    }
}

/* The first and last token of the statement that declares it. */
static void find_statement(const variable *v, const token **first, const token **last) {
    const token *t = v->item->file->tokens.items;
    *first = &t[v->item->first];
    *last = &t[v->item->last];
    if (!v->is_static || !v->declarator)
        return;
    const token *at = v->declarator;
    while (at > *first && !token_is(at, "static") && !token_is(at - 1, ";"))
        at--;
    *first = at;
    for (at = v->declarator; at < *last && !(token_is(at, ";") && at->depth <= (*first)->depth);)
        at++;
    *last = at;
}

const char *declaration_text(const variable *v) {
    const token *first;
    const token *last;
    find_statement(v, &first, &last);
    kli_text text = TEXT;
    for (const token *t = first; t <= last; t++)
        kli_text_format(&text, "%s ", t->word == v->word ? "" : t->word->text);
    /* Twins in the branches of an #if may start with different values. */
    bool has_twin = !v->is_static && v->word->items.count > 1;
    for (const directive *guard = has_twin ? first->guard : NULL; guard;
         guard = guard->previous ? guard->previous : guard->guard)
        EACH (t, guard->tokens)
            kli_text_format(&text, "%s ", t->word->text);
    return string_of(&text);
}

static void declare_pointer(const planner *p, const file *f, const token *last, const char *key) {
    const variable *v = p->v;
    const char *declaration =
        v->is_extern
            ? FORMAT("extern __constant__ __kl_shared<decltype(%s)> " KLI_POINTER "%s;",
                     v->word->text, v->word->text)
            : FORMAT("%s__KL_SHARE(%s, %s)", v->is_static ? "static " : "", v->word->text, key);
    PUSH(p->plan->changes, (edit){f, last->end, last->end,
                                  FORMAT("%s %s", token_is(last, ";") ? "" : ";", declaration)});
}

static void redirect_use(const planner *p, const file *f, const token *t, bool is_call) {
    const token *after = t + 1;
    while (token_is(after, "[") || after->depth > t->depth || token_is(after, "]"))
        after++;
    p->plan->may_be_written |=
        token_is(t - 1, "&") || (token_is(after, "=") && !token_is(after + 1, "="));
    PUSH(p->plan->changes,
         (edit){f, t->begin, t->end,
                FORMAT(KLI_POINTER "%s%s", t->word->text, is_call ? ".get()" : "")});
}

static bool is_selected(const planner *p, const token *t) {
    return token_is(t - 1, ".") || token_is(t - 1, "->") ||
           (token_is(t - 1, "::") && !t->is_resolved && is_name(t - 2) &&
            !kli_ends_with(p->v->name, FORMAT("%s::%s", t[-2].word->text, t->word->text)));
}

/* Whether the macro makes strings or new names of its text, where an edit would show. */
static bool takes_text_apart(const word *macro, int depth) {
    EACH (d, macro->macros)
        for (size_t at = 1; at < (*d)->tokens.count && depth < DEEPEST_MACRO; at++)
            if (*(*d)->tokens.items[at].word->text == '#' ||
                takes_text_apart((*d)->tokens.items[at].word, depth + 1))
                return true;
    return kli_equal(macro->text, "assert");
}

static bool is_taken_apart(const item *i, const token *t) {
    while ((t = call_around(i, t)))
        if (takes_text_apart(t->word, 0))
            return true;
    return false;
}

static bool is_ours(const planner *p, const token *t) {
    return p->v->is_static && p->v->declarator->is_resolved ? t->local == p->v->declarator
                                                            : t->means_item;
}

static bool is_mention(const planner *p, const token *t) {
    return t->word == p->v->word && !is_selected(p, t) && !is_only_measured(t);
}

/* How a stretch of code uses the name. */
typedef struct usage {
    bool has_ours, has_other, has_unknown;
    const token *awkward; /* a use that cannot be edited in place */
} usage;

static usage usage_in(const planner *p, const item *i, const token *first, const token *last) {
    usage found = {0};
    bool pastes = false;
    for (const token *t = first; t <= last; t++) {
        pastes = pastes || (t->word->macros.count && takes_text_apart(t->word, 0));
        if (!is_mention(p, t))
            continue;
        bool is_other = t->is_resolved ? !is_ours(p, t) : seems_declared(t);
        found.has_other |= is_other;
        found.has_ours |= t->is_resolved && !is_other;
        found.has_unknown |= !t->is_resolved;
        if (!is_other && ((t->means_item && t->local) || is_taken_apart(i, t)))
            found.awkward = t;
    }
    if (found.has_unknown && found.has_ours && found.has_other)
        found.awkward = first;
    /* A class has its methods' hidden names. */
    const item *whole = item_at(i->file, first->begin);
    EACH (name, whole->hidden_names)
        if (*name == p->v->word && pastes && !found.awkward)
            found.awkward = first;
    return found;
}

/* From the second token on, and in the macros there. */
static bool has_lambda_that_copies(const token *first, size_t count, int depth) {
    for (const token *t = first + 1; t < first + count && depth < DEEPEST_MACRO; t++) {
        bool is_subscript =
            t > first + 1 && (is_name(t - 1) || kli_is_one_of(t[-1].word->text, "] [ >") ||
                              (token_is(t - 1, ")") && !depth));
        if (token_is(t, "[") && !is_subscript && t + 1 < first + count && !token_is(t + 1, "[") &&
            !(token_is(t + 1, "&") && token_is(t + 2, "]")))
            return true;
        EACH (d, t->word->macros)
            if (has_lambda_that_copies((*d)->tokens.items, (*d)->tokens.count, depth + 1))
                return true;
    }
    return false;
}

/* A local reference of the same name serves the uses that cannot be edited. */
static bool add_reference(const planner *p, const item *i) {
    const token *t = i->file->tokens.items;
    if (p->v->is_static || i->kind != ITEM_FUNCTION || !i->body || (i->says & SAYS_CONSTEXPR) ||
        has_lambda_that_copies(&t[i->body], i->last - i->body, 0))
        return false;
    for (size_t at = i->first; at < i->body; at++)
        if (t[at].word == p->v->word)
            return false;
    const char *name = p->v->word->text;
    PUSH(p->plan->changes,
         (edit){i->file, t[i->body].end, t[i->body].end,
                FORMAT(" auto &%s = " KLI_POINTER "%s.get(); (void)%s; {", name, name, name)});
    PUSH(p->plan->changes, (edit){i->file, item_end(i), item_end(i), "}"});
    p->plan->may_be_written = true;
    return true;
}

static bool needs_constant(const token *t, const token *first) {
    if (token_is(t - 1, "&") && token_is(t - 2, "<"))
        return true;
    const token *start = t;
    while (start > first && !kli_is_one_of(start[-1].word->text, "; { }"))
        start--;
    for (; start < t && !token_is(start, "if"); start++)
        if (kli_is_one_of(start->word->text, "constexpr extern static"))
            return true;
    return false;
}

/* In a branch that is not taken, a name means what it does in the rest of the function. */
static void redirect_in(const planner *p, const item *i, const token *first, const token *last) {
    usage found = usage_in(p, i, first, last);
    bool has_reference = found.awkward && add_reference(p, i);
    if (found.awkward && !has_reference)
        obstruct(p, i->file, found.awkward->begin,
                 "klgen cannot rewrite this use of it, as inside a macro that applies # or ##");
    for (const token *t = first; t <= last; t++) {
        if (!is_mention(p, t) || (t->is_resolved ? !is_ours(p, t) : found.has_other))
            continue;
        if (needs_constant(t, first))
            obstruct(p, i->file, t->begin, "this declaration needs its address as a constant");
        if (!has_reference || token_is(t - 1, "::"))
            redirect_use(p, i->file, t, !token_is(&i->file->tokens.items[i->head], "using"));
    }
}

static void redirect_in_macros(const planner *p) {
    EACH (f, p->o->files) {
        EACH (d, (*f)->directives) {
            const token *t = (*d)->tokens.items;
            size_t count = kli_equal((*d)->name, "define") ? (*d)->tokens.count : 0;
            size_t at = 1;
            bool has_parameters = count > 1 && token_is(&t[1], "(") && t[1].begin == t[0].end;
            for (; has_parameters && at < count && !token_is(&t[at], ")"); at++)
                count = t[at].word == p->v->word ? 0 : count;
            for (; at < count; at++) {
                if (t[at].word != p->v->word || is_selected(p, &t[at]) ||
                    token_is(&t[at - 1], "##") || (at + 1 < count && token_is(&t[at + 1], "##")))
                    continue;
                if (p->v->word->is_local_in_macro || p->v->is_static)
                    obstruct(p, *f, t[at].begin,
                             "this macro may mean a local variable of that name");
                p->plan->may_be_written = true;
                PUSH(p->plan->changes, (edit){*f, t[at].begin, t[at].end,
                                              FORMAT(KLI_POINTER "%s.get()", t[at].word->text)});
            }
        }
    }
}

static bool declares(const outline *o, const item *i, const word *name) {
    EACH (v, o->variables)
        if (v->item == i && v->word == name && !v->is_static)
            return true;
    EACH (each, i->names)
        if (*each == name && i->kind == ITEM_VARIABLE && !i->is_surveyed)
            return true;
    return false;
}

static void redirect_in_item(const planner *p, const item *i, const char *key) {
    const token *t = i->file->tokens.items;
    if (declares(p->o, i, p->v->word)) {
        /* Its twin in another branch of an #if. */
        if (i != p->v->item && !i->is_surveyed && !p->v->is_extern &&
            (i->says & SAYS_DEVICE_SIDE) == SAYS_DEVICE)
            declare_pointer(p, i->file, &t[i->last], key);
        return;
    }
    bool is_host_variable = i->kind == ITEM_VARIABLE && p->o->has_host_code &&
                            !(i->says & (SAYS_DEVICE_SIDE | SAYS_CONSTEXPR | SAYS_CONST));
    if (is_host_definition(p->o, i) || is_host_variable)
        return;
    size_t before = p->plan->changes.count;
    size_t next = i->first + (i->first == 0);
    EACH (method, i->methods) {
        if (next < (*method)->first)
            redirect_in(p, i, &t[next], &t[(*method)->first - 1]);
        if (!is_host_definition(p->o, *method))
            redirect_in(p, *method, &t[(*method)->first], &t[(*method)->last]);
        next = (*method)->last + 1;
    }
    if (next <= i->last)
        redirect_in(p, i, &t[next], &t[i->last]);
    if (i->kind == ITEM_VARIABLE && p->plan->changes.count > before)
        obstruct(p, i->file, item_begin(i), "this declaration holds its address");
}

/* Two variables of one name, in different namespaces, have the same uses to edit. */
static bool has_namesake_before(const planner *p) {
    for (const variable *other = p->o->variables.items; other < p->v; other++)
        if (other->word == p->v->word && !other->is_static && !other->is_constant)
            return true;
    return false;
}

static void plan_global(const planner *p) {
    const variable *v = p->v;
    const char *key = FORMAT("0x%" PRIx64 "ull", kli_hash_name(v->name));
    const item *last = v->item->tied.count ? LAST(v->item->tied) : v->item;
    declare_pointer(p, last->file, &last->file->tokens.items[last->last], key);
    if (has_namesake_before(p))
        return;
    redirect_in_macros(p);
    EACH (i, p->o->items)
        redirect_in_item(p, *i, key);
}

static void plan_static(const planner *p) {
    const variable *v = p->v;
    const token *first;
    const token *last;
    find_statement(v, &first, &last);
    const char *key = FORMAT(
        "0x%" PRIx64 "ull%s",
        kli_hash_name(FORMAT("%s %zu", v->item->file->source.name, v->declarator->begin)),
        v->is_in_template ? " + __kl_key(__PRETTY_FUNCTION__, sizeof __PRETTY_FUNCTION__)" : "");
    declare_pointer(p, v->item->file, last, key);
    const token *end = last;
    while (end < &v->item->file->tokens.items[v->item->last] && end[1].depth >= first->depth)
        end++;
    if (last < end)
        redirect_in(p, v->item, last + 1, end);
    if (v->word->is_local_in_macro)
        redirect_in_macros(p);
}

const redirection *redirection_of(const outline *o, const variable *v) {
    static table known;
    const char *key =
        FORMAT("%p %zu %zu", (const void *)o, (size_t)(v - o->variables.items), o->variables.count);
    redirection **plan = (redirection **)table_at(&known, key, strlen(key));
    if (*plan)
        return *plan;
    planner p = {o, v, *plan = NEW(redirection, 1)};
    if (v->is_static && !v->declarator)
        obstruct(&p, v->item->file, item_begin(v->item), "a macro declares it");
    else if (v->is_static)
        plan_static(&p);
    else
        plan_global(&p);
    /* A function's address holds only in its own binary. */
    if (v->holds_function)
        obstruct(&p, v->item->file, item_begin(v->item), "it holds a function's address");
    else
        p.plan->may_be_written = true;
    return p.plan;
}
