#include "klgen/emit/emit.h"

#include <inttypes.h>

#include "base/file.h"
#include "kl/stub.h"
#include "klgen/emit/c_types.h"
#include "klgen/emit/comment.h"
#include "klgen/emit/embed.h"
#include "klgen/emit/emit_cxx.h"
#include "klgen/emit/emit_embedded.h"
#include "klgen/emit/emit_tables.h"
#include "klgen/emit/wisdom.h"
#include "template.h"

typedef struct emitter {
    c_types types;
    table *functions;
    table texts, images;
    kli_text declarations, per_thread, tables, stubs, definitions;
    c_functions for_cxx;
} emitter;

static void claim(emitter *e, const char *function, place at) {
    for (size_t i = 0; i < 2; i++) {
        const char *name = i ? FORMAT("%s_with", function) : function;
        place **first = (place **)table_at(e->functions, name, strlen(name));
        if (*first) {
            report(at, "error",
                   "the generated name '%s' is taken; rename one of the kernel entries", name);
            report(**first, "note", "it is also generated for this");
            fail();
        }
        *(*first = NEW(place, 1)) = at;
    }
}

static const char *comment_for(const kernel *k) {
    kli_strings lines = comment_above(k->item);
    if (!lines.count)
        return FORMAT("/* %s, from %s. */", k->spec.function,
                      replaced(kli_source_label(k->item->file->source.name), "*", "_"));
    return replaced(FORMAT("/* %s */", joined(&lines, "\n * ")), " * \n", " *\n");
}

static bool is_unusable(const emitter *e, const char *name) {
    return is_reserved_in_c(name) || table_get(&e->types.names, name) ||
           kli_ends_with(name, "_t") ||
           kli_is_one_of(
               name,
               "stream policy args class new delete template this private public operator "
               "namespace "
               "int float double char long short bool void const static struct union enum default "
               "signed unsigned register auto if else for while do switch case return");
}

/* The kernel's own names, changed only where C or the stub needs them. */
static kli_strings c_names(const emitter *e, const kernel *k) {
    size_t count = k->signature.parameters.count;
    kli_strings names = {0};
    for (size_t i = 0; i < count; i++)
        PUSH(names, "");
    for (size_t i = count; i-- > 0;) {
        const char *name = k->signature.parameters.items[i].name;
        if (kli_starts_with(name, "kl_") || kli_starts_with(name, "KL_"))
            name = FORMAT("arg_%s", name);
        while (is_unusable(e, name) || kli_strings_have(&names, name))
            name = FORMAT("%s_", name);
        names.items[i] = name;
    }
    return names;
}

static void add_per_thread(emitter *e, const char *function, bool has_more) {
    kli_text_add(&e->per_thread,
                 FILL("per_thread.h", {"function", function}, {"dots", has_more ? ", ..." : ""},
                      {"rest", has_more ? ", __VA_ARGS__" : ""}));
}

/* A function and its _with form. */
static void add_for_cxx(emitter *e, const kernel *k, const char *verb, const char *suffix,
                        const c_parameters *parameters) {
    bool has_stream = !kli_equal(verb, "prepare");
    for (int with = 0; with < 2; with++) {
        c_function f = {k, verb, FORMAT("%s%s", suffix, with ? "_with" : ""),
                        .runs_on = !has_stream ? NULL
                                   : with      ? "policy"
                                               : "stream"};
        if (with)
            PUSH(f.parameters, (c_parameter){"policy", .plain_type = "const kl_policy *"});
        else if (has_stream)
            PUSH(f.parameters, (c_parameter){"stream", .plain_type = "kl_stream"});
        EACH (p, *parameters)
            PUSH(f.parameters, *p);
        PUSH(e->for_cxx, f);
    }
}

static void emit_setter(emitter *e, const kernel *k, size_t index, size_t symbol_index) {
    const symbol *y = &k->signature.symbols.items[symbol_index];
    const char *setter = FORMAT("kl_set_%s_%s", k->name, replaced(y->name, "::", "_"));
    const char *getter = FORMAT("kl_get_%s", setter + strlen("kl_set_"));
    claim(e, setter, y->at);
    const char *extent =
        y->use == KL_SYMBOL_UNUSED ? ", which this kernel does not use"
        : y->count ? FORMAT(", which has %zu element%s", y->count, y->count == 1 ? "" : "s")
                   : ", whose length depends on the configuration";
    const kl_definition *values = KL_LIST(
        kl_definition, {"setter", setter}, {"symbol", y->name}, {"extent", extent},
        {"values", c_declaration(&e->types, y->element, "const ", "*values")}, {"getter", getter},
        {"results", c_declaration(&e->types, y->element, "", "*values")},
        {"index", FORMAT("%zu", index)}, {"symbol_index", FORMAT("%zu", symbol_index)});
    kli_text_add(&e->declarations, fill_template("setter.h", values));
    kli_text_add(&e->definitions, fill_template("setter.c", values));
    add_per_thread(e, setter, true);
    add_per_thread(e, getter, true);
    for (int gets = 0; gets < 2; gets++) {
        c_parameter parameters[] = {
            {"values", .type = pointer_to_type(y->element, gets ? "" : "const ")},
            {"count", .plain_type = "size_t"}};
        add_for_cxx(e, k, gets ? "get" : "set", FORMAT("_%s", replaced(y->name, "::", "_")),
                    &(c_parameters){parameters, KLI_COUNT(parameters), 0});
    }
}

