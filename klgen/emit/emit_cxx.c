#include "klgen/emit/emit_cxx.h"

#include <limits.h>

#include "base/file.h"
#include "klgen/emit/cxx_types.h"
#include "klgen/emit/emit_tables.h"
#include "template.h"

typedef struct layer {
    cxx_types types;
    kli_text functions, macros;
} layer;

/* How a function takes a type that C has a mirror of. */
typedef enum taking {
    EITHER,  /* the caller's type by its name, or the mirror */
    OWN,     /* as it is declared ahead, so that braces and conversions work */
    MIRRORED /* for callers that cannot see its definition */
} taking;

typedef struct overload {
    kli_strings parameters, arguments;
    bool has_own_types, has_declared_types;
} overload;

static const char *name_of(const c_function *f, const char *entry) {
    return FORMAT("kl_%s_%s%s", f->verb, entry, f->suffix);
}

static const char *declaration_of(const char *type, const char *name) {
    return FORMAT("%s%s%s", type, kli_ends_with(type, "*") || kli_ends_with(type, "&") ? "" : " ",
                  name);
}

/* The names of `for` that C++ would deduce from the parameter, each after a comma. */
static const char *deduced_names(const kernel *k, const c_parameter *p) {
    kli_text names = TEXT;
    if (!p->pattern || strstr(p->pattern, "typename"))
        return "";
    tokens pieces = outline_lex(k->unit->outline, p->pattern);
    EACH (c, k->choices)
        EACH (t, pieces)
            if (c->kind == CHOOSES_TYPE && token_is(t, c->name))
                kli_text_format(&names, ", kl_%s", c->name);
    return string_of(&names);
}

static void add_parameter(layer *l, const c_function *f, const c_parameter *p, taking how,
                          overload *o) {
    ctype *type = p->type;
    const char *in_c = type ? c_declaration(l->types.in_c, type, "", "") : p->plain_type;
    own_type *own = type ? own_type_in(&l->types, type) : NULL;
    bool is_declared = own && how != EITHER && declare_ahead(&l->types, own->type->in_cxx);
    const char *deduced = how == EITHER ? "" : deduced_names(f->kernel, p);
    const char *taken = in_c;
    const char *argument = p->name;
    bool takes_mirror = how == EITHER || (type && type->kind != TYPE_ENUM);
    if (own && !is_declared) {
        taken = FORMAT("kl_cxx::own<%s, %s%s>", in_c, own->knower, takes_mirror ? "" : ", false");
    } else if (own && how == MIRRORED && takes_mirror) {
        taken = FORMAT("kl_cxx::exactly<%s>", in_c);
    } else {
        if (own) {
            own->is_declared = true;
            const char *real = replaced(in_c, own->mirror, own->type->in_cxx->declared);
            taken = type->kind == TYPE_POINTER ? real : FORMAT("const %s &", real);
            argument =
                FORMAT("kl_cxx::as_mirror<%s, %s, %s>(%s)", in_c, own->knower, taken, p->name);
        }
        taken = *deduced ? FORMAT("kl_cxx::deducing<%s%s>", taken, deduced) : taken;
    }
    /* A pointer to an array has its name in the middle. */
    if (kli_ends_with(taken, "]"))
        taken = FORMAT("kl_cxx::deducing<%s>", taken);
    if (how != EITHER && f->runs_on && !o->arguments.count)
        argument = FORMAT("KL_CALLERS(%s, %s)", f->runs_on, argument);
    PUSH(o->parameters, declaration_of(taken, p->name));
    PUSH(o->arguments, argument);
    o->has_own_types |= own != NULL;
    o->has_declared_types |= is_declared && takes_mirror;
}

static overload overload_of(layer *l, const c_function *f, taking how) {
    overload o = {0};
    EACH (p, f->parameters)
        add_parameter(l, f, p, how, &o);
    return o;
}

/* Only a call finds the overload, through a macro, so the name alone is still one function. */
static void emit_overload(layer *l, const c_function *f) {
    overload o = overload_of(l, f, EITHER);
    const char *name = name_of(f, f->kernel->name);
    if (!o.has_own_types)
        return;
    kli_text_add(&l->functions,
                 FILL("cxx_own.h", {"function", name}, {"parameters", joined(&o.parameters, ", ")},
                      {"arguments", joined(&o.arguments, ", ")}));
    if (f->runs_on)
        kli_text_format(
            &l->macros,
            "#undef %s\n#define %s(on, ...) kl_cxx::%s(KL_CALLERS(%s, on), __VA_ARGS__)\n", name,
            name, name, f->runs_on);
    else
        kli_text_format(&l->macros, "#define %s(...) kl_cxx::%s(__VA_ARGS__)\n", name, name);
}

