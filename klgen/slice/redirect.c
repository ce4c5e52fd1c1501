#include "klgen/slice/redirect.h"

#include <inttypes.h>

#include "compile/program.h"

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
    for (const directive *guard = first->guard; guard;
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

/* In a branch that is not taken, a name means what it does in the rest of the function. */
static void redirect_in(const planner *p, const item *i, const token *first, const token *last) {
    const token *own = p->v->is_static ? p->v->declarator : NULL;
    bool has_ours = false;
    bool has_other = false;
    for (const token *t = first; t <= last; t++) {
        if (t->word == p->v->word && t->is_resolved && !is_selected(p, t))
            *(t->local == own ? &has_ours : &has_other) = true;
    }
    for (const token *t = first; t <= last; t++) {
        if (t->word != p->v->word || is_selected(p, t) || is_only_measured(t))
            continue;
        if (!t->is_resolved && has_ours && has_other)
            obstruct(p, i->file, t->begin, "this name may mean a local variable too");
        else if (t->is_resolved ? t->local == own : !has_other)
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
        if (!i->is_surveyed && !p->v->is_extern && (i->says & SAYS_DEVICE_SIDE) == SAYS_DEVICE)
            declare_pointer(p, i->file, &t[i->last], key);
        return;
    }
    if (is_host_definition(p->o, i))
        return;
    size_t before = p->plan->changes.count;
    size_t next = i->first + (i->first == 0);
    EACH (method, i->methods) {
        redirect_in(p, i, &t[next], &t[(*method)->first - 1]);
        if (!is_host_definition(p->o, *method))
            redirect_in(p, i, &t[(*method)->first], &t[(*method)->last]);
        next = (*method)->last + 1;
    }
    redirect_in(p, i, &t[next], &t[i->last]);
    if (i->kind == ITEM_VARIABLE && p->plan->changes.count > before)
        obstruct(p, i->file, item_begin(i), "this declaration holds its address");
}

static bool is_spelled_in_a_macro(const planner *p) {
    EACH (change, p->plan->changes)
        if (!token_at(change->file, change->begin) && change->end > change->begin)
            return true;
    return false;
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
    bool is_spelled = is_spelled_in_a_macro(p);
    EACH (i, p->o->items) {
        redirect_in_item(p, *i, key);
        EACH (name, (*i)->hidden_names)
            if (*name == v->word && !is_spelled && !is_host_definition(p->o, *i))
                obstruct(p, (*i)->file, item_begin(*i), "a macro here pastes its name together");
    }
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
