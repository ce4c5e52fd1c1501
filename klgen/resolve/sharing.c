#include "klgen/resolve/sharing.h"

#include <inttypes.h>

#include "klgen/clang/types.h"
#include "klgen/slice/redirect.h"
#include "klgen/spec/unit.h"

bool is_reached(const kernel *k, const variable *v) {
    return k->reach->kept_items[v->item->index] &&
           (v->is_static || reach_marks(k->reach, v->word->text));
}

/* Whether its declaration reads a macro that differs between the kernel's binaries. */
static bool varies(const kernel *k, const variable *v) {
    reach *r = NULL;
    EACH (macro, k->model.macros) {
        if (!macro->value->reads)
            continue;
        if (!r) {
            kli_strings texts = {0};
            PUSH(texts, declaration_text(v));
            reach_close(r = reach_from(k->unit->outline, true, &texts));
        }
        if (reach_marks(r, macro->name))
            return true;
    }
    return false;
}

/* Entries agree if they compile the same text under the same fixed macros and options. */
static uint64_t group_of(const kernel *k) {
    kli_hash hash = {0};
    const file *source = k->unit->outline->files.items[0];
    kli_hash_add_string(&hash, source->source.original);
    kli_hash_add_string(&hash, source->source.name);
    EACH (f, k->unit->outline->files)
        hash.low += kli_hash_name((*f)->source.original);
    EACH (macro, k->model.macros) {
        kli_text value = TEXT;
        if (!macro->value->reads && kli_eval_code(macro->value, &(kli_env){0}, &value) == KL_OK)
            hash.low += kli_hash_name(FORMAT("%s=%s", macro->name, string_of(&value)));
    }
    EACH (define, k->code.defines)
        if (source_mentions(k->unit->outline, copy_of(*define, strcspn(*define, "=("))))
            hash.low += kli_hash_name(strchr(*define, '=') ? *define : FORMAT("%s=1", *define));
    EACH (option, k->code.options)
        hash.low += kli_hash_name(*option);
    return hash.low | 1;
}

static bool is_listed(const kernel *k, const variable *v) {
    const node *listed = as_list(node_get(k->entry, "symbols"), "symbols");
    EACH (name, listed->values)
        if (kli_equal((*name)->text, v->name))
            return true;
    return false;
}

static bool calls_launchers(const outline *o) {
    EACH (f, o->files)
        EACH (d, (*f)->directives)
            if (included_header(*d) && is_launcher_header(included_header(*d)))
                return true;
    return false;
}

/* A source that has its own main and calls no launcher cannot be a part of a program that does. */
static bool is_finished_program(const outline *o) {
    const word *entry_point = table_get(&o->words, "main");
    return entry_point && entry_point->items.count && !calls_launchers(o) && !o->outside_uses.count;
}

static void check_host_use(const kernel *k, const variable *v) {
    const outline *o = k->unit->outline;
    bool stops = calls_launchers(o) || (v->host_access != HOST_READS &&
                                        (is_spec_file(k->unit->path) || !is_finished_program(o)));
    const char *suffix = FORMAT("%s_%s", k->name, replaced(v->name, "::", "_"));
    report(v->host_use, stops ? "error" : "warning",
           "host code %s nvcc's copy of '%s', which launchers do not see; call kl_set_%s%s "
           "instead, or list it in the spec's 'symbols' if this code does not run",
           v->host_access == HOST_SETS ? "writes" : "uses", v->name, suffix,
           v->host_access == HOST_SETS ? "" : FORMAT(" or kl_get_%s", suffix));
    if (stops)
        fail();
}

static bool launch_reaches(outline *o, const token *open, const variable *v) {
    const token *name = open - 1;
    for (int angles = 0; name->depth >= open->depth && (angles || token_is(name, ">")); name--)
        angles += token_is(name, ">") - token_is(name, "<");
    reach *r = reach_from(o, false, &(kli_strings){0});
    EACH (i, name->word->items)
        reach_item(r, *i);
    reach_close(r);
    return r->kept_items[v->item->index] && (v->is_static || reach_marks(r, v->word->text));
}

/* In a program that is half ported, <<<>>> and launchers would each have their own. */
static void check_own_launches(const kernel *k, const variable *v) {
    outline *o = k->unit->outline;
    EACH (f, o->files) {
        EACH (t, (*f)->tokens) {
            if (!token_is(t, "<<<") || t == (*f)->tokens.items || !launch_reaches(o, t, v))
                continue;
            report(
                place_in(*f, t->begin), calls_launchers(o) ? "error" : "warning",
                "this launch uses nvcc's copy of '%s', which launchers do not see; call a launcher "
                "here too, or list it in the spec's 'symbols' if this code does not run",
                v->name);
            if (calls_launchers(o))
                fail();
            return;
        }
    }
}

/* A static in a template is known by its function's name, which a wrapper changes. */
static bool is_shared_by_all(const kernel *k, const variable *v) {
    if (v->is_constant)
        return !v->holds_function;
    const redirection *plan = redirection_of(k->unit->outline, v);
    return !varies(k, v) && !(plan->obstacle && plan->may_be_written) &&
           !(v->is_in_template && v->item == k->item);
}

void plan_sharing(kernel *k) {
    static ctype byte = {TYPE_SCALAR, "unsigned char", KL_TYPE_BYTES, 1, .alignment = 1};
    outline *o = k->unit->outline;
    k->variable_group = o->variables.count ? group_of(k) : 0;
    EACH (v, o->variables) {
        if (is_reached(k, v) && !is_shared_by_all(k, v) && k->automatic && !k->wrapper_refusal)
            k->wrapper_refusal = FORMAT("a variant would get a separate copy of '%s'", v->name);
        bool is_apart =
            is_reached(k, v) && !is_listed(k, v) && !k->unit->settings->shares_variables;
        if (v->host_use.file && is_apart)
            check_host_use(k, v);
        if (!v->is_constant && is_apart && !is_finished_program(o))
            check_own_launches(k, v);
        if (v->is_constant && is_reached(k, v) && !has_setter(k, v->name) && !v->is_extern) {
            PUSH(k->variables, (symbol){v->name, &byte, 0, KL_SYMBOL_OPTIONAL, k->at});
        } else if (!v->is_constant && varies(k, v)) {
            if (is_reached(k, v) && !has_setter(k, v->name))
                report(place_in(v->item->file, item_begin(v->item)), "warning",
                       "'%s' depends on the configuration, so each binary has its own, and its "
                       "value does not carry over; list it in 'symbols' if that is intended",
                       v->name);
        } else if (!v->is_constant && !redirection_of(o, v)->obstacle) {
            EACH (change, redirection_of(o, v)->changes)
                PUSH(k->sharing, *change);
        }
    }
}

void check_sharing(const unit *u) {
    EACH (v, u->outline->variables) {
        const redirection *plan = v->is_constant ? NULL : redirection_of(u->outline, v);
        table groups = {0};
        EACH (k, u->kernels) {
            if (!plan || !plan->obstacle || !plan->may_be_written || !is_reached(*k, v) ||
                varies(*k, v))
                continue;
            void **other = table_at(&groups, (const char *)&(*k)->variable_group, sizeof(uint64_t));
            if (*other || (*k)->model.code_tunables || (*k)->model.baked.count)
                FATAL(plan->at,
                      "several binaries have '%s', and they cannot share it, since %s; "
                      "pass a pointer to it as an argument",
                      v->name, plan->obstacle);
            *other = *k;
        }
    }
}
