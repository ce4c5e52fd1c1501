/* The tables are positional, as C++11 has no designated initialisers. */
#include "klgen/emit/emit_tables.h"
#include "template.h"

typedef struct tables {
    const kernel *k;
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
    const char *name = FORMAT("kl_%s_of_%s", key, t->k->name);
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

static const char *definitions(tables *t, const char *key, const kl_definition *list) {
    kli_strings rows = {0};
    for (; list->name; list++)
        PUSH(rows, FORMAT("{%s, %s}", c_literal(list->name), c_literal(list->value)));
    return add_list(t, "kl_definition", key, &rows);
}

static const char *shared_text(tables *t, table *texts, const char *text) {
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

static const char *sources(tables *t, table *texts, const kl_source *list) {
    kli_strings rows = {0};
    for (; list->name; list++)
        PUSH(rows, FORMAT("{%s, %s}", c_literal(list->name), shared_text(t, texts, list->text)));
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
        PUSH(rows, FORMAT("{%s, %s, %zu, %zu, %d, %d}", c_literal(m->name), type_constant(m->type),
                          m->size, m->offset, m->first_bit, m->bit_count));
    return add_list(t, "kl_member", "members", &rows);
}

static const char *symbols(tables *t, const kl_symbol *y) {
    static const char *const uses[] = {"REQUIRED", "OPTIONAL", "UNUSED"};
    kli_strings rows = {0};
    for (; y->name; y++)
        PUSH(rows, FORMAT("{%s, %zu, KL_SYMBOL_%s}", c_literal(y->name), y->size, uses[y->use]));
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

static const char *size(const char *const axes[3]) {
    return FORMAT("{%s, %s, %s}", c_literal(axes[0]), c_literal(axes[1]), c_literal(axes[2]));
}

const char *emit_spec(const kernel *k, table *texts) {
    const kl_spec *spec = &k->model.spec;
    tables t = {k, TEXT};
    /* One at a time, since each adds to the lists and C leaves the order of initialisers open. */
    LIST(kl_definition) values = {0};
#define ADD(name, value) PUSH(values, (kl_definition){name, value})
    ADD("sources", sources(&t, texts, spec->sources));
    ADD("headers", strings(&t, "headers", spec->headers));
    ADD("options", strings(&t, "options", spec->options));
    ADD("parameters", parameters(&t, spec->parameters));
    ADD("members", members(&t, spec->members));
    ADD("symbols", symbols(&t, spec->symbols));
    ADD("tune", tunables(&t, spec->tune));
    ADD("set", definitions(&t, "values", spec->set));
    ADD("defines", definitions(&t, "defines", spec->defines));
    ADD("attributes", definitions(&t, "attributes", spec->attributes));
    ADD("template_args", strings(&t, "template_args", spec->template_args));
    ADD("restrictions", strings(&t, "restrictions", spec->restrictions));
    ADD("lists", string_of(&t.lists));
    ADD("name", k->name);
    ADD("function", c_literal(spec->function));
    ADD("signature", c_literal(spec->signature));
    ADD("tuning_key", c_literal(spec->tuning_key));
    ADD("problem_size", size(spec->problem_size));
    ADD("block_size", size(spec->block_size));
    ADD("grid_divisor", size(spec->grid_divisor));
    ADD("grid_size", size(spec->grid_size));
    ADD("cluster_size", size(spec->cluster_size));
    ADD("shared_memory", c_literal(spec->shared_memory));
    ADD("atol", c_literal(spec->atol));
    ADD("rtol", c_literal(spec->rtol));
    ADD("cooperative", spec->cooperative ? "true" : "false");
    return fill_template("spec.c", values.items);
}
