#include "klgen/clang/signature.h"
#include "klgen/clang/instance.h"
#include "klgen/clang/types.h"
#include "klgen/clang/variants.h"
#include "klgen/spec/build.h"
#include "spec/config.h"

static bool is_default_symbol(const outline *o, const item *i) {
    EACH (v, o->variables)
        if (v->item == i && !v->is_static && (v->is_constant || v->host_use.file))
            return true;
    return (i->says & SAYS_CONSTANT) && is_mutable_variable(i);
}

static reach *reach_signature(const kernel *k, const reach *code, const kli_strings *texts,
                              bool unused_symbols) {
    reach *r = reach_from(k->unit->outline, true, texts);
    EACH (i, r->o->items) {
        bool is_symbol =
            !node_get(k->entry, "symbols") && (*i)->says & (SAYS_CONSTANT | SAYS_DEVICE) &&
            is_default_symbol(r->o, *i) && (unused_symbols || code->kept_items[(*i)->index]);
        if (is_symbol || (((*i)->says & SAYS_GLOBAL) && code->kept_items[(*i)->index]))
            reach_item(r, *i);
    }
    reach_close(r);
    return r;
}

static void refuse_inexpressible(const signature *s) {
    EACH (p, s->parameters) {
        const ctype *element = element_of(p->type, NULL);
        if (element->refusal)
            FATAL(p->at, "C cannot pass '%s', of type '%s': %s", p->name, element->spelling,
                  element->refusal);
        if (!p->type->size)
            FATAL(p->at, "the array '%s' needs a length", p->name);
    }
    EACH (y, s->symbols)
        if (y->element->refusal)
            FATAL(y->at,
                  "C cannot set '%s', of type '%s': %s; 'symbols' lists those that get setters",
                  y->name, y->element->spelling, y->element->refusal);
}

parse *read_signature(kernel *k, const reach *code, const kli_strings *texts) {
    signature_query query = {.k = k,
                             .code = code,
                             .reach = reach_signature(k, code, texts, false),
                             .with_unused = reach_signature(k, code, texts, true)};
    stand_in unknown = {.kernel = k};
    kli_value config[KLI_MAX_TUNABLES];
    build_model(k, &unknown, &query.model);
    kli_config_default(&query.model, config);
    kli_program program = build_program(k, &query.model, config, NULL);
    parse *p = read_instance(&query, &program, &k->signature);
    refuse_inexpressible(&k->signature);
    check_variants(&query, &program, unknown.was_used);
    return p;
}
