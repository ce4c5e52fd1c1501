#include <stdlib.h>

#include "klgen/clang/kernels.h"
#include "klgen/clang/parse_errors.h"
#include "klgen/clang/signature.h"
#include "klgen/clang/types.h"
#include "klgen/spec/build.h"
#include "spec/config.h"

enum {
    MOST_ROUNDS = 8,
    MOST_COMBINATIONS = 256
};

typedef struct probe {
    kernel *k;
    const reach *code;
    reach *reach;     /* the signature and the symbols that the kernel uses */
    reach *with_rest; /* and the symbols that it does not */
    kli_model model;
} probe;

static const char *last_part(const char *name) {
    return strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
}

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

static size_t pack_position(CXCursor function, size_t *length) {
    cursors children = children_of(clang_getSpecializedCursorTemplate(function));
    size_t position = SIZE_MAX;
    size_t count = 0;
    EACH (child, children) {
        if (child->kind != CXCursor_ParmDecl)
            continue;
        if (kli_ends_with(spelling_of(clang_getCursorType(*child)), "..."))
            position = count;
        count++;
    }
    *length = position == SIZE_MAX ? 0 : (size_t)clang_Cursor_getNumArguments(function) + 1 - count;
    return position;
}

static const char *unused_name(CXCursor function, const char *name) {
    for (unsigned i = 0; (int)i < clang_Cursor_getNumArguments(function); i++)
        if (kli_equal(take_string(clang_getCursorSpelling(clang_Cursor_getArgument(function, i))),
                      name))
            return unused_name(function, FORMAT("%s_", name));
    return name;
}

static void read_arguments(const kernel *k, type_reader *reader, CXCursor function, signature *s) {
    size_t pack_length;
    size_t pack = pack_position(function, &pack_length);
    const node *names = as_list(node_get(k->entry, "arg_names"), "arg_names");
    if (node_get(k->entry, "arg_names") && names->values.count != pack_length)
        FATAL(names->at, "arg_names has %zu names, but the kernel's pack has %zu arguments",
              names->values.count, pack_length);
    for (unsigned i = 0; (int)i < clang_Cursor_getNumArguments(function); i++) {
        CXCursor argument = clang_Cursor_getArgument(function, i);
        size_t offset;
        const file *f = file_at(reader->parse, clang_getCursorLocation(argument), &offset);
        parameter p = {.name = take_string(clang_getCursorSpelling(argument)),
                       .type_name = spelling_of(clang_getCursorType(argument)),
                       .type = read_parameter_type(reader, clang_getCursorType(argument)),
                       .at = f ? place_in(f, offset) : k->at};
        if (i >= pack && i - pack < names->values.count) {
            p.at = names->values.items[i - pack]->at;
            p.name = scalar_text(names->values.items[i - pack], "a name");
            if (!kli_is_identifier(p.name))
                FATAL(p.at, "'%s' cannot be the name of an argument", p.name);
        } else if (!*p.name) {
            p.name = unused_name(function, FORMAT("arg%u", i));
        } else if (i >= pack && i - pack < pack_length) {
            p.name = unused_name(function, FORMAT("%s%zu", p.name, i - pack));
        }
        PUSH(s->parameters, p);
    }
}

static bool has_initializer(const declaration *d) {
    const token *t = d->item->file->tokens.items;
    size_t at = d->item->last;
    while (at > d->item->first && !token_is(&t[at], last_part(d->name)))
        at--;
    for (; at <= d->item->last; at++)
        if (t[at].depth == t[d->item->first].depth && kli_is_one_of(t[at].word->text, "= { , ;"))
            return token_is(&t[at], "=") || token_is(&t[at], "{");
    return false;
}

static symbol symbol_of(const probe *pr, type_reader *reader, const declaration *d) {
    symbol found = {.name = d->name,
                    .at = d->at,
                    .use = has_initializer(d) ? KL_SYMBOL_OPTIONAL : KL_SYMBOL_REQUIRED};
    found.element = element_of(read_type(reader, clang_getCursorType(d->cursor)), &found.count);
    if (!pr->code->kept_items[d->item->index] || !reach_marks(pr->code, last_part(d->name))) {
        found.use = KL_SYMBOL_UNUSED;
        found.count = 0;
    }
    return found;
}

