/* The tables are positional, as C++11 has no designated initialisers. */
#include "klgen/emit/emit_tables.h"
#include "addons/common/spelling.h"
#include "spec/keys.h"
#include "template.h"

typedef struct tables {
    const kernel *k;
    table *texts;
    kli_text lists;
} tables;

const char *c_literal(const char *string) {
    if (!string)
        return "NULL";
    kli_text text = TEXT;
    kli_text_quote(&text, string, strlen(string));
    return string_of(&text);
}

static const char *type_constant(kl_type type) {
    static const char *const names[] = {
        "BYTES",  "BOOL",   "INT8",  "INT16",  "INT32",   "INT64", "UINT8",    "UINT16",
        "UINT32", "UINT64", "FLOAT", "DOUBLE", "POINTER", "HALF",  "BFLOAT16", "HANDLE"};
    return FORMAT("KL_TYPE_%s", names[type]);
}

/* Returns what the spec refers to the list by. */
static const char *add_list(tables *t, const char *type, const char *key, const kli_strings *rows) {
    if (!rows->count)
        return "NULL";
    /* kl_set_ begins the setters' names. */
    const char *name = FORMAT("kl_%s_of_%s", kli_equal(key, "set") ? "values" : key, t->k->name);
    bool of_strings = !kli_starts_with(type, "kl_");
    kli_text_format(&t->lists, "\nstatic const %s %s[] = {\n    %s,\n    %s,\n};\n", type, name,
                    joined(rows, ",\n    "), of_strings ? "NULL" : "{NULL}");
    return name;
}

static const char *strings(tables *t, const char *key, const char *const *list) {
    kli_strings rows = {0};
    for (; *list; list++)
        PUSH(rows, c_literal(*list));
    return add_list(t, "char *const", key, &rows);
}

static const char *shared_text(tables *t, const char *text) {
    table *texts = t->texts;
    if (!*text)
        return "\"\"";
    const char *name = table_get(texts, text);
    if (name)
        return name;
    name = FORMAT("kl_text_%zu", texts->count);
    *table_at(texts, text, strlen(text)) = (void *)name;
    kli_text_format(&t->lists, "\nstatic const char %s[] =", name);
    for (size_t length; *text; text += length) {
        length = strcspn(text, "\n");
        length += strspn(text + length, "\n");
        kli_text_add(&t->lists, "\n    ");
        kli_text_quote(&t->lists, text, length);
    }
    kli_text_add(&t->lists, ";\n");
    return name;
}

static const char *definitions(tables *t, const char *key, const kl_definition *list) {
    kli_strings rows = {0};
    for (; list->name; list++)
        PUSH(rows, FORMAT("{%s, %s}", c_literal(list->name),
                          list->value && strchr(list->value, '\n') ? shared_text(t, list->value)
                                                                   : c_literal(list->value)));
    return add_list(t, "kl_definition", key, &rows);
}

static const char *sources(tables *t, const kl_source *list) {
    kli_strings rows = {0};
    for (; list->name; list++)
        PUSH(rows, FORMAT("{%s, %s}", c_literal(list->name), shared_text(t, list->text)));
    return add_list(t, "kl_source", "sources", &rows);
}

static const char *parameters(tables *t, const kl_parameter *p) {
    static const char *const roles[] = {"ARGUMENT", "INPUT", "PROBLEM_SIZE", "BLOCK_SIZE"};
    kli_strings rows = {0};
    for (; p->name; p++)
        PUSH(rows, FORMAT("{%s, %s, %zu, KL_ROLE_%s, %s, %s, %zu, %s}", c_literal(p->name),
                          type_constant(p->type), p->size, roles[p->role], c_literal(p->type_name),
                          type_constant(p->element_type), p->element_size, c_literal(p->length)));
    return add_list(t, "kl_parameter", "parameters", &rows);
}

static const char *members(tables *t, const kl_member *m) {
    kli_strings rows = {0};
    for (; m->name; m++)
        PUSH(rows, FORMAT("{%s, %s, %zu, %zu, %d, %d, %s, %zu}", c_literal(m->name),
                          type_constant(m->type), m->size, m->offset, m->first_bit, m->bit_count,
                          type_constant(m->element_type), m->element_size));
    return add_list(t, "kl_member", "members", &rows);
}

static const char *symbols(tables *t, const kl_symbol *y) {
    static const char *const uses[] = {"REQUIRED", "OPTIONAL", "UNUSED", "AWAITED"};
    kli_strings rows = {0};
    for (; y->name; y++)
        PUSH(rows, FORMAT("{%s, %zu, KL_SYMBOL_%s, %s, %zu}", c_literal(y->name), y->size,
                          uses[y->use], type_constant(y->element_type), y->element_size));
    return add_list(t, "kl_symbol", "symbols", &rows);
}

static const char *tunables(tables *t, const kl_tunable *tunable) {
    kli_strings rows = {0};
    for (; tunable->name; tunable++)
        PUSH(rows, FORMAT("{%s, %s, %s, %s, KL_MACRO_%s}", c_literal(tunable->name),
                          c_literal(tunable->values), c_literal(tunable->default_value),
                          c_literal(tunable->priors),
                          tunable->macro == KL_MACRO_ALWAYS ? "ALWAYS" : "NEVER"));
    return add_list(t, "kl_tunable", "tune", &rows);
}

static const char *initialiser(tables *t, const kli_key *key) {
    const kl_spec *spec = &t->k->model.spec;
    const char *const *texts = KLI_IN_SPEC(const char *, spec, key);
    switch (key->kind) {
    case KLI_KEY_SWITCH:
        return *KLI_IN_SPEC(bool, spec, key) ? "true" : "false";
    case KLI_KEY_SIZE:
        return FORMAT("{%s, %s, %s}", c_literal(texts[0]), c_literal(texts[1]),
                      c_literal(texts[2]));
    case KLI_KEY_TEXTS:
    case KLI_KEY_EXPRESSIONS:
        return strings(t, key->name, *KLI_IN_SPEC(const char *const *, spec, key));
    case KLI_KEY_DEFINITIONS:
        return definitions(t, key->name, *KLI_IN_SPEC(const kl_definition *, spec, key));
    case KLI_KEY_SOURCES:
        return sources(t, spec->sources);
    case KLI_KEY_PARAMETERS:
        return parameters(t, spec->parameters);
    case KLI_KEY_MEMBERS:
        return members(t, spec->members);
    case KLI_KEY_SYMBOLS:
        return symbols(t, spec->symbols);
    case KLI_KEY_TUNABLES:
        return tunables(t, spec->tune);
    default:
        return c_literal(*texts);
    }
}

/* The key of the first field past that offset; NULL after the last. */
static const kli_key *key_after(size_t offset) {
    const kli_key *next = NULL;
    KLI_EACH_KEY (key)
        if (key->in_spec > offset && (!next || key->in_spec < next->in_spec))
            next = key;
    return next;
}

const char *emit_spec(const kernel *k, table *texts) {
    tables t = {k, texts, TEXT};
    kli_text fields = TEXT;
    for (const kli_key *key = key_after(0); key; key = key_after(key->in_spec))
        kli_text_format(&fields, "    /* %s */ %s,\n", key->name, initialiser(&t, key));
    return FILL("spec.c", {"lists", string_of(&t.lists)}, {"name", k->name},
                {"fields", string_of(&fields)});
}
