#include "klgen/spec/constants.h"

#include "klgen/spec/combinations.h"

typedef struct walk {
    kernel *k;
    enum {
        FIND,
        STAND_IN,
        PUT
    } does;
    const char *key;
    node *types; /* the template arguments and choices, by name */
    node *choices;
    size_t replaced;
} walk;

/* Only a "::" after them tells these from comparisons. */
static const token *past_template_arguments(const token *t, const token *end) {
    long open = 0;
    for (const token *at = t; at + 1 < end && token_is(t, "<"); at++) {
        open += token_is(at, "<") - token_is(at, ">") - 2 * token_is(at, ">>");
        if (open <= 0)
            return token_is(at + 1, "::") ? at + 1 : t;
    }
    return t;
}

static size_t sizeof_length(const token *t, const token *end) {
    long open = 0;
    for (const token *at = t + 1; at < end && token_is(t + 1, "("); at++)
        if ((open += token_is(at, "(") - token_is(at, ")")) == 0)
            return (size_t)(at + 1 - t);
    return 0;
}

/* How many tokens a constant that starts here has; 0 if none does. */
static size_t constant_length(const token *t, const token *end) {
    if (token_is(t, "sizeof"))
        return sizeof_length(t, end);
    const token *at = t->kind == KLI_TOKEN_NAME ? past_template_arguments(t + 1, end) : t;
    if (at + 1 >= end || !token_is(at, "::"))
        return 0;
    for (;;) {
        at = past_template_arguments(at, end);
        if (at + 1 < end &&
            ((kli_is_one_of(at->word->text, ":: .") && at[1].kind == KLI_TOKEN_NAME) ||
             (token_is(at, "(") && token_is(at + 1, ")"))))
            at += 2;
        else if (at + 2 < end && token_is(at, "[") && token_is(at + 2, "]"))
            at += 3;
        else
            return (size_t)(at - t);
    }
}

static const char *replacement(walk *w, const char *written, bool is_alone, place at) {
    outline *o = w->k->unit->outline;
    const char *code = with_values(o, written, w->types);
    w->replaced++;
    EACH (known, w->k->constants)
        if (kli_equal(known->code, code))
            return w->does != PUT                                               ? "1"
                   : is_alone && known->literal && kli_equal(w->key, "defines") ? known->literal
                   : *known->value == '-' && !kli_equal(w->key, "tune")
                       ? FORMAT("(%s)", known->value)
                       : known->value;
    const char *varying = spec_name_in(o, w->k->entry, code);
    if (varying)
        FATAL(at, "'%s' depends on '%s', and an expression reads only fixed constants", code,
              varying);
    PUSH(w->k->constants, (source_constant){code, at, .is_in_macro = kli_equal(w->key, "defines")});
    return "1";
}

static bool may_have_constant(const char *text) {
    return strstr(text, "::") || strstr(text, "sizeof");
}

/* A tunable's values are C++ text, so there only the names of `for` stand for something else. */
static const char *replaced_in(walk *w, const node *n) {
    bool is_tunable = kli_equal(w->key, "tune");
    if (!may_have_constant(n->text) || (is_tunable && !strstr(n->text, "::")))
        return is_tunable && w->choices ? with_values(w->k->unit->outline, n->text, w->choices)
                                        : n->text;
    tokens pieces = outline_lex(w->k->unit->outline, n->text);
    const token *end = pieces.items + pieces.count;
    kli_text out = TEXT;
    size_t copied = 0;
    for (const token *t = pieces.items; t < end; t++) {
        size_t length = constant_length(t, end);
        if (!length || (is_tunable && (n->quoted || !node_get(w->choices, t->word->text))))
            continue;
        size_t begin = t->begin;
        t += length - 1;
        kli_text_append(&out, n->text + copied, begin - copied);
        kli_text_add(&out, replacement(w, copy_of(n->text + begin, t->end - begin),
                                       length == pieces.count, n->at));
        copied = t->end;
    }
    kli_text_add(&out, n->text + copied);
    return string_of(&out);
}

static node *rewritten(walk *w, node *n) {
    if (node_get(n, "text") && kli_equal(w->key, "defines"))
        return n;
    node *copy = memcpy(NEW(node, 1), n, sizeof *n);
    if (n->kind == NODE_SCALAR)
        copy->text = replaced_in(w, n);
    memset(&copy->values, 0, sizeof copy->values);
    EACH (child, n->values)
        PUSH(copy->values, rewritten(w, *child));
    return copy;
}

/* A stand-in might not be among a tunable's values, and a constant might repeat one. */
static node *rewritten_tunables(walk *w, node *tunables) {
    node *all = rewritten(w, tunables);
    for (size_t i = 0; i < all->keys.count; i++) {
        size_t before = w->replaced;
        node *tunable = rewritten(w, tunables->values.items[i]);
        node *values = node_get(tunable, "values") ? node_get(tunable, "values") : tunable;
        if (w->replaced == before)
            continue;
        size_t kept = 0;
        kli_strings seen = {0};
        EACH (value, values->values) {
            if (values->kind == NODE_LIST && (*value)->text &&
                kli_strings_have(&seen, (*value)->text))
                continue;
            PUSH(seen, (*value)->text ? (*value)->text : "");
            values->values.items[kept++] = *value;
        }
        values->values.count = kept;
        all->values.items[i] = w->does == PUT ? tunable : new_scalar("1", tunable->at);
    }
    return all;
}

static bool mentions_constants(const node *n) {
    EACH (child, n->values)
        if (mentions_constants(*child))
            return true;
    return n->text && may_have_constant(n->text);
}

static node *walk_entry(walk w) {
    const node *entry = w.k->entry;
    EACH (c, w.k->choices)
        w.choices = with_key(w.choices, c->name, new_scalar(c->text, c->at));
    w.types = node_merge(node_get(entry, "template"), w.choices);
    node *result = w.k->entry;
    for (size_t i = 0; i < entry->keys.count; i++) {
        node *value = entry->values.items[i];
        w.key = entry->keys.items[i]->text;
        bool is_name = kli_equal(w.key, "tuning_key") && value->text && !value->is_expression;
        if (!is_name && (mentions_constants(value) || w.choices) &&
            !kli_is_one_of(w.key, "function signature template arg_names inputs symbols scratch "
                                  "sorted options headers include"))
            result =
                with_key(without_key(result, w.key), w.key,
                         (kli_equal(w.key, "tune") ? rewritten_tunables : rewritten)(&w, value));
    }
    return result;
}

void find_constants(kernel *k) {
    walk_entry((walk){k, .does = FIND});
}

node *without_constants(const kernel *k) {
    return walk_entry((walk){(kernel *)k, .does = STAND_IN});
}

node *with_constants(const kernel *k) {
    return walk_entry((walk){(kernel *)k, .does = PUT});
}
