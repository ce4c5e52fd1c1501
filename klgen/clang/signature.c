
#include "klgen/clang/signature.h"
#include "klgen/clang/instance.h"
#include "klgen/clang/types.h"
#include "klgen/clang/variants.h"
#include "klgen/spec/build.h"
#include "spec/config.h"

static bool is_default_symbol(const item *i) {
    return (i->says & SAYS_CONSTANT) && is_mutable_variable(i);
}

static reach *reach_signature(const kernel *k, const reach *code, const kli_strings *texts,
                              bool unused_symbols) {
    reach *r = reach_from(k->unit->outline, true, texts);
    EACH (i, r->o->items) {
        bool is_symbol = !node_get(k->entry, "symbols") && is_default_symbol(*i) &&
                         (unused_symbols || code->kept_items[(*i)->index]);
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

static void warn_about_host_macros(const signature_query *query, const parse *p) {
    EACH (f, query->reach->o->files)
        EACH (d, (*f)->directives)
            EACH (t, (*d)->tokens)
                if (token_is(t, "__GNUC__") && query->reach->seen_directives[(*d)->index] &&
                    !strstr(copy_of((*f)->source.text + (*d)->begin, (*d)->end - (*d)->begin),
                            "__CUDACC__") &&
                    ((*d)->begin == 0 || !is_skipped(p, *f, (*d)->begin - 1)))
                    report(place_in(*f, t->begin), "warning",
                           "nvcc defines __GNUC__ and NVRTC does not, so the types of '%s' may "
                           "differ from "
                           "nvcc's; test __CUDACC__ too",
                           query->k->name);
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
    warn_about_host_macros(&query, p);
    return p;
}