/* What an instance's templates have in common. */
typedef struct template_head {
    kli_strings parameters, with_defaults, with_deduced, names, conditions;
} template_head;

static void add_choice(layer *l, const choice *c, template_head *head) {
    const char *name = FORMAT("kl_%s", c->name);
    bool is_declared = c->kind != CHOOSES_NUMBER && declare_ahead(&l->types, c->type);
    const char *kind = "long long";
    const char *value =
        c->number == LLONG_MIN ? "-0x7fffffffffffffff - 1" : FORMAT("%lld", c->number);
    const char *condition = FORMAT("%s == %s", name, value);
    if (c->kind == CHOOSES_TYPE) {
        kind = "class";
        value = "kl_cxx::deduced";
        condition = is_declared ? FORMAT("kl_cxx::is<%s, %s>()", name, c->type->declared)
                                : name_test(c->type, FORMAT("kl_cxx::is<%s>", name));
    } else if (c->kind == CHOOSES_ENUMERATOR) {
        kind = is_declared ? c->type->declared : "KL_ANY_ENUM";
        condition = FORMAT("static_cast<long long>(%s) == %s", name, value);
        if (!is_declared)
            condition = FORMAT("%s && %s", condition,
                               name_test(c->type, FORMAT("kl_cxx::is_enum<decltype(%s)>", name)));
        value = FORMAT("static_cast< %s>(%s)", is_declared ? kind : "kl_cxx::left_out", value);
    }
    PUSH(head->parameters, FORMAT("%s %s", kind, name));
    PUSH(head->with_defaults, FORMAT("%s %s = %s", kind, name, value));
    PUSH(head->with_deduced,
         LAST(*(c->kind == CHOOSES_TYPE ? &head->with_defaults : &head->parameters)));
    PUSH(head->names, name);
    PUSH(head->conditions, condition);
}

static template_head head_of(layer *l, const kernel *k) {
    template_head head = {0};
    EACH (c, k->choices)
        if (!c->is_pack)
            add_choice(l, c, &head);
    /* With only packs to choose, the arguments decide. */
    if (!head.names.count)
        add_choice(l, &(choice){"unused", .kind = CHOOSES_NUMBER}, &head);
    return head;
}

static const char *spaced(const kli_strings *list) {
    return FORMAT("%s%s", list->count && *list->items[0] == ':' ? " " : "", joined(list, ", "));
}

static const char *result_of(const c_function *f) {
    return kli_equal(f->verb, "handle") ? "handle" : "status";
}

static void emit_instance(layer *l, const c_function *f, const template_head *head) {
    const kernel *k = f->kernel;
    for (taking how = OWN; how <= MIRRORED; how++) {
        overload o = overload_of(l, f, how);
        if (how == MIRRORED && !o.has_declared_types)
            break;
        kli_text_add(
            &l->functions,
            FILL("cxx_instance.h", {"head", spaced(&head->with_defaults)},
                 {"choice", FORMAT("kl_choice_%s<%s>", k->name, joined(&head->names, ", "))},
                 {"result", result_of(f)}, {"name", name_of(f, k->family)},
                 {"parameters", joined(&o.parameters, ", ")}, {"function", name_of(f, k->name)},
                 {"arguments", joined(&o.arguments, ", ")}));
    }
}

static void emit_refusal(layer *l, const c_function *f, const kli_strings *head,
                         const char *condition, const char *parameters, const char *what) {
    const char *message = FORMAT("%s has no instance of %s %s",
                                 kli_path_name(f->kernel->unit->path), f->kernel->family, what);
    kli_text_add(&l->functions,
                 FILL("cxx_unlisted.h", {"head", spaced(head)}, {"condition", condition},
                      {"result", result_of(f)}, {"name", name_of(f, f->kernel->family)},
                      {"parameters", parameters}, {"message", c_literal(message)}));
}

/* Only "..." loses to every instance under every compiler, but braces and most classes cannot be
 * passed to it. So where the template arguments alone are wrong, an overload takes anything. */
