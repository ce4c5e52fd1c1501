#include "klgen/resolve/entries.h"
#include "klgen/clang/constants.h"
#include "klgen/clang/kernels.h"
#include "klgen/clang/parse_errors.h"
#include "klgen/clang/template_args.h"
#include "klgen/resolve/resolve.h"
#include "klgen/resolve/sharing.h"
#include "klgen/spec/combinations.h"
#include "klgen/spec/entry.h"
#include "klgen/spec/include.h"
#include "klgen/spec/pragmas.h"
#include "klgen/spec/unit.h"

pragmas active_pragmas(unit *u, const item *kernel_item) {
    directives all =
        kernel_item && !u->settings->intercepts ? pragma_lines(kernel_item) : (directives){0};
    directives active = {0};
    /* A parse is slow, and only a line under an #if of its own needs one. */
    EACH (d, all)
        if ((*d)->guard == kernel_item->file->tokens.items[kernel_item->first].guard ||
            !is_skipped(parse_kernels(u, NULL, NULL), kernel_item->file, (*d)->begin))
            PUSH(active, *d);
    return read_pragmas(active);
}

/* The spec adds to the pragmas, and wins. */
static node *over_pragmas(const pragmas *written, const char *name, node *entry) {
    node *instance = node_get(written->instances, name);
    node *base = instance ? with_key(written->entry, "template", instance) : written->entry;
    node *all = new_node(NODE_LIST, entry->at);
    node *lists[] = {node_get(base, "restrictions"), included_restrictions(entry),
                     node_get(entry, "restrictions")};
    for (size_t i = 0; i < KLI_COUNT(lists); i++) {
        const node *list = as_list(lists[i], "restrictions");
        EACH (restriction, list->values)
            PUSH(all->values, *restriction);
    }
    return with_key(merge_entries(base, entry), "restrictions", all);
}

static kernel *add_kernel(unit *u, const node *name, node *entry) {
    if (!kli_is_identifier(name->text))
        FATAL(name->at,
              "'%s' cannot be part of a C function's name; name the entry plainly, and give "
              "'function: %s'",
              name->text, name->text);
    kernel *k = NEW(kernel, 1);
    *k = (kernel){.unit = u, .name = name->text, .at = name->at, .entry = without_removed(entry)};
    PUSH(u->kernels, k);
    return k;
}

/* False if the entry has no `for`. */
static bool add_family(unit *u, const item *kernel_item, const node *name, node *entry) {
    if (!node_get(entry, "for"))
        return false;
    entry = without_removed(entry);
    if (!node_get(entry, "function"))
        entry = with_key(entry, "function", (node *)name);
    combinations all = combinations_of(u, kernel_item, name->text, entry);
    EACH (each, all) {
        const char *own = kli_is_identifier(name->text) ? each->name : name->text;
        kernel *k = add_kernel(u, new_scalar(own, name->at), each->entry);
        k->family = name->text;
        k->choices = each->choices;
    }
    return true;
}

static void skip_kernel(unit *u, place at, const char *function, const char *shown,
                        const char *reason) {
    PUSH(u->skipped, (kl_definition){function, reason});
    report(at, "note", "skipping '%s': %s", shown, reason);
}

static node *defaults_of(const unit *u) {
    return (node *)as_map(node_get(u->spec, "defaults"), "defaults");
}

/* The kernel whose pragmas declare an instance of that name; else NULL. */
static const item *instance_owner(unit *u, const char *name) {
    EACH (i, u->outline->items)
        if (((*i)->says & SAYS_GLOBAL) && (*i)->names.count &&
            node_get(active_pragmas(u, *i).instances, name))
            return *i;
    return NULL;
}

/* A kernel's pragmas may be on its declaration or on its definition. */
static pragmas pragmas_of(unit *u, const item *kernel_item) {
    pragmas found = active_pragmas(u, kernel_item);
    if (kernel_item && kernel_item->names.count)
        EACH (other, kernel_item->names.items[0]->items)
            if (!found.entry && !(*other)->body != !kernel_item->body)
                found = active_pragmas(u, *other);
    return found;
}

static void add_listed_kernel(unit *u, const node *name, node *entry) {
    const node *function = node_get(entry, "function");
    const char *function_name = function ? scalar_text(function, "function") : name->text;
    const item *i = find_kernel_item(u->outline, function_name);
    if (!i && !function)
        i = instance_owner(u, name->text);
    /* Only a parse tells namespaces, and branches of an #if, apart. */
    if (i && i->names.count) {
        const parse *p =
            i->names.items[0]->items.count > 1 || !kli_equal(i->names.items[0]->text, function_name)
                ? parse_kernels(u, NULL, NULL)
                : NULL;
        for (size_t n = 0; p && n < p->kernels.count; n++) {
            const declaration *d = &p->kernels.items[n];
            if (!function && d->item == i && !find_kernel_item(u->outline, function_name))
                entry = with_key(entry, "function", new_scalar(d->name, name->at));
            else if (kli_equal(d->name, function_name))
                i = d->item;
        }
    }
    pragmas written = pragmas_of(u, i);
    entry = over_pragmas(&written, name->text, entry);
    if (!add_family(u, i, name, entry))
        add_kernel(u, name, entry);
}

static size_t count_named(const parse *p, const char *name, bool last_part_only) {
    size_t count = 0;
    EACH (d, p->kernels)
        count += kli_equal(d->name, name) ||
                 (last_part_only && kli_ends_with(d->name, FORMAT("::%s", name)));
    return count;
}

static bool has_entry(const unit *u, const char *name) {
    EACH (k, u->kernels)
        if (kli_equal((*k)->name, name))
            return true;
    return false;
}

