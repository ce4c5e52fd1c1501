#include "klgen/slice/reach.h"

static void mark(reach *r, word *w, unsigned marks) {
    if (w->index >= r->word_count || (r->word_marks[w->index] & marks) == marks)
        return;
    r->word_marks[w->index] |= (unsigned char)marks;
    PUSH(r->words, w);
}

/* Visits tokens `first` up to `end` of a list of `count`. */
static void visit(reach *r, const token *t, size_t first, size_t end, size_t count) {
    for (size_t i = first; i < end; i++) {
        r->launches_kernels |= token_is(&t[i], "<<<");
        bool is_member = i > 0 && (token_is(&t[i - 1], ".") || token_is(&t[i - 1], "->"));
        const char *text = t[i].word->text;
        r->asks_about_types |=
            kli_is_one_of(text, "decltype requires declval") || kli_starts_with(text, "__is_") ||
            (kli_starts_with(text, "is_") && i > 0 && token_is(&t[i - 1], "::")) ||
            (token_is(&t[i], "sizeof") && i + 3 < count &&
             kli_is_one_of(t[i + 3].word->text, "( <"));
        if ((is_member || t[i].local) && t[i].word->index < r->word_count)
            r->word_marks[t[i].word->index] |= t[i].local == &t[i] ? 0 : MARK_MEMBER;
        if (!is_name(&t[i]) ||
            ((is_member || (t[i].local && !t[i].means_item)) && !t[i].word->macros.count))
            continue;
        bool called = i + 1 < count && (token_is(&t[i + 1], "(") || token_is(&t[i + 1], "<"));
        bool in_std = i > 1 && token_is(&t[i - 1], "::") && token_is(&t[i - 2], "std") &&
                      !(i > 3 && token_is(&t[i - 4], "cuda") && token_is(&t[i - 3], "::"));
        mark(r, t[i].word, MARK_NAMED | (called ? MARK_CALLED : 0) | (in_std ? MARK_IN_STD : 0));
    }
}

static void visit_file_guards(reach *r, const file *f);

/* With the conditions that decide whether the directive counts. */
static void visit_directive(reach *r, const directive *d) {
    for (; d && !r->seen_directives[d->index]; d = d->previous ? d->previous : d->guard) {
        r->seen_directives[d->index] = true;
        if (!kli_is_one_of(d->name, "pragma error warning line"))
            visit(r, d->tokens.items, 0, d->tokens.count, d->tokens.count);
        EACH (t, d->tokens)
            mark(r, t->word, is_conditional(d) && is_name(t) ? MARK_TESTED : 0);
        visit_file_guards(r, d->file);
    }
}

static void visit_file_guards(reach *r, const file *f) {
    EACH (include, f->included_by)
        visit_directive(r, *include);
}

static void visit_range(reach *r, const file *f, size_t first, size_t end) {
    visit(r, f->tokens.items, first, end, f->tokens.count);
    for (size_t i = first; i < end; i++)
        visit_directive(r, f->tokens.items[i].guard);
}

void reach_item(reach *r, const item *root) {
    if (r->kept_items[root->index])
        return;
    r->kept_items[root->index] = true;
    PUSH(r->items, root);
}

static bool is_host_only(const item *i) {
    return (i->says & SAYS_HOST) && !(i->says & SAYS_DEVICE_SIDE);
}

static bool is_device_code(const item *i) {
    return !is_host_only(i) && (i->says & (SAYS_DEVICE_SIDE | SAYS_CONSTEXPR));
}

/* Having any virtual function changes a class's layout, and so does having any constructor or
 * destructor: a derived class may then use its padding. */
enum {
    MAKES_VIRTUAL = 1,
    MAKES_NON_POD = 2
};

static unsigned effect_on_layout(const item *class_item, const item *method) {
    const token *t = method->file->tokens.items;
    unsigned effect = 0;
    for (size_t i = method->head; i < method->open; i++) {
        effect |= token_is(&t[i], "virtual") ? MAKES_VIRTUAL | MAKES_NON_POD : 0;
        EACH (name, class_item->names)
            effect |= i + 1 == method->open && t[i].word == *name ? MAKES_NON_POD : 0;
    }
    return effect;
}

