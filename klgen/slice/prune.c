#include "klgen/slice/prune.h"

#include <stdlib.h>

enum {
    LONGEST_GAP = 8
};

static void blank(char *text, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++)
        text[i] = text[i] == '\n' ? '\n' : ' ';
}

static void restore(char *text, const file *f, size_t begin, size_t end) {
    memcpy(text + begin, f->source.text + begin, end - begin);
}

/* NVRTC refuses __host__, and takes the declaration for a device function that is never called. */
static void leave_declaration(char *text, const item *i) {
    const token *t = i->file->tokens.items;
    size_t end = i->close + 1;
    while (i->body && end < i->body && !token_is(&t[end], ":"))
        end++;
    if (i->body) {
        blank(text, t[end].begin, item_end(i));
        text[item_end(i) - 1] = ';';
    }
    for (size_t at = i->first; at < i->open; at++)
        if (t[at].word->says & SAYS_HOST)
            blank(text, t[at].begin, t[at].end);
}

static void restore_item(const reach *r, char *text, const item *i) {
    const token *t = i->file->tokens.items;
    size_t begin = item_begin(i);
    while (begin > 0 && i->file->source.text[begin - 1] == '\t')
        begin--;
    restore(text, i->file, begin, item_end(i));
    EACH (m, i->methods) {
        method_fate fate = fate_of(r, i, *m);
        if (fate == METHOD_KEPT)
            continue;
        if (fate == METHOD_DROPPED) {
            blank(text, item_begin(*m), item_end(*m));
            continue;
        }
        if (r->declared_items[(*m)->index]) {
            leave_declaration(text, *m);
            continue;
        }
        if (!has_empty_body(*m) && (*m)->last > (*m)->close) {
            blank(text, t[(*m)->close].end, item_end(*m));
            text[item_end(*m) - 1] = ';';
        }
        for (size_t at = (*m)->first; fate == METHOD_HOLLOWED && at < (*m)->close; at++)
            if (at < (*m)->head || at > (*m)->open || (t[at].word->says & SAYS_HOST))
                blank(text, t[at].begin, t[at].end);
    }
}

static bool is_directive_kept(const reach *r, const char *text, const directive *d) {
    if (kli_equal(d->name, "pragma")) {
        const char *first = d->tokens.count ? d->tokens.items[0].word->text : "";
        bool in_kept_code = text[d->begin] == '#';
        return !is_kernel_pragma(d) &&
               (in_kept_code || kli_is_one_of(first, "once pack push_macro pop_macro") ||
                kli_starts_with(first, "nv_diag"));
    }
    header_fate fate = r ? fate_of_include(r, d) : HEADER_KEPT;
    if (fate == HEADER_MISSING)
        return !r->signatures_only && !is_missing_host_header(r->o, d);
    return fate == HEADER_KEPT;
}

static void blank_launches(char *text, const tokens *t) {
    for (size_t open = 1; open < t->count; open++) {
        if (!token_is(&t->items[open], "<<<") || token_is(&t->items[open - 1], "operator"))
            continue;
        size_t close = open;
        while (close + 3 < t->count && !(kli_starts_with(text + t->items[close].begin, ">>>") &&
                                         !token_is(&t->items[close + 3], ">")))
            close++;
        for (size_t at = open; close + 2 < t->count && at <= close + 2; at++)
            blank(text, t->items[at].begin, t->items[at].end);
    }
}

char *pruned_text(const file *f, const reach *r, kept_code code) {
    size_t length = strlen(f->source.text);
    char *text = must(kli_strndup(&heap, f->source.text, length));
    if (code == KEEP_ALL)
        blank_launches(text, &f->tokens);
    else
        blank(text, 0, length);
    for (size_t n = 0; code == KEEP_REACHED && n < f->items.count; n++) {
        const item *i = f->items.items[n];
        if (r->kept_items[i->index] || r->declared_items[i->index])
            restore_item(r, text, i);
        if (!r->kept_items[i->index] && r->declared_items[i->index])
            leave_declaration(text, i);
    }
    EACH (d, f->directives) {
        /* A comment that starts on a directive's line may run on past it. */
        kli_lexer lexer = {.at = f->source.text + (*d)->end, .directive_tokens = 2};
        size_t line_end = (size_t)(kli_lex(&lexer).start - f->source.text);
        bool kept = is_directive_kept(r, text, *d);
        blank(text, (*d)->begin, line_end);
        if (kept)
            restore(text, f, (*d)->begin, (*d)->end);
        if (kept && code == KEEP_ALL)
            blank_launches(text, &(*d)->tokens);
    }
    return text;
}

