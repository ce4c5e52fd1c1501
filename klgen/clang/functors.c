#include "klgen/clang/functors.h"

#include <stdlib.h>

#include "klgen/clang/cxx_names.h"
#include "klgen/clang/kernels.h"
#include "klgen/clang/template_args.h"
#include "klgen/clang/types.h"
#include "klgen/spec/build.h"
#include "spec/config.h"

/* As templates/questions.h reports it. */
typedef struct call {
    long before, after;
    enum {
        PASSES_PACK = 1,
        PASSES_ELEMENTS,
        PASSES_POINTERS
    } form;
} call;

/* False unless the kernel's calls all agree. */
static bool find_call(const parse *p, call *found) {
    const char *first = NULL;
    for (unsigned i = 0; i < clang_getNumDiagnostics(p->unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(p->unit, i);
        const char *text =
            strstr(take_string(clang_getDiagnosticSpelling(diagnostic)), "'kl_call<");
        clang_disposeDiagnostic(diagnostic);
        if (text && first && !kli_equal(text, first))
            return false;
        first = text ? text : first;
    }
    char *next = first ? strchr(first, '<') : NULL;
    if (!next)
        return false;
    found->before = strtol(next + 1, &next, 10);
    found->form = (unsigned)strtol(next + 1, &next, 10);
    found->after = strtol(next + 1, NULL, 10);
    return true;
}

static const char *without_const(CXType type) {
    const char *text = spelling_of(type);
    if (type.kind == CXType_Pointer)
        return FORMAT("%.*s", (int)(strrchr(text, '*') + 1 - text), text);
    return text + (kli_starts_with(text, "const ") ? strlen("const ") : 0);
}

/* What the pack must hold for the functor to get a parameter of this type. */
static const char *element_for(CXType type, const call *how) {
    bool is_reference = type.kind == CXType_LValueReference || type.kind == CXType_RValueReference;
    CXType value = is_reference ? clang_getPointeeType(type) : type;
    if (how->form == PASSES_POINTERS && value.kind == CXType_Pointer)
        return spelling_of(clang_getPointeeType(value));
    const char *text = is_reference ? without_const(value) : spelling_of(value);
    bool is_written = type.kind == CXType_LValueReference && !clang_isConstQualifiedType(value);
    return how->form == PASSES_ELEMENTS ? FORMAT("%s %s*", text, is_written ? "" : "const ") : text;
}

static node *pack_of(const parse *p, size_t forms, place at) {
    call how;
    if (!find_call(p, &how))
        return NULL;
    for (size_t question = 0; question < forms; question++) {
        if (!is_answered(p, question))
            continue;
        CXType function = clang_getPointeeType(
            clang_getCanonicalType(clang_getTypedefDeclUnderlyingType(p->answers[question])));
        node *pack = new_node(NODE_LIST, at);
        for (long i = how.before; i < clang_getNumArgTypes(function) - how.after; i++) {
            const char *text = element_for(clang_getArgType(function, (unsigned)i), &how);
            if (strstr(text, "kl_any"))
                return NULL;
            PUSH(pack->values, new_scalar(text, at));
        }
        return pack;
    }
    return NULL;
}

static node *with_argument(node *entry, const char *name, node *value) {
    return with_key(entry, "template", with_key(NULL, name, value));
}

/* The kernel is instantiated with a functor that reports how it is called. */
static node *ask_functor(const kernel *k, const declaration *d, const char *name, const char *pack,
                         view how) {
    const node *functor = node_get(node_get(k->entry, "template"), name);
    kernel spied = *k;
    spied.template_names = (kli_strings){0};
    spied.entry = with_argument(with_argument(k->entry, pack, new_scalar("kl_mark", functor->at)),
                                name, new_scalar(FORMAT("kl_spy<%s>", functor->text), functor->at));
    bind_template_arguments(&spied, d);
    kli_model model;
    kli_value config[KLI_MAX_TUNABLES];
    build_model(&spied, &(stand_in){.kernel = k}, &model);
    kli_config_default(&model, config);
    kli_program program = build_program(&spied, &model, config, NULL);
    const char *instance = program.names.items[0];
    const char *type = template_arguments_in(strstr(instance, "kl_spy<")).items[0];

    kli_strings texts = {0};
    PUSH(texts, instance);
    PUSH(texts, program.text);
    reach *r = reach_from(k->unit->outline, false, &texts);
    reach_item(r, d->item);
    reach_close(r);
    parse_request request = request_for(k->unit, r, program.text, &k->code);
    request.view = how;
    request.has_helpers = request.reads_bodies = true;
    static const char *const forms[] = {"operator()", "template operator()<kl_any>",
                                        "template operator()<kl_any, kl_any>"};
    for (size_t i = 0; i < KLI_COUNT(forms); i++)
        PUSH(request.questions, FORMAT("using @ = decltype(&%s::%s);", type, forms[i]));
    PUSH(request.questions, FORMAT("auto @ = %s;", instance));
    parse *p = parse_source(&request);
    node *types = pack_of(p, KLI_COUNT(forms), functor->at);
    parse_free(p);
    return types;
}

static bool may_be_functor(const kernel *k, const template_parameter *parameter) {
    const node *given = node_get(node_get(k->entry, "template"), parameter->name);
    bool has_name = false;
    tokens pieces = outline_lex(k->unit->outline, given && given->text ? given->text : "");
    EACH (t, pieces)
        has_name |= is_name(t);
    return has_name && parameter->takes == TAKES_TYPE && !parameter->is_pack;
}

static const char *types_in(const node *pack) {
    kli_strings types = {0};
    EACH (type, pack->values)
        PUSH(types, (*type)->text);
    return joined(&types, ", ");
}

void take_pack_from_functor(kernel *k, const declaration *d) {
    const char *missing = missing_template_argument(d, k->entry);
    template_parameters parameters = template_parameters_of(d);
    bool is_pack = false;
    EACH (parameter, parameters)
        is_pack |= missing && kli_equal(parameter->name, missing) && parameter->is_pack &&
                   parameter->takes == TAKES_TYPE;
    static const view views[] = {VIEW_SIGNATURES, VIEW_WHOLE};
    const char *functor = NULL;
    for (size_t i = 0; is_pack && i < KLI_COUNT(views); i++) {
        node *pack = NULL;
        const char *teller = NULL;
        EACH (parameter, parameters) {
            if (!may_be_functor(k, parameter))
                continue;
            functor = node_get(node_get(k->entry, "template"), parameter->name)->text;
            node *own = ask_functor(k, d, parameter->name, missing, views[i]);
            if (own && pack && !kli_equal(types_in(own), types_in(pack)))
                FATAL(k->at,
                      "the pack '%s' has no types, and '%s' takes (%s) while '%s' takes (%s). Give "
                      "the types in 'for' or 'template'",
                      missing, teller, types_in(pack), functor, types_in(own));
            teller = own ? functor : teller;
            pack = own ? own : pack;
        }
        if (pack) {
            k->entry = with_argument(k->entry, missing, pack);
            return;
        }
    }
    if (functor)
        FATAL(
            k->at,
            "the pack '%s' has no types, and '%s' does not tell them: that needs a class with one "
            "operator(), whose parameters have fixed types, and that the kernel calls with the "
            "pack. Give the types in 'for' or 'template'",
            missing, functor);
}