static void emit_refusals(layer *l, const c_function *f, const template_head *head) {
    kli_strings parameters = {0};
    kli_strings names = {0};
    EACH (p, f->parameters) {
        PUSH(parameters, "kl_cxx::anything = 0");
        PUSH(names, p->name);
    }
    const char *unlisted =
        FORMAT("kl_unlisted_%s<%s>::value", f->kernel->family, joined(&head->names, ", "));
    emit_refusal(l, f, &head->with_deduced, unlisted, joined(&parameters, ", "),
                 "with these template arguments");
    if (parameters.count)
        emit_refusal(l, f, &head->with_defaults, "true", "...",
                     FORMAT("that takes arguments of these types; check them against %s(%s)",
                            name_of(f, f->kernel->family), joined(&names, ", ")));
}

/* False, with a note, if some value cannot be a template argument. */
static bool can_be_template(const c_function *first, const c_function *end) {
    for (const c_function *f = first; f < end; f++) {
        for (size_t i = 0; i < f->kernel->choices.count; i++) {
            const choice *c = &f->kernel->choices.items[i];
            const choice *other = &first->kernel->choices.items[i];
            if (c->is_pack ||
                (c->kind && c->kind == other->kind &&
                 (c->kind != CHOOSES_ENUMERATOR ||
                  kli_equal(c->type->printed.items[0], other->type->printed.items[0]))))
                continue;
            report(c->at, "note",
                   "C++ gets no template kl_launch_%s: the values of '%s' must be all types, all "
                   "integers or all of one enum, and fixed",
                   f->kernel->family, c->name);
            return false;
        }
    }
    return true;
}

static void refuse_twin(table *seen, const kernel *k, const template_head *head) {
    kli_text key = TEXT;
    kli_text_add(&key, joined(&head->conditions, " "));
    EACH (c, k->choices)
        kli_text_add(&key, c->is_pack ? c->text : "");
    const char **first = (const char **)table_at(seen, string_of(&key), key.length);
    if (*first)
        FATAL(LAST(k->choices).at, "'%s' and '%s' are one instance, spelt in two ways", *first,
              k->name);
    *first = k->name;
}

static void emit_family(layer *l, const c_function *first, const c_function *end) {
    table seen = {0};
    table longest = {0};
    template_head head = {0};
    kli_strings instances = {0};
    for (const c_function *f = first; f < end; f++) {
        const kernel *k = f->kernel;
        if (f == first || k != f[-1].kernel) {
            head = head_of(l, k);
            refuse_twin(&seen, k, &head);
            PUSH(instances, FORMAT("kl_choice_%s<%s>", k->name, joined(&head.names, ", ")));
            kli_text_add(&l->functions, FILL("cxx_choice.h", {"head", spaced(&head.parameters)},
                                             {"choice", FORMAT("kl_choice_%s", k->name)},
                                             {"condition", joined(&head.conditions, " && ")}));
        }
        emit_instance(l, f, &head);
        const char *name = name_of(f, k->family);
        const c_function **known = (const c_function **)table_at(&longest, name, strlen(name));
        if (!*known || f->parameters.count > (*known)->parameters.count)
            *known = f;
    }
    kli_text_format(&l->functions,
                    "\ntemplate <%s>\nstruct kl_unlisted_%s : kl_cxx::none_of<\n    %s> {};\n",
                    spaced(&head.parameters), first->kernel->family, joined(&instances, ",\n    "));
    for (const c_function *f = first; f < end; f++)
        if (table_get(&longest, name_of(f, f->kernel->family)) == f)
            emit_refusals(l, f, &head);
}

cxx_part emit_cxx(c_types *types, const c_functions *functions) {
    layer l = {{.in_c = types}, TEXT, TEXT};
    EACH (f, *functions)
        emit_overload(&l, f);
    const c_function *all_end = functions->items + functions->count;
    for (const c_function *first = functions->items, *end; first < all_end; first = end) {
        for (end = first; end < all_end && end->kernel->family == first->kernel->family;)
            end++;
        if (first->kernel->family && can_be_template(first, end))
            emit_family(&l, first, end);
    }
    const kli_strings *declarations = &l.types.declarations;
    const char *code =
        l.functions.length
            ? FILL("cxx_layer.h",
                   {"declarations",
                    declarations->count ? FORMAT("\n%s\n", joined(declarations, "\n")) : ""},
                   {"types", knowers_text(&l.types)}, {"functions", string_of(&l.functions)})
            : "";
    return (cxx_part){FILL("cxx.h", {"layer", code}),
                      l.macros.length ? FILL("cxx_macros.h", {"macros", string_of(&l.macros)})
                                      : ""};
}