/* Without an annotation, code is the host's in a source that has host code, as for nvcc; in any
 * other it is the device's, as for NVRTC. */
static method_fate own_fate(const reach *r, const item *class_item, const item *method) {
    const token *last = &method->file->tokens.items[method->last];
    bool is_for_both = kli_is_one_of(last[-1].word->text, "default delete") &&
                       !is_host_only(method) &&
                       !looks_like_host_code(method->file, method->first, method->close);
    if (is_device_code(method) || !r->o->has_host_code || is_for_both)
        return METHOD_KEPT;
    if (r->declared_items[method->index])
        return METHOD_DECLARED;
    if (!effect_on_layout(class_item, method) || is_host_only(method) ||
        looks_like_host_code(method->file, method->first, method->close))
        return METHOD_DROPPED;
    return !method->body || has_empty_body(method) ? METHOD_KEPT : METHOD_DECLARED;
}

method_fate fate_of(const reach *r, const item *class_item, const item *method) {
    method_fate fate = own_fate(r, class_item, method);
    unsigned lost = fate == METHOD_DROPPED ? effect_on_layout(class_item, method) : 0;
    EACH (other, class_item->methods)
        if (lost && *other != method &&
            ((*other)->first < method->first || own_fate(r, class_item, *other) != METHOD_DROPPED))
            lost &= ~effect_on_layout(class_item, *other);
    return lost ? METHOD_HOLLOWED : fate;
}

/* A kernel's signature: its parameters, and the defaults of its template parameters. */
static void visit_signature(reach *r, const item *i) {
    bool in_default = false;
    for (size_t at = i->first; at < i->head; at++) {
        const token *t = &i->file->tokens.items[at];
        bool declares = at > i->first && is_name(t) &&
                        (token_is(t + 1, "=") ||
                         (!in_default && (token_is(t + 1, ",") || token_is(t + 1, ">"))));
        in_default |= token_is(t, "=");
        if (!declares)
            visit_range(r, i->file, at, at + 1);
    }
    for (size_t at = i->head; at <= i->close; at++) {
        const token *t = &i->file->tokens.items[at];
        if (at < i->open && token_is(t, "__launch_bounds__"))
            while (at < i->open && !(token_is(&i->file->tokens.items[at], ")") &&
                                     i->file->tokens.items[at].depth == t->depth))
                at++;
        else
            visit_range(r, i->file, at, at + 1);
    }
}

static void visit_item(reach *r, const item *i) {
    /* Declaring a namespace or a variable is no use of it. */
    const token *t = i->file->tokens.items;
    if (i->kind == ITEM_ALWAYS && kli_is_one_of(t[i->last].word->text, "{ }"))
        return;
    visit_file_guards(r, i->file);
    EACH (other, i->tied)
        reach_item(r, *other);
    EACH (fragment, i->fragments)
        if (!r->signatures_only || i->kind != ITEM_FUNCTION || (i->says & SAYS_CONSTEXPR) ||
            (*fragment)->file->included_by.items[0]->begin < i->file->tokens.items[i->close].begin)
            reach_item(r, *fragment);
    if (r->signatures_only && i->kind == ITEM_FUNCTION && !(i->says & SAYS_CONSTEXPR)) {
        visit_signature(r, i);
        return;
    }
    EACH (name, i->hidden_names)
        mark(r, *name, MARK_NAMED | MARK_CALLED);
    EACH (d, i->file->directives)
        if (!r->signatures_only && (*d)->begin > item_begin(i) && (*d)->begin < item_end(i) &&
            kli_equal((*d)->name, "pragma"))
            visit(r, (*d)->tokens.items, 1, (*d)->tokens.count, (*d)->tokens.count);
    size_t next = i->first;
    EACH (m, i->methods) {
        const item *method = *m;
        method_fate fate = fate_of(r, i, method);
        /* An error in a method's head would spoil the class. */
        bool is_head_alone = fate == METHOD_KEPT && r->signatures_only && method->body &&
                             !(method->says & SAYS_CONSTEXPR);
        if (fate == METHOD_KEPT && !is_head_alone)
            continue;
        visit_range(r, i->file, next,
                    is_head_alone             ? method->body
                    : fate == METHOD_DECLARED ? method->close
                    : fate == METHOD_HOLLOWED ? method->open
                                              : method->first);
        next = method->last + 1;
    }
    for (size_t at = next; i->kind == ITEM_VARIABLE && i->names.count && at <= i->last; at++) {
        if (t[at].word == LAST(i->names)) {
            visit_range(r, i->file, next, at);
            next = at + 1;
        }
    }
    visit_range(r, i->file, next, i->last + 1);
}

