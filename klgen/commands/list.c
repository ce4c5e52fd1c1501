#include <jansson.h>
#include <stdio.h>

#include "klgen/clang/kernels.h"
#include "klgen/clang/parse_errors.h"
#include "klgen/clang/template_args.h"
#include "klgen/clang/types.h"
#include "klgen/commands/commands.h"
#include "klgen/emit/compile.h"
#include "klgen/resolve/entries.h"
#include "klgen/spec/unit.h"

/* A size below zero depends on a template argument. */
static void add_parameter(json_t *entry, const char *name, const char *type, long long size) {
    json_array_append_new(json_object_get(entry, "parameters"),
                          json_pack("{ss ss so}", "name", name, "type", type, "size",
                                    size < 0 ? json_null() : json_integer(size)));
}

static json_t *add_entry(json_t *list, const char *name, place at) {
    json_t *entry = must(json_pack("{ss s[] s[] sI}", "name", name, "parameters", "template",
                                   "line", (json_int_t)at.line));
    json_object_set_new(entry, "file", json_string(at.file));
    json_array_append_new(list, entry);
    return entry;
}

static long long passed_size(CXType type) {
    switch (clang_getCanonicalType(type).kind) {
    case CXType_Pointer:
    case CXType_LValueReference:
    case CXType_RValueReference:
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
    case CXType_DependentSizedArray:
    case CXType_FunctionProto:
        return sizeof(void *);
    default:
        return clang_Type_getSizeOf(type);
    }
}

static void list_source(unit *u, json_t *list) {
    const parse *p = parse_kernels_strictly(u);
    EACH (d, p->kernels) {
        json_t *entry = add_entry(list, d->name, d->at);
        template_parameters templated = template_parameters_of(d);
        EACH (t, templated)
            json_array_append_new(json_object_get(entry, "template"),
                                  json_sprintf("%s%s", t->name, t->is_pack ? "..." : ""));
        cursors children = children_of(d->cursor);
        EACH (child, children)
            if (child->kind == CXCursor_ParmDecl)
                add_parameter(entry, take_string(clang_getCursorSpelling(*child)),
                              spelling_of(clang_getCursorType(*child)),
                              passed_size(clang_getCursorType(*child)));
    }
    warn_missing_headers(p);
    EACH (error, p->errors)
        if (error->file)
            report(place_in(error->file, error->offset), "warning", "%s", error->message);
    EACH (i, u->outline->items) {
        bool is_listed = false;
        EACH (d, p->kernels)
            is_listed |= (*i)->names.count && kli_ends_with(d->name, (*i)->names.items[0]->text);
        if (((*i)->says & SAYS_GLOBAL) && (*i)->names.count && !is_listed &&
            is_skipped(p, (*i)->file, item_begin(*i)))
            report(place_in((*i)->file, item_begin(*i)), "note",
                   "the kernel '%s' is hidden by an #if", (*i)->names.items[0]->text);
    }
}

static void list_spec(unit *u, json_t *list) {
    unit_resolve(u, NULL);
    /* A kernel's compiler is a part of its fingerprint. */
    if (u->settings->json)
        choose_compilers(&(units){&u, 1, 0}, NULL);
    EACH (k, u->kernels) {
        json_t *entry = add_entry(list, (*k)->name, (*k)->at);
        json_object_set_new(entry, "key", json_string((*k)->model.spec.tuning_key));
        json_object_set_new(entry, "key_is_computed", json_boolean((*k)->model.key));
        json_object_set_new(entry, "fingerprint", json_string((*k)->fingerprint));
        json_object_set_new(entry, "source_hash", json_string((*k)->source_hash));
        EACH (p, (*k)->signature.parameters)
            if (p->role == KL_ROLE_ARGUMENT)
                add_parameter(entry, p->name, p->type_name, (long long)p->type->size);
    }
}

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static void print_entry(const json_t *entry) {
    size_t i;
    const json_t *each;
    kli_strings names = {0};
    json_array_foreach(json_object_get(entry, "template"), i, each)
        PUSH(names, json_string_value(each));
    printf("%s%s  (%s:%lld)\n", text_at(entry, "name"),
           names.count ? FORMAT("<%s>", joined(&names, ", ")) : "", text_at(entry, "file"),
           json_integer_value(json_object_get(entry, "line")));
    json_array_foreach(json_object_get(entry, "parameters"), i, each) {
        const json_t *size = json_object_get(each, "size");
        printf("    %-16s %-32s %s\n", text_at(each, "name"), text_at(each, "type"),
               json_is_null(size) ? "dependent" : FORMAT("%lld bytes", json_integer_value(size)));
    }
}

int list_command(const settings *s) {
    static json_t *list;
    list = must(json_array());
    EACH (path, s->files)
        (is_spec_file(*path) ? list_spec : list_source)(unit_open(s, *path), list);
    if (s->json) {
        json_dumpf(list, stdout, JSON_INDENT(2));
        putchar('\n');
    }
    for (size_t i = 0; !s->json && i < json_array_size(list); i++)
        print_entry(json_array_get(list, i));
    json_decref(list);
    return 0;
}
