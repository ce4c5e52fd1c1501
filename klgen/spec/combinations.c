#include "klgen/spec/combinations.h"

#include <sys/param.h>

#include "klgen/spec/entry.h"

enum {
    MOST_COMBINATIONS = 4096
};

typedef struct expansion {
    outline *o;
    const item *kernel_item;
    const char *name;
    node *entry;
    const node *order; /* the first map */
    table names;
    combinations all;
} expansion;

static bool is_free_name(const tokens *all, const token *t) {
    return t->kind == KLI_TOKEN_NAME &&
           (t == all->items || !kli_is_one_of(t[-1].word->text, ":: ."));
}

/* "==" and "!=" are two tokens each. */
static bool is_compared_with_string(const tokens *all, const token *t) {
    size_t at = (size_t)(t - all->items);
    return (at + 3 < all->count && token_is(t + 2, "=") && t[3].kind == KLI_TOKEN_QUOTED) ||
           (at >= 3 && token_is(t - 1, "=") && t[-3].kind == KLI_TOKEN_QUOTED);
}

const char *with_values(outline *o, const char *text, const node *values) {
    tokens pieces = outline_lex(o, text);
    kli_text out = TEXT;
    size_t copied = 0;
    EACH (t, pieces) {
        const node *value = is_free_name(&pieces, t) ? node_get(values, t->word->text) : NULL;
        value = node_get(value, "text") ? node_get(value, "text") : value;
        if (!value || !value->text || is_compared_with_string(&pieces, t))
            continue;
        /* In "const T", it is T that is const, also where T is a pointer. */
        const token *first = t;
        while (first > pieces.items && kli_is_one_of(first[-1].word->text, "const volatile") &&
               strchr(value->text, '*') && !kli_ends_with(value->text, ">"))
            first--;
        kli_text_append(&out, text + copied, first->begin - copied);
        bool is_arithmetic = kli_is_digit(*value->text) && strpbrk(value->text, "+-*/<");
        kli_text_format(&out, is_arithmetic && pieces.count > 1 ? "(%s)" : "%s", value->text);
        for (; first < t; first++)
            kli_text_format(&out, " %s", first->word->text);
        copied = t->end;
    }
    kli_text_add(&out, text + copied);
    return string_of(&out);
}

const char *spec_name_in(outline *o, const node *entry, const char *text) {
    tokens pieces = outline_lex(o, text);
    EACH (t, pieces)
        if (is_free_name(&pieces, t) && (node_get(node_get(entry, "tune"), t->word->text) ||
                                         node_get(node_get(entry, "set"), t->word->text)))
            return t->word->text;
    return NULL;
}

const char *in_words(const char *code) {
    return replaced(replaced(code, "-", " minus "), "*", " pointer ");
}

static node *substituted(outline *o, node *n, const node *values) {
    node *copy = memcpy(NEW(node, 1), n, sizeof *n);
    if (n->kind == NODE_SCALAR)
        copy->text = with_values(o, n->text, values);
    memset(&copy->values, 0, sizeof copy->values);
    EACH (child, n->values)
        PUSH(copy->values, substituted(o, *child, values));
    return copy;
}

static bool mentions(outline *o, const node *n, const char *name) {
    tokens pieces = outline_lex(o, n->text && strstr(n->text, name) ? n->text : "");
    EACH (t, pieces)
        if (token_is(t, name))
            return true;
    EACH (child, n->values)
        if (mentions(o, *child, name))
            return true;
    return false;
}

static const char *shown(const node *value) {
    if (value->kind == NODE_LIST) {
        kli_strings parts = {0};
        EACH (element, value->values)
            PUSH(parts, shown(*element));
        return joined(&parts, ", ");
    }
    const char *text = scalar_text(value, "a value of 'for'");
    int open = 0;
    for (const char *c = text; *c; c++)
        open += (*c == '<' || *c == '(') - (*c == '>' || *c == ')');
    if (open > 0 && !value->quoted && !strstr(text, "<<"))
        FATAL(value->at,
              "inside [] or {}, YAML ends a value at each comma; put this one in quotes");
    return expression_of(value, "a value of 'for'");
}

static node *in_map(node *entry, const char *key, node *name, node *value) {
    node *map = new_node(NODE_MAP, name->at);
    node_put(map, name, value);
    return with_key(entry, key, map);
}