static bool has_device_namesake(const word *w) {
    EACH (i, w->items)
        if (is_device_code(*i))
            return true;
    return false;
}

static bool is_wanted(const reach *r, const word *w, const item *i) {
    if (i->kind == ITEM_TYPE)
        return true;
    if (i->kind == ITEM_NEVER || is_host_only(i) || (i->says & SAYS_GLOBAL))
        return false;
    if (i->kind == ITEM_FUNCTION && r->signatures_only && i->owner)
        return (i->says & SAYS_CONSTEXPR) != 0;
    if (is_device_code(i) || !r->o->has_host_code)
        return true;
    if (i->kind == ITEM_VARIABLE)
        return (i->says & SAYS_CONST) && !looks_like_host_code(i->file, i->first, i->last);
    return !i->owner && (r->word_marks[w->index] & MARK_CALLED) && !has_device_namesake(w) &&
           !looks_like_host_code(i->file, i->first, i->last);
}

static void follow_word(reach *r, const word *w) {
    EACH (macro, w->macros) {
        /* Pasting makes names that no token spells. */
        EACH (t, (*macro)->tokens)
            r->keeps_all_helpers |= token_is(t, "##");
        visit_directive(r, *macro);
    }
    EACH (i, w->items)
        if (is_wanted(r, w, *i))
            reach_item(r, *i);
}

/* Of the names in an item's head that the source declares: whether any, or all, are reached. */
static bool names_reached(const reach *r, const item *i, size_t end, bool all) {
    for (const token *t = &i->file->tokens.items[i->head]; t <= &i->file->tokens.items[end]; t++) {
        bool counts = is_name(t) && (all || t->word->is_class);
        if (counts && !(r->word_marks[t->word->index] & MARK_NAMED) == all)
            return !all;
    }
    return all;
}

/* Some items are used without being named. */
static bool is_used_unnamed(const reach *r, const item *i) {
    bool is_helper = !(i->says & SAYS_GLOBAL) && !is_host_only(i) && i->kind != ITEM_NEVER &&
                     i->kind != ITEM_FRAGMENT;
    bool may_be_device = is_helper && (is_device_code(i) || !r->o->has_host_code);
    const token *t = &i->file->tokens.items[i->first];
    if (i->kind == ITEM_ALWAYS) /* but not `using namespace std::chrono` */
        return !(i->last > i->first + 3 && token_is(t, "using") && token_is(t + 2, "std") &&
                 token_is(t + 3, "::"));
    if (i->kind == ITEM_ASSERTION)
        return !r->signatures_only && names_reached(r, i, i->last, true);
    if (i->kind == ITEM_MACRO)
        return is_helper && (may_be_device || !looks_like_host_code(i->file, i->first, i->last));
    bool is_customisation = i->kind == ITEM_FUNCTION && i->names.count &&
                            kli_is_one_of(i->names.items[0]->text, "begin end get");
    if ((i->is_operator || is_customisation) && !i->owner)
        return may_be_device && (!r->signatures_only || (i->says & SAYS_CONSTEXPR));
    if (i->is_specialization && i->kind == ITEM_TYPE && i->body &&
        names_reached(r, i, i->body, false))
        return !looks_like_host_code(i->file, i->first, i->last);
    if (!r->keeps_all_helpers || !is_helper || i->owner)
        return false;
    return may_be_device;
}

