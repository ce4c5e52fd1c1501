#include "klgen/clang/template_args.h"
#include "klgen/clang/types.h"
#include "klgen/spec/combinations.h"

enum {
    LONGEST_SUFFIX = 60
};

static const char *text_between(const file *f, size_t begin, size_t end) {
    return replaced(copy_of(f->source.text + begin, end - begin), "\n", " ");
}

static size_t offset_of(CXSourceLocation location) {
    unsigned offset;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

/* libclang has no call for a parameter's default, nor says whether it is a pack. */
static void read_spelling(const item *i, size_t begin, template_parameter *parameter) {
    const token *t = i->file->tokens.items;
    size_t at = i->first;
    while (at < i->head && t[at].begin < begin)
        at++;
    size_t equals = 0;
    for (int angles = 0; at + 1 < i->head; at++) {
        if (t[at].depth > t[i->first].depth)
            continue;
        if (!angles && token_is(&t[at], ","))
            break;
        parameter->is_pack |= !angles && !equals && token_is(&t[at], "...");
        equals = !angles && !equals && token_is(&t[at], "=") ? at : equals;
        angles += token_is(&t[at], "<") - token_is(&t[at], ">");
    }
    if (equals && equals + 1 < at)
        parameter->default_text = text_between(i->file, t[equals + 1].begin, t[at - 1].end);
}

template_parameters template_parameters_of(const declaration *d) {
    template_parameters list = {0};
    cursors children = children_of(d->cursor);
    EACH (child, children) {
        if (child->kind < CXCursor_TemplateTypeParameter ||
            child->kind > CXCursor_TemplateTemplateParameter)
            continue;
        template_parameter parameter = {.name = take_string(clang_getCursorSpelling(*child))};
        if (child->kind == CXCursor_NonTypeTemplateParameter) {
            CXType type = clang_getCanonicalType(clang_getCursorType(*child));
            parameter.takes = TAKES_VALUE;
            parameter.type = spelling_of(type);
            parameter.is_enum = type.kind == CXType_Enum;
            parameter.is_integer = type.kind >= CXType_Bool && type.kind <= CXType_LongLong;
        }
        read_spelling(d->item, offset_of(clang_getRangeStart(clang_getCursorExtent(*child))),
                      &parameter);
        PUSH(list, parameter);
    }
    return list;
}

static bool is_tuned_or_set(const node *entry, const char *name) {
    return node_get(as_map(node_get(entry, "tune"), "tune"), name) ||
           node_get(as_map(node_get(entry, "set"), "set"), name);
}

static bool is_given(const node *entry, const char *name) {
    return node_get(as_map(node_get(entry, "template"), "template"), name) ||
           is_tuned_or_set(entry, name);
}

const char *missing_template_argument(const declaration *d, const node *entry) {
    template_parameters parameters = template_parameters_of(d);
    EACH (parameter, parameters)
        if (!parameter->default_text && !is_given(entry, parameter->name))
            return parameter->name;
    return NULL;
}

static node *argument_node(const template_parameter *parameter, const char *text, place at) {
    kli_values constant = {0};
    if (parameter->takes == TAKES_TYPE ||
        (*text != '\'' && kli_parse_constants(&heap, text, &constant, &(kli_blame){0}) == KL_OK))
        return new_scalar(text, at);
    node *code = new_node(NODE_MAP, at);
    node_put(code, new_scalar("text", at), new_scalar(text, at));
    return code;
}

node *instance_arguments(const declaration *d, const node *entry, const kli_strings *arguments,
                         const char **suffix) {
    node *map = new_node(NODE_MAP, d->at);
    kli_strings shown = {0};
    template_parameters parameters = template_parameters_of(d);
    size_t next = 0;
    *suffix = "";
    EACH (parameter, parameters) {
        node *values = new_node(NODE_LIST, d->at);
        bool is_ours =
            !is_given(entry, parameter->name) && (*parameter->name || !parameter->default_text);
        for (; next < arguments->count && (parameter->is_pack || !values->values.count); next++) {
            const char *text = arguments->items[next];
            if (is_ours && (strstr(text, "(lambda at") || strstr(text, "(unnamed ")))
                return NULL;
            PUSH(values->values, argument_node(parameter, text, d->at));
            if (is_ours)
                PUSH(shown, text);
        }
        if (is_ours && (parameter->is_pack || values->values.count))
            node_put(map, new_scalar(parameter->name, d->at),
                     parameter->is_pack ? values : values->values.items[0]);
    }
    const char *all = in_words(joined(&shown, ", "));
    *suffix = as_identifier(all);
    if (strlen(*suffix) > LONGEST_SUFFIX)
        *suffix = FORMAT("%08x", (unsigned)kli_hash_name(all));
    return map;
}

static bool is_spec_name(const kl_spec *spec, const char *name) {
    for (const kl_tunable *tunable = spec->tune; tunable->name; tunable++)
        if (kli_equal(tunable->name, name))
            return true;
    for (const kl_definition *entry = spec->set; entry->name; entry++)
        if (kli_equal(entry->name, name))
            return true;
    return false;
}

const char *text_expression(const kernel *k, const char *text) {
    text = replaced(text, "\n", " ");
    tokens pieces = outline_lex(k->unit->outline, text);
    kli_strings terms = {0};
    size_t copied = 0;
    EACH (t, pieces) {
        if (!is_name(t) || !is_spec_name(&k->spec, t->word->text) ||
            (t > pieces.items && token_is(t - 1, "::")) ||
            (t < &LAST(pieces) && token_is(t + 1, "::") && k->is_optional))
            continue;
        PUSH(terms, as_expression(copy_of(text + copied, t->begin - copied)));
        PUSH(terms, t->word->text);
        copied = t->end;
    }
    if (text[copied] || !terms.count)
        PUSH(terms, as_expression(text + copied));
    return joined(&terms, " + ");
}

static void add_set(kernel *k, const char *name, const char *value) {
    size_t count = 0;
    while (k->spec.set[count].name)
        count++;
    kl_definition *longer = NEW(kl_definition, count + 2);
    memcpy(longer, k->spec.set, count * sizeof *longer);
    longer[count] = (kl_definition){name, value};
    k->spec.set = longer;
}

/* An enumerator or a constant of the source's is C++ text; all else is an expression. */
static bool names_source_constant(const kernel *k, const char *text) {
    const word *w = table_get(&k->unit->outline->words, text);
    return strstr(text, "::") ||
           (w && (w->items.count || w->macros.count) && !is_spec_name(&k->spec, text) &&
            !node_get(as_map(node_get(k->entry, "inputs"), "inputs"), text));
}

static bool is_argument(const declaration *d, const char *name) {
    cursors children = children_of(d->cursor);
    EACH (child, children)
        if (child->kind == CXCursor_ParmDecl &&
            kli_equal(take_string(clang_getCursorSpelling(*child)), name))
            return true;
    return false;
}

static const char *given_argument(const kernel *k, const declaration *d,
                                  const template_parameter *parameter, const node *value) {
    const char *what = FORMAT("the template argument '%s'", parameter->name);
    bool is_text = parameter->takes == TAKES_TYPE || value->kind == NODE_MAP;
    if (value->kind == NODE_MAP && node_get(value, "text"))
        value = node_get(value, "text");
    const char *text = scalar_text(value, what);
    if (is_text || (names_source_constant(k, text) && !is_argument(d, text)))
        return located(text_expression(k, text), value->at, false);
    return expression_of(value, what);
}

static void add_argument(kernel *k, kli_strings *arguments, const template_parameter *parameter,
                         const char *expression) {
    if (parameter->is_enum)
        expression =
            located(FORMAT("%s + (%s) + ')'",
                           as_expression(FORMAT("static_cast<%s>(", parameter->type)), expression),
                    place_of((kli_blame){expression, 0}, k->at), false);
    PUSH(*arguments, expression);
    PUSH(k->template_names, parameter->name);
}

static void check_given_names(const kernel *k, const node *given,
                              const template_parameters *parameters) {
    EACH (key, given->keys) {
        kli_suggestion suggestion = {.word = (*key)->text};
        bool known = false;
        EACH (parameter, *parameters) {
            known |= kli_equal(parameter->name, (*key)->text);
            kli_suggest(&suggestion, parameter->name);
        }
        if (!known)
            FATAL((*key)->at, "'%s' has no template parameter '%s'%s", k->spec.function,
                  (*key)->text, kli_suggestion_text(&suggestion));
        const node *value = node_get(given, (*key)->text);
        if (value && is_tuned_or_set(k->entry, (*key)->text) &&
            !(value->text && kli_equal(value->text, (*key)->text)))
            FATAL((*key)->at, "'%s' is given by both 'template' and 'tune' or 'set'", (*key)->text);
    }
}

/* The argument also becomes a name that expressions, later defaults and `signature` can use. */
static const char *named_argument(kernel *k, const declaration *d,
                                  const template_parameter *parameter, const node *value) {
    if (is_tuned_or_set(k->entry, parameter->name))
        return parameter->name;
    const char *expression = parameter->default_text;
    kli_values constant = {0};
    kli_blame blame;
    if (value)
        expression = given_argument(k, d, parameter, value);
    else if (parameter->takes == TAKES_TYPE)
        expression = text_expression(k, expression);
    else if (kli_parse_constants(&heap, expression, &constant, &blame) != KL_OK)
        expression = text_expression(k, FORMAT("(%s)", expression));
    if (!*parameter->name ||
        node_get(as_map(node_get(k->entry, "inputs"), "inputs"), parameter->name))
        return expression;
    add_set(k, parameter->name, expression);
    return parameter->name;
}

void bind_template_arguments(kernel *k, const declaration *d) {
    const node *given = as_map(node_get(k->entry, "template"), "template");
    template_parameters parameters = template_parameters_of(d);
    check_given_names(k, given, &parameters);
    const char *missing = missing_template_argument(d, k->entry);
    if (missing) {
        report(k->at, "error",
               "the template parameter '%s' has no argument; give it in 'template', 'for', 'tune' "
               "or 'set'",
               missing);
        report(d->at, "note", "'%s' is declared here", d->name);
        fail();
    }
    kli_strings arguments = {0};
    size_t needed = 0;
    EACH (parameter, parameters) {
        node *value = node_get(given, parameter->name);
        if (parameter->is_pack && value) {
            const node *pack = as_list(value, "a pack");
            EACH (element, pack->values)
                add_argument(k, &arguments, parameter, given_argument(k, d, parameter, *element));
        } else {
            add_argument(k, &arguments, parameter, named_argument(k, d, parameter, value));
        }
        /* Defaults after the last given argument are left to the compiler. */
        needed = is_given(k->entry, parameter->name) ? arguments.count : needed;
    }
    k->template_names.count = needed;
    if (arguments.items)
        arguments.items[needed] = NULL;
    k->spec.template_args = arguments.items;
    if (parameters.count && !needed)
        k->spec.function = FORMAT("%s<>", k->spec.function);
}