static void read_listed_symbol(const probe *pr, type_reader *reader, const node *name,
                               signature *s) {
    kli_suggestion suggestion = {.word = scalar_text(name, "a symbol")};
    EACH (d, reader->parse->variables) {
        kli_suggest(&suggestion, d->name);
        if (!kli_equal(d->name, name->text))
            continue;
        if (is_const_type(clang_getCursorType(d->cursor)))
            FATAL(name->at, "'%s' is const, so the compiler may have used its value already",
                  d->name);
        symbol found = symbol_of(pr, reader, d);
        found.at = name->at;
        PUSH(s->symbols, found);
        return;
    }
    EACH (i, pr->code->o->items)
        if ((*i)->kind == ITEM_VARIABLE && ((*i)->says & (SAYS_CONSTANT | SAYS_DEVICE)))
            EACH (known, (*i)->names)
                if (!kli_equal((*known)->text, name->text))
                    kli_suggest(&suggestion, (*known)->text);
    FATAL(name->at, "there is no __constant__ or __device__ variable '%s'%s", name->text,
          kli_suggestion_text(&suggestion));
}

static void read_symbols(const probe *pr, type_reader *reader, signature *s) {
    const node *listed = as_list(node_get(pr->k->entry, "symbols"), "symbols");
    EACH (name, listed->values)
        read_listed_symbol(pr, reader, *name, s);
    if (node_get(pr->k->entry, "symbols"))
        return;
    const parse_error *error;
    bool trusts_rest = !has_error_in(reader->parse, pr->with_rest->kept_items, &error);
    EACH (d, reader->parse->variables) {
        if (!(d->says & SAYS_CONSTANT) || is_const_type(clang_getCursorType(d->cursor)))
            continue;
        symbol found = symbol_of(pr, reader, d);
        if (found.use != KL_SYMBOL_UNUSED || (trusts_rest && !found.element->refusal))
            PUSH(s->symbols, found);
    }
}

static const parse_error *error_in_question(const parse *p, size_t question) {
    EACH (error, p->errors)
        if (error->question == question)
            return error;
    return NULL;
}

/* Question 0 names the kernel, and the next ones the inputs' types. */
static void refuse_unanswered(const probe *pr, const parse *p, const kli_program *program,
                              const node *inputs) {
    const kernel *k = pr->k;
    refuse_unreliable_parse(p, pr->reach, program->text, k->name);
    for (size_t i = 0; i <= inputs->keys.count; i++) {
        const parse_error *error = error_in_question(p, i);
        if (!error &&
            !clang_Cursor_isNull(i ? p->answers[i]
                                   : referenced_below(p->answers[0], CXCursor_FunctionDecl)))
            continue;
        const char *cause = error ? error->message : "it is not understood";
        if (i)
            FATAL(inputs->values.items[i - 1]->at, "the type of input '%s': %s",
                  inputs->keys.items[i - 1]->text, cause);
        const node *given =
            node_get(k->entry, node_get(k->entry, "signature") ? "signature" : "template");
        FATAL(given ? given->at : k->at, "'%s' names no one kernel: %s", program->names.items[0],
              cause);
    }
}