/* A name that is no template parameter is a `set` name, and a macro where a tunable would be. */
static node *with_choice(const expansion *x, node *entry, node *name, node *value) {
    static const char *const others[] = {"template", "tune", "set"};
    for (size_t i = 0; i < KLI_COUNT(others); i++)
        if (node_get(node_get(x->entry, others[i]), name->text))
            FATAL(name->at, "'%s' is given by both 'for' and '%s'", name->text, others[i]);
    const node *define = node_get(node_get(x->entry, "defines"), name->text);
    if (define && !mentions(x->o, define, name->text))
        FATAL(name->at, "'%s' is given by both 'for' and 'defines'", name->text);
    if (parameter_kind_of(x->o, x->kernel_item, name->text))
        return in_map(entry, "template", name, value);
    bool is_macro =
        source_mentions(x->o, name->text) && !is_any_template_parameter(x->o, name->text);
    if (!is_macro && !mentions(x->o, x->entry, name->text))
        FATAL(name->at,
              "'%s' is no template parameter of the kernel, and nothing else in the entry uses it",
              name->text);
    const char *text = shown(value);
    if (kli_parse_constants(&heap, text, &(kli_values){0}, &(kli_blame){0}) != KL_OK)
        text = as_expression(text);
    value = new_scalar(text, value->at);
    if (is_macro && !node_get(node_get(entry, "defines"), name->text))
        entry = in_map(entry, "defines", name, value);
    return in_map(entry, "set", name, value);
}

static void add_combination(expansion *x, node *values) {
    /* A value may mention the other names, as in Scale<T>. */
    for (size_t i = 1; i < values->keys.count; i++)
        for (size_t n = 0; n < values->keys.count; n++)
            values->values.items[n] = substituted(x->o, values->values.items[n],
                                                  without_key(values, values->keys.items[n]->text));
    combination made = {.entry = without_key(x->entry, "for")};
    static const char *const without_names[] = {"template", "inputs", "example"};
    for (size_t i = 0; i < KLI_COUNT(without_names); i++)
        if (node_get(x->entry, without_names[i]))
            made.entry = with_key(made.entry, without_names[i],
                                  substituted(x->o, node_get(x->entry, without_names[i]), values));
    kli_strings texts = {0};
    for (size_t i = 0; i < values->keys.count; i++) {
        node *name = values->keys.items[i];
        node *value = values->values.items[i];
        PUSH(texts, shown(value));
        PUSH(made.choices,
             (choice){name->text, LAST(texts), value->at, .is_pack = value->kind == NODE_LIST});
        made.entry = with_choice(x, made.entry, name, value);
    }
    const char *all = joined(&texts, ", ");
    made.name = FORMAT("%s_%s", x->name, as_identifier(in_words(all)));
    const char **first = (const char **)table_at(&x->names, made.name, strlen(made.name));
    if (*first)
        FATAL(made.choices.count ? LAST(made.choices).at : values->at,
              "the instances <%s> and <%s> would both be named '%s'", *first, all, made.name);
    *first = all;
    PUSH(x->all, made);
}

/* A pack's value is a list, so its alternatives are a list of lists. */
static const node *alternatives(const expansion *x, const node *map, const node *name) {
    node *given = node_get(map, name->text);
    if (!kli_is_identifier(name->text))
        FATAL(name->at, "'%s' cannot be a name in 'for'", name->text);
    if (!given)
        FATAL(map->at, "'%s' has no value here", name->text);
    const node *list = as_list(given, name->text);
    bool is_pack = parameter_kind_of(x->o, x->kernel_item, name->text) == A_PACK;
    if (is_pack && (!list->values.count || list->values.items[0]->kind != NODE_LIST)) {
        node *one = new_node(NODE_LIST, list->at);
        PUSH(one->values, (node *)list);
        return one;
    }
    if (!list->values.count)
        FATAL(list->at, "'%s' needs at least one value", name->text);
    EACH (value, list->values)
        if (!is_pack)
            scalar_text(*value, FORMAT("a value of '%s'", name->text));
    return list;
}

static void add_product(expansion *x, const node *map) {
    if (map->keys.count != x->order->keys.count)
        FATAL(map->at, "each map in 'for' must have the names of the first");
    size_t count = 1;
    EACH (name, x->order->keys) {
        count *= alternatives(x, map, *name)->values.count;
        if (x->all.count + count > MOST_COMBINATIONS)
            FATAL(map->at, "'for' gives more than the limit of %d instances", MOST_COMBINATIONS);
    }
    for (size_t n = 0; n < count; n++) {
        node *values = new_node(NODE_MAP, map->at);
        size_t stride = count;
        EACH (name, x->order->keys) {
            const node *list = alternatives(x, map, *name);
            node_put(values, *name, list->values.items[n % stride * list->values.count / stride]);
            stride = MAX(stride / list->values.count, 1);
        }
        add_combination(x, values);
    }
}

combinations combinations_of(const unit *u, const item *kernel_item, const char *name,
                             node *entry) {
    node *given = node_get(entry, "for");
    node **maps = given->kind == NODE_LIST ? given->values.items : &given;
    size_t count = given->kind == NODE_LIST ? given->values.count : 1;
    if (!count || !as_map(maps[0], "'for'")->keys.count)
        FATAL(given->at, "'for' needs names and their values, as in {T: [float, double]}");
    expansion x = {u->outline, kernel_item, name, entry, .order = maps[0]};
    for (size_t i = 0; i < count; i++)
        add_product(&x, as_map(maps[i], "an item of 'for'"));
    return x.all;
}