/* Adds those that the source launches or instantiates. False if there are none. */
static bool add_instances(unit *u, const declaration *d, const char *name, node *entry,
                          launched_instances *launched) {
    if (!launched->items) {
        *launched = launched_in(u);
        PUSH(*launched, (launched_instance){0});
    }
    bool has_any = false;
    EACH (instance, *launched) {
        if (!is_instance_of(instance, d))
            continue;
        const char *suffix;
        node *arguments = instance_arguments(d, entry, &instance->arguments, &suffix);
        const char *own = *suffix ? FORMAT("%s_%s", name, suffix) : name;
        has_any = true;
        if (!arguments)
            skip_kernel(u, d->at, d->name,
                        FORMAT("%s<%s>", d->name, joined(&instance->arguments, ", ")),
                        "its template arguments cannot be named outside it");
        else if (!has_entry(u, own))
            add_kernel(u, new_scalar(own, d->at), with_key(entry, "template", arguments))
                ->is_optional = true;
    }
    return has_any;
}

static void add_found_kernel(unit *u, const parse *p, const declaration *d,
                             launched_instances *launched) {
    const char *brief = unqualified(d->name);
    bool is_overloaded = count_named(p, d->name, false) > 1;
    const char *name = count_named(p, brief, true) > count_named(p, d->name, false)
                           ? replaced(d->name, "::", "_")
                           : brief;
    node *entry = with_key(node_merge(node_get(u->additions, d->name), defaults_of(u)), "function",
                           new_scalar(d->name, d->at));
    pragmas written = pragmas_of(u, d->item);
    if (!d->item->body && d->item->kind == ITEM_FUNCTION && !template_parameters_of(d).count) {
        report(d->at, "note", "skipping '%s', whose body is not in this source", d->name);
        return;
    }
    if (is_overloaded) {
        name = FORMAT("%s_%zu", name, overload_number(p, d));
        entry = with_key(entry, "signature", parameter_types(d));
    }
    if (add_family(u, d->item, new_scalar(name, d->at), over_pragmas(&written, name, entry)))
        return;
    EACH (instance, written.instances->keys)
        add_kernel(u, *instance, over_pragmas(&written, (*instance)->text, entry));
    if (written.instances->keys.count)
        return;
    entry = over_pragmas(&written, name, entry);
    const char *missing = missing_template_argument(d, entry);
    if (!missing && (d->item->body || d->item->kind != ITEM_FUNCTION))
        add_kernel(u, new_scalar(name, d->at), entry)->is_optional =
            is_overloaded || u->settings->intercepts;
    bool may_have_instances =
        missing || (template_parameters_of(d).count && !written.entry && !is_spec_file(u->path));
    if (may_have_instances && !add_instances(u, d, name, entry, launched) && missing)
        report(d->at, "note",
               "skipping the template '%s', which has no instance: give '%s' in a spec's "
               "'template', or in #pragma kernel instance(...)",
               d->name, missing);
}

static void find_kernels(unit *u) {
    const node *listed = as_map(node_get(u->spec, "kernels"), "kernels");
    for (size_t i = 0; i < listed->keys.count; i++)
        add_listed_kernel(u, listed->keys.items[i], listed->values.items[i]);
    if (listed->keys.count)
        return;
    const node *function = node_get(defaults_of(u), "function");
    const parse *p = parse_kernels(u, NULL, NULL);
    launched_instances launched = {0};
    EACH (d, p->kernels)
        if (!function || kli_equal(d->name, scalar_text(function, "function")))
            add_found_kernel(u, p, d, &launched);
    if (function && !u->kernels.count)
        find_kernel(p, function->text, NULL, function->at);
    if (p->kernels.count || u->settings->intercepts)
        return;
    EACH (i, u->outline->items)
        if (((*i)->says & SAYS_GLOBAL) && (*i)->names.count)
            find_kernel(p, LAST((*i)->names)->text, NULL, place_in((*i)->file, item_begin(*i)));
    warn_missing_headers(p);
    FATAL(place_in(u->outline->files.items[0], 0), "the source has no __global__ function");
}

static void expect(void *k) {
    expect_constants(k);
}

static void bind(void *k) {
    bind_kernel(k);
}

static void resolve(void *k) {
    resolve_kernel(k);
}

static void take_step(unit *u, void (*step)(void *)) {
    size_t kept = 0;
    EACH (k, u->kernels) {
        const char *error = NULL;
        if ((*k)->is_optional)
            error = attempt(step, *k);
        else
            step(*k);
        if (error)
            skip_kernel(u, (*k)->at, node_get((*k)->entry, "function")->text, (*k)->name, error);
        else
            u->kernels.items[kept++] = *k;
    }
    u->kernels.count = kept;
}

void unit_resolve(unit *u, const char *only) {
    find_kernels(u);
    kli_suggestion suggestion = {.word = only ? only : ""};
    size_t kept = 0;
    EACH (k, u->kernels) {
        kli_suggest(&suggestion, (*k)->name);
        if (!only || kli_equal((*k)->name, only))
            u->kernels.items[kept++] = *k;
    }
    EACH (k, u->kernels)
        if (!kept && only && (*k)->family && kli_equal((*k)->family, only))
            FATAL((*k)->at, "'%s' has several instances; name one, such as '%s'", only, (*k)->name);
    if (only && !kept)
        FATAL((place){.file = u->path}, "there is no kernel '%s'%s", only,
              kli_suggestion_text(&suggestion));
    u->kernels.count = kept;
    take_step(u, expect);
    take_step(u, bind);
    take_step(u, resolve);
    if (!u->settings->intercepts)
        check_sharing(u);
}