static parse *read_one(const probe *pr, const kli_program *program, signature *s) {
    const kernel *k = pr->k;
    const node *inputs = as_map(node_get(k->entry, "inputs"), "inputs");
    parse_request request = request_for(k->unit, pr->with_rest, program->text, &k->code);
    request.architecture = (int)k->device.attributes[KLI_COMPUTE_CAPABILITY];
    PUSH(request.questions, FORMAT("auto @ = %s;", program->names.items[0]));
    EACH (type, inputs->values)
        PUSH(request.questions, FORMAT("using @ = %s;", scalar_text(*type, "an input's type")));
    for (int round = 1;; round++) {
        type_reader reader = {parse_source(&request), &request, request.questions.count, {0}};
        refuse_unanswered(pr, reader.parse, program, inputs);
        *s = (signature){0};
        for (size_t i = 0; i < inputs->keys.count; i++) {
            CXType type = clang_getTypedefDeclUnderlyingType(reader.parse->answers[i + 1]);
            parameter input = {inputs->keys.items[i]->text, spelling_of(type),
                               read_type(&reader, type), KL_ROLE_INPUT, inputs->keys.items[i]->at};
            PUSH(s->parameters, input);
        }
        read_arguments(k, &reader,
                       referenced_below(reader.parse->answers[0], CXCursor_FunctionDecl), s);
        read_symbols(pr, &reader, s);
        if (request.questions.count == reader.answered || round == MOST_ROUNDS)
            return reader.parse;
        parse_free(reader.parse);
    }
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

/* The part of the program that the signature can see, and the tunables in it. */
static const char *visible_text(const probe *pr, const kli_model *model, const kli_value *config,
                                uint64_t *tunables) {
    kli_text text = TEXT;
    kli_env env = {.config = config, .device = &pr->k->device, .problem = (int64_t[]){1, 1, 1}};
    for (size_t i = 0; i < model->macros.count + model->template_args.count; i++) {
        bool is_macro = i < model->macros.count;
        const char *name = is_macro ? model->macros.items[i].name
                                    : pr->k->template_names.items[i - model->macros.count];
        const kli_expr *value = is_macro ? model->macros.items[i].value
                                         : model->template_args.items[i - model->macros.count];
        if (!reach_marks(pr->reach, name))
            continue;
        if (tunables)
            *tunables |= value->tunables;
        if (kli_eval_code(value, &env, &text) != KL_OK)
            return NULL;
        kli_text_add(&text, "\n");
    }
    return string_of(&text);
}

static _Noreturn void refuse_change(place at, const char *what, const char *name,
                                    const char *cause) {
    FATAL(at,
          "%s '%s' changes with %s, and a launcher has one signature; make a kernel entry for each "
          "value",
          what, name, cause);
}

static void compare(signature *own, const signature *other, const kernel *k, const char *cause) {
    if (own->parameters.count != other->parameters.count ||
        own->symbols.count != other->symbols.count)
        refuse_change(k->at, "the signature of", k->name, cause);
    for (size_t i = 0; i < own->parameters.count; i++) {
        const parameter *p = &own->parameters.items[i];
        if (!kli_equal(type_fingerprint(p->type),
                       type_fingerprint(other->parameters.items[i].type)))
            refuse_change(p->at, "the type of", p->name, cause);
    }
    for (size_t i = 0; i < own->symbols.count; i++) {
        symbol *y = &own->symbols.items[i];
        if (y->use != KL_SYMBOL_UNUSED &&
            !kli_equal(type_fingerprint(y->element),
                       type_fingerprint(other->symbols.items[i].element)))
            refuse_change(y->at, "the type of", y->name, cause);
        y->count = y->count == other->symbols.items[i].count ? y->count : 0;
    }
}

static void try_other(const probe *pr, const kli_model *model, const kli_value *config,
                      const char *cause, table *tried) {
    const char *visible = visible_text(pr, model, config, NULL);
    if (!visible || table_get(tried, visible))
        return;
    *table_at(tried, visible, strlen(visible)) = tried;
    kli_program program = build_program(pr->k, model, config, NULL);
    signature other;
    parse_free(read_one(pr, &program, &other));
    compare(&pr->k->signature, &other, pr->k, cause);
}

/* Skips a configuration that a restriction on these tunables alone rules out. */
static void try_config(const probe *pr, const kli_value *config, uint64_t visible, table *tried) {
    const kli_model *model = &pr->model;
    EACH (restriction, model->restrictions) {
        bool holds;
        if ((*restriction)->reads == KLI_READS_CONFIG && !((*restriction)->tunables & ~visible) &&
            (kli_eval_condition(*restriction, &(kli_env){.config = config}, &holds) != KL_OK ||
             !holds))
            return;
    }
    kli_strings changes = {0};
    for (size_t t = 0; t < model->tunables.count; t++) {
        const kli_tunable *tunable = &model->tunables.items[t];
        kli_text value = TEXT;
        kli_value_print(config[t], &value);
        if (!kli_value_equal(config[t], tunable->values.items[tunable->default_index]))
            PUSH(changes, FORMAT("%s=%s", tunable->name, string_of(&value)));
    }
    try_other(pr, model, config, FORMAT("the tunable %s", joined(&changes, ", ")), tried);
}

/* Each value alone, and then every combination if there are few. libkl checks the sizes of the
 * rest. */
static void try_tunables(const probe *pr, uint64_t visible, table *tried) {
    const kli_model *model = &pr->model;
    kli_value config[KLI_MAX_TUNABLES];
    size_t combinations = 1;
    for (size_t t = 0; t < model->tunables.count; t++) {
        if (!(visible >> t & 1))
            continue;
        kli_config_default(model, config);
        combinations *=
            combinations <= MOST_COMBINATIONS ? model->tunables.items[t].values.count : 1;
        EACH (value, model->tunables.items[t].values) {
            config[t] = *value;
            try_config(pr, config, visible, tried);
        }
    }
    kli_config_default(model, config);
    for (size_t n = 0; combinations <= MOST_COMBINATIONS && n < combinations; n++) {
        for (size_t t = 0, rest = n; t < model->tunables.count; t++) {
            const kli_values *values = &model->tunables.items[t].values;
            if (visible >> t & 1) {
                config[t] = values->items[rest % values->count];
                rest /= values->count;
            }
        }
        try_config(pr, config, visible, tried);
    }
}

static void try_architectures(const probe *pr, const kli_program *program) {
    const kli_strings *all = &pr->k->unit->settings->architectures;
    for (size_t i = 1; i < all->count && reach_marks(pr->reach, "__CUDA_ARCH__"); i++) {
        kernel elsewhere = *pr->k;
        elsewhere.device = kli_nominal_device("", (int)strtol(all->items[i], NULL, 10));
        probe other = *pr;
        other.k = &elsewhere;
        signature found;
        parse_free(read_one(&other, program, &found));
        compare(&pr->k->signature, &found, pr->k, "__CUDA_ARCH__");
    }
}

static void warn_about_host_macros(const probe *pr, const parse *p) {
    EACH (f, pr->reach->o->files)
        EACH (d, (*f)->directives)
            EACH (t, (*d)->tokens)
                if (token_is(t, "__GNUC__") && pr->reach->seen_directives[(*d)->index] &&
                    !strstr(copy_of((*f)->source.text + (*d)->begin, (*d)->end - (*d)->begin),
                            "__CUDACC__") &&
                    ((*d)->begin == 0 || !is_skipped(p, *f, (*d)->begin - 1)))
                    report(place_in(*f, t->begin), "warning",
                           "nvcc defines __GNUC__ and NVRTC does not, so the types of '%s' may "
                           "differ from "
                           "nvcc's; test __CUDACC__ too",
                           pr->k->name);
}

parse *read_signature(kernel *k, const reach *code, const kli_strings *texts) {
    probe pr = {.k = k,
                .code = code,
                .reach = reach_signature(k, code, texts, false),
                .with_rest = reach_signature(k, code, texts, true)};
    stand_in unknown = {.kernel = k};
    kli_value config[KLI_MAX_TUNABLES];
    build_model(k, &unknown, &pr.model);
    kli_config_default(&pr.model, config);
    kli_program program = build_program(k, &pr.model, config, NULL);
    parse *p = read_one(&pr, &program, &k->signature);
    refuse_inexpressible(&k->signature);

    table tried = {0};
    uint64_t visible = 0;
    const char *text = visible_text(&pr, &pr.model, config, &visible);
    if (text)
        *table_at(&tried, text, strlen(text)) = &tried;
    try_tunables(&pr, visible, &tried);
    try_architectures(&pr, &program);
    warn_about_host_macros(&pr, p);
    if (unknown.was_used) {
        kli_model shifted;
        build_model(k, &(stand_in){.kernel = k, .shift = 1}, &shifted);
        try_other(&pr, &shifted, config, "a value that is baked in", &tried);
    }
    return p;
}