const kl_source *pruned_sources(const reach *r) {
    kl_source *sources = NEW(kl_source, r->o->files.count + 1);
    for (size_t i = 0; i < r->o->files.count; i++)
        sources[i] = (kl_source){r->o->files.items[i]->source.name,
                                 pruned_text(r->o->files.items[i], r, KEEP_REACHED)};
    return sources;
}

static int compare_edits(const void *first, const void *second) {
    const edit *a = first;
    const edit *b = second;
    int order = (a->begin < b->begin) - (a->begin > b->begin);
    order = order ? order : (a->end < b->end) - (a->end > b->end);
    return order ? order : strcmp(a->text, b->text);
}

/* The last one first. */
static edits edits_of(const file *f, const edits *all) {
    edits own = {0};
    EACH (each, *all)
        if (each->file == f)
            PUSH(own, *each);
    if (own.count)
        qsort(own.items, own.count, sizeof *own.items, compare_edits);
    return own;
}

/* Uses up the edits before `end`. Those of blanked text, or inside another edit, do not count. */
static void add_edited(kli_text *out, const char *text, size_t begin, size_t end, edits *left) {
    for (; left->count && LAST(*left).begin <= end; left->count--) {
        const edit *next = &LAST(*left);
        bool is_addition = next->begin == next->end;
        if (next->begin == end && !is_addition)
            break;
        if (next->begin < begin || text[next->begin - is_addition] == ' ')
            continue;
        kli_text_append(out, text + begin, next->begin - begin);
        kli_text_add(out, next->text);
        for (begin = next->begin; begin < next->end; begin++)
            kli_text_add(out, text[begin] == '\n' ? "\n" : "");
    }
    kli_text_append(out, text + begin, end - begin);
}

const kl_source *edited_sources(const outline *o, const edits *changes) {
    kl_source *sources = NEW(kl_source, o->files.count + 1);
    EACH (f, o->files) {
        kli_text out = TEXT;
        edits left = edits_of(*f, changes);
        add_edited(&out, (*f)->source.text, 0, strlen((*f)->source.text), &left);
        sources[(*f)->index] = (kl_source){(*f)->source.name, string_of(&out)};
    }
    return sources;
}

/* A long gap becomes a #line, except where that could be skipped or be inside something. */
static const char *compact(const reach *r, const file *f, const char *text, edits left) {
    kli_text out = TEXT;
    size_t gap = 0;
    size_t next_item = 0;
    size_t next_directive = 0;
    int conditionals = 0;
    bool has_own_numbers = false;
    for (size_t line = 1, at = 0; text[at]; line++) {
        size_t full = strcspn(text + at, "\n");
        while (next_item < f->items.count && (item_end(f->items.items[next_item]) <= at ||
                                              !r->kept_items[f->items.items[next_item]->index]))
            next_item++;
        for (; next_directive < f->directives.count &&
               f->directives.items[next_directive]->begin < at;
             next_directive++) {
            const char *name = f->directives.items[next_directive]->name;
            conditionals += kli_starts_with(name, "if") - kli_equal(name, "endif");
            has_own_numbers |= kli_equal(name, "line");
        }
        bool in_item = next_item < f->items.count && item_begin(f->items.items[next_item]) < at;
        size_t length = full;
        /* Spaces at a line's end matter only inside a raw string. */
        while (length && text[at + length - 1] == ' ' &&
               !(in_item && f->source.text[at + length - 1] == ' '))
            length--;
        if (length && gap > LONGEST_GAP && !in_item && !conditionals && !has_own_numbers) {
            kli_text_format(&out, "#line %zu\n", line);
            gap = 0;
        }
        for (; length && gap; gap--)
            kli_text_add(&out, "\n");
        add_edited(&out, text, at, at + length, &left);
        kli_text_add(&out, length ? "\n" : "");
        gap += !length;
        at += full + (text[at + full] != '\0');
    }
    return string_of(&out);
}

const kl_source *compact_sources(const reach *r, const edits *changes) {
    kl_source *sources = (kl_source *)pruned_sources(r);
    for (size_t i = 0; sources[i].name; i++)
        sources[i].text = compact(r, r->o->files.items[i], sources[i].text,
                                  edits_of(r->o->files.items[i], changes));
    return sources;
}