static bool may_be_asked_about(const reach *r, const item *i, const item *class_item) {
    if (r->declared_items[i->index] || r->kept_items[i->index] || i->kind != ITEM_FUNCTION ||
        (i->says & (SAYS_DEVICE_SIDE | SAYS_CONSTEXPR)) || i->owner || !i->close ||
        looks_like_host_code(i->file, i->first, i->close))
        return false;
    if (class_item && (i->is_operator || effect_on_layout(class_item, i)))
        return true;
    return i->names.count && (r->word_marks[i->names.items[0]->index] &
                              (class_item ? MARK_MEMBER | MARK_NAMED : MARK_CALLED));
}

static void declare(reach *r, const item *i) {
    r->declared_items[i->index] = true;
    visit_range(r, i->file, i->first, i->body ? i->body : i->last);
}

static void declare_host_functions(reach *r) {
    EACH (i, r->o->items) {
        if (may_be_asked_about(r, *i, NULL))
            declare(r, *i);
        EACH (method, (*i)->methods)
            if (r->kept_items[(*i)->index] && fate_of(r, *i, *method) >= METHOD_HOLLOWED &&
                may_be_asked_about(r, *method, *i))
                declare(r, *method);
    }
}

static void follow_all(reach *r) {
    do {
        while (r->words_done < r->words.count || r->items_done < r->items.count) {
            if (r->words_done < r->words.count)
                follow_word(r, r->words.items[r->words_done++]);
            else
                visit_item(r, r->items.items[r->items_done++]);
        }
        EACH (i, r->o->items)
            if (!r->kept_items[(*i)->index] && is_used_unnamed(r, *i))
                reach_item(r, *i);
        if (r->asks_about_types && r->o->has_host_code)
            declare_host_functions(r);
    } while (r->items_done < r->items.count || r->words_done < r->words.count);
}

/* A directive that changes the meaning of reached code without being named by it. */
static bool acts_unnamed(const reach *r, const directive *d) {
    const word *first = d->tokens.count ? d->tokens.items[0].word : NULL;
    return first && (kli_equal(d->name, "undef")
                         ? r->word_marks[first->index] & MARK_NAMED
                         : kli_equal(d->name, "pragma") && kli_equal(first->text, "pack"));
}

void reach_close(reach *r) {
    follow_all(r);
    EACH (f, r->o->files)
        EACH (d, (*f)->directives)
            if (acts_unnamed(r, *d))
                visit_directive(r, *d);
    follow_all(r);
    r->deciding =
        memcpy(NEW(bool, r->o->directive_count), r->seen_directives, r->o->directive_count);
    r->deciding_words = r->words.count;
    /* All directives stay in the text, and need what they test. */
    EACH (f, r->o->files)
        EACH (d, (*f)->directives)
            if (kli_is_one_of((*d)->name, r->signatures_only ? "error" : "if elif include error"))
                visit_directive(r, *d);
    follow_all(r);
}

reach *reach_from(outline *o, bool signatures_only, const kli_strings *texts) {
    tokens roots = outline_lex(o, joined(texts, " ; "));
    reach *r = NEW(reach, 1);
    *r = (reach){.o = o,
                 .signatures_only = signatures_only,
                 .word_count = o->word_count,
                 .word_marks = NEW(unsigned char, o->word_count),
                 .kept_items = NEW(bool, o->item_count),
                 .declared_items = NEW(bool, o->item_count),
                 .seen_directives = NEW(bool, o->directive_count)};
    visit(r, roots.items, 0, roots.count, roots.count);
    EACH (t, roots)
        mark(r, t->word, is_name(t) ? MARK_CALLED : 0);
    EACH (f, o->files) {
        EACH (d, (*f)->directives) {
            if (signatures_only)
                break;
            /* A header that comes at run time may use anything. */
            r->keeps_all_helpers |= !o->has_host_code && included_header(*d) &&
                                    fate_of_include(r, *d) == HEADER_MISSING;
        }
    }
    return r;
}

unsigned reach_marks(const reach *r, const char *text) {
    const word *w = table_get(&r->o->words, text);
    return w && w->index < r->word_count ? r->word_marks[w->index] & ~(unsigned)MARK_MEMBER : 0;
}
