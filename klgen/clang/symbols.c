#include "klgen/clang/symbols.h"
#include "klgen/clang/parse_errors.h"

static bool has_initializer(const declaration *d) {
    const token *t = d->item->file->tokens.items;
    size_t at = d->item->last;
    while (at > d->item->first && !token_is(&t[at], unqualified(d->name)))
        at--;
    for (; at <= d->item->last; at++)
        if (t[at].depth == t[d->item->first].depth && kli_is_one_of(t[at].word->text, "= { , ;"))
            return token_is(&t[at], "=") || token_is(&t[at], "{");
    return false;
}

static symbol symbol_of(const signature_query *query, type_reader *reader, const declaration *d) {
    symbol found = {.name = d->name,
                    .at = d->at,
                    .use = has_initializer(d) ? KL_SYMBOL_OPTIONAL : KL_SYMBOL_REQUIRED};
    found.element = element_of(read_type(reader, clang_getCursorType(d->cursor)), &found.count);
    if (!query->code->kept_items[d->item->index] ||
        !reach_marks(query->code, unqualified(d->name))) {
        found.use = KL_SYMBOL_UNUSED;
        found.count = 0;
    }
    return found;
}

static void read_listed_symbol(const signature_query *query, type_reader *reader, const node *name,
                               signature *s) {
    kli_suggestion suggestion = {.word = scalar_text(name, "a symbol")};
    EACH (d, reader->parse->variables) {
        kli_suggest(&suggestion, d->name);
        if (!kli_equal(d->name, name->text))
            continue;
        if (is_const_type(clang_getCursorType(d->cursor)))
            FATAL(name->at, "'%s' is const, so the compiler may have used its value already",
                  d->name);
        symbol found = symbol_of(query, reader, d);
        found.at = name->at;
        PUSH(s->symbols, found);
        return;
    }
    EACH (i, query->code->o->items)
        if ((*i)->kind == ITEM_VARIABLE && ((*i)->says & (SAYS_CONSTANT | SAYS_DEVICE)))
            EACH (known, (*i)->names)
                if (!kli_equal((*known)->text, name->text))
                    kli_suggest(&suggestion, (*known)->text);
    FATAL(name->at, "there is no __constant__ or __device__ variable '%s'%s", name->text,
          kli_suggestion_text(&suggestion));
}

static const variable *used_by_host(const declaration *d, const outline *o) {
    EACH (v, o->variables)
        if (v->host_use.file && kli_equal(v->name, d->name))
            return v;
    return NULL;
}

void read_symbols(const signature_query *query, type_reader *reader, signature *s) {
    const node *listed = as_list(node_get(query->k->entry, "symbols"), "symbols");
    EACH (name, listed->values)
        read_listed_symbol(query, reader, *name, s);
    if (node_get(query->k->entry, "symbols"))
        return;
    const parse_error *error;
    bool trusts_unused = !has_error_in(reader->parse, query->with_unused->kept_items, &error);
    EACH (d, reader->parse->variables) {
        const variable *of_host = used_by_host(d, query->code->o);
        if ((!(d->says & SAYS_CONSTANT) && !of_host) ||
            is_const_type(clang_getCursorType(d->cursor)))
            continue;
        const char *invalid = reader->invalid;
        symbol found = symbol_of(query, reader, d);
        if (found.use == KL_SYMBOL_UNUSED && reader->invalid != invalid) {
            reader->invalid = invalid;
            continue;
        }
        if (of_host && found.use != KL_SYMBOL_UNUSED)
            found.use = of_host->host_access == HOST_SETS ? KL_SYMBOL_AWAITED
                        : of_host->is_constant            ? found.use
                                                          : KL_SYMBOL_OPTIONAL;
        if (found.use != KL_SYMBOL_UNUSED || (trusts_unused && !found.element->refusal))
            PUSH(s->symbols, found);
    }
}
