#include "klgen/slice/variables.h"

size_t note_variable(outline *o, variable found) {
    EACH (known, o->variables) {
        if (known->item == found.item && known->word == found.word &&
            known->declarator == found.declarator) {
            *known = found;
            return (size_t)(known - o->variables.items);
        }
    }
    PUSH(o->variables, found);
    return o->variables.count - 1;
}

static bool is_known(const outline *o, const word *name, const token *static_declarator) {
    EACH (v, o->variables)
        if (static_declarator ? v->declarator == static_declarator
                              : v->word == name && !v->is_static)
            return true;
    return false;
}

/* Of the statement at `t`; NULL if that declares a constant or shared memory. */
static const token *mutable_declarator(const token *t, const token *last) {
    bool is_fixed = false;
    for (; t < last && !kli_is_one_of(t[1].word->text, "= [ ; , { ("); t++)
        is_fixed = (!token_is(t, "*") && is_fixed) ||
                   (t->word->says & (SAYS_CONST | SAYS_CONSTEXPR | SAYS_SHARED | SAYS_CONSTANT));
    return t < last && !is_fixed && is_name(t) && !token_is(t + 1, "(") ? t : NULL;
}

static void add_skipped_statics(outline *o, item *i) {
    const token *t = i->file->tokens.items;
    for (size_t at = i->body; at && at < i->last; at++) {
        const token *name =
            token_is(&t[at], "static") ? mutable_declarator(&t[at], &t[i->last]) : NULL;
        if (name && !name->is_resolved && !is_known(o, name->word, name))
            note_variable(o, (variable){name->word->text, name->word, i, name, .is_static = true,
                                        .is_in_template = i->head > i->first});
    }
}

void add_skipped_variables(outline *o) {
    EACH (each, o->items) {
        item *i = *each;
        if (i->kind == ITEM_FUNCTION && ((i->says & SAYS_DEVICE_SIDE) || !o->has_host_code))
            add_skipped_statics(o, i);
        if (i->is_surveyed || i->head > i->first || (i->says & SAYS_DEVICE_SIDE) != SAYS_DEVICE ||
            !is_mutable_variable(i) || token_is(&i->file->tokens.items[i->first], "extern"))
            continue;
        for (const token *t = &i->file->tokens.items[i->first]; t < &i->file->tokens.items[i->last];
             t++)
            EACH (name, i->names)
                if (t->word == *name && !(*name)->is_class && !is_known(o, *name, NULL))
                    note_variable(o, (variable){(*name)->text, *name, i, .declarator = t});
    }
}

static void note_access(variable *v, place at, host_access access) {
    if (!v->host_use.file || access > v->host_access) {
        v->host_use = at;
        v->host_access = access;
    }
}

static void note_uses_in(variable *v, const item *i) {
    const token *t = i->file->tokens.items;
    bool has_local = false;
    for (size_t at = i->first + 1; at < i->last; at++) {
        if (t[at].word != v->word || kli_is_one_of(t[at - 1].word->text, ". ->"))
            continue;
        has_local |= t[at].is_resolved ? !t[at].means_item : seems_declared(&t[at]);
        if ((t[at].is_resolved ? !t[at].means_item : has_local) || is_only_measured(&t[at]))
            continue;
        const token *call = call_around(i, &t[at]);
        note_access(v, place_in(i->file, t[at].begin),
                    access_of_call(call ? call->word->text : ""));
    }
    EACH (name, i->hidden_names)
        if (*name == v->word)
            note_access(v, place_in(i->file, item_begin(i)), HOST_MAY_WRITE);
}

/* A function for both sides can reach a managed variable from the host. */
static bool may_run_on_host(const outline *o, const item *i, const variable *v) {
    bool is_managed = false;
    for (size_t at = v->item->first; at < v->item->last && !is_managed; at++)
        is_managed = token_is(&v->item->file->tokens.items[at], "__managed__");
    if (i->kind == ITEM_VARIABLE)
        return o->has_host_code && !(i->says & (SAYS_DEVICE_SIDE | SAYS_CONSTEXPR));
    return is_host_definition(o, i) ||
           (is_managed && o->has_host_code && i->body && (i->says & SAYS_HOST));
}

void note_host_uses(outline *o) {
    EACH (v, o->variables) {
        if (v->is_static)
            continue;
        EACH (use, o->outside_uses)
            if (kli_equal(use->name, v->name) &&
                (!use->declared_in || kli_equal(use->declared_in, v->item->file->source.identity)))
                note_access(v, use->at, use->access);
        EACH (i, o->items) {
            bool is_namesake = false;
            EACH (name, (*i)->names)
                is_namesake |= *name == v->word;
            if (!is_namesake && may_run_on_host(o, *i, v))
                note_uses_in(v, *i);
            EACH (method, (*i)->methods)
                if (may_run_on_host(o, *method, v))
                    note_uses_in(v, *method);
        }
    }
}