const char *emit_stub(const kernel *k, table *texts, table *images, kli_text *tables) {
    kli_text_add(tables, emit_spec(k, texts));
    return FORMAT("    {KL_STUB_VERSION, &kl_spec_of_%s, \"%s\",\n     \"%s\", %s, 0x%" PRIx64
                  "U, %s, NULL, NULL},\n",
                  k->name, k->source_hash, k->fingerprint, c_literal(siblings_of(k)),
                  k->variable_group, emit_embedded(k, images, tables));
}

static void emit_kernel(emitter *e, const kernel *k, size_t index) {
    claim(e, FORMAT("kl_launch_%s", k->name), k->at);
    if (k->family && (!index || k->unit->kernels.items[index - 1]->family != k->family))
        claim(e, FORMAT("kl_launch_%s", k->family), k->at);
    /* A first pass names the types, which an argument's name must not hide. */
    EACH (p, k->signature.parameters)
        c_declaration(&e->types, p->type, "", "");
    kli_strings names = c_names(e, k);
    kli_strings declared = {0};
    kli_strings addresses = {0};
    c_parameters for_cxx = {0};
    for (size_t i = 0; i < names.count; i++) {
        ctype *type = k->signature.parameters.items[i].type;
        bool is_array = type->kind == TYPE_ARRAY;
        PUSH(declared, c_declaration(&e->types, type, is_array ? "const " : "", names.items[i]));
        PUSH(addresses, FORMAT("%s%s", is_array ? "" : "&", names.items[i]));
        PUSH(for_cxx,
             (c_parameter){names.items[i],
                           .type = is_array ? pointer_to_type(type->target, "const ") : type,
                           .pattern = k->signature.parameters.items[i].pattern});
    }
    add_for_cxx(e, k, "launch", "", &for_cxx);
    add_for_cxx(e, k, "prepare", "", &for_cxx);
    PUSH(e->for_cxx, (c_function){k, "handle", .suffix = ""});
    const char *parameters = joined(&declared, ", ");
    const kl_definition *values =
        KL_LIST(kl_definition, {"name", k->name}, {"comment", comment_for(k)},
                {"index", FORMAT("%zu", index)}, {"parameters", names.count ? parameters : "void"},
                {"more_parameters", names.count ? FORMAT(", %s", parameters) : ""},
                {"addresses", names.count ? joined(&addresses, ", ") : "NULL"});
    kli_text_add(&e->declarations, fill_template("kernel.h", values));
    kli_text_add(&e->definitions, fill_template("kernel.c", values));
    add_per_thread(e, FORMAT("kl_launch_%s", k->name), names.count > 0);
    for (size_t i = 0; i < k->signature.symbols.count; i++)
        emit_setter(e, k, index, i);
    kli_text_add(&e->stubs, emit_stub(k, &e->texts, &e->images, &e->tables));
}

stub_files emit_unit(const unit *u, table *functions) {
    emitter e = {c_types_for(u), functions, {0}, {0}, TEXT, TEXT, TEXT, TEXT, TEXT, {0}};
    kli_hash names = {0};
    for (size_t i = 0; i < u->kernels.count; i++) {
        emit_kernel(&e, u->kernels.items[i], i);
        kli_hash_add_string(&names, u->kernels.items[i]->name);
    }
    const char *input = replaced(kli_path_name(u->path), "*", "_");
    /* Specs of one name in two folders must not share a guard. */
    const char *guard =
        FORMAT("KL_GENERATED_%s_%08x", as_identifier(stem_of(u->path)), (unsigned)names.low);
    cxx_part cxx = emit_cxx(&e.types, &e.for_cxx);
    stub_files files;
    files.header =
        FILL("stub.h", {"input", input}, {"guard", guard}, {"types", c_types_text(&e.types)},
             {"kernels", string_of(&e.declarations)}, {"per_thread", string_of(&e.per_thread)},
             {"cxx", cxx.code}, {"cxx_macros", cxx.macros});
    files.source =
        FILL(u->kernels.count ? "stub.c" : "empty.c", {"input", input},
             {"header", FORMAT("%s.kl.h", stem_of(u->path))}, {"tables", string_of(&e.tables)},
             {"version", FORMAT("%d", KL_STUB_VERSION)}, {"stubs", string_of(&e.stubs)},
             {"count", FORMAT("%zu", u->kernels.count)}, {"functions", string_of(&e.definitions)});
    return files;
}
