#include "klgen/clang/instance.h"
#include "klgen/clang/kernels.h"
#include "klgen/clang/parse_errors.h"
#include "klgen/clang/symbols.h"

enum {
    MOST_ROUNDS = 8,
    MOST_OWN_PARSES = 8 /* past that, one whole parse for all is quicker */
};

/* The types of the parameters in the function's template, if it has one. */
static kli_strings patterns_of(CXCursor function) {
    cursors children = children_of(clang_getSpecializedCursorTemplate(function));
    kli_strings patterns = {0};
    EACH (child, children)
        if (child->kind == CXCursor_ParmDecl)
            PUSH(patterns, spelling_of(clang_getCursorType(*child)));
    return patterns;
}

static const char *unused_name(CXCursor function, const char *name) {
    for (unsigned i = 0; (int)i < clang_Cursor_getNumArguments(function); i++)
        if (kli_equal(take_string(clang_getCursorSpelling(clang_Cursor_getArgument(function, i))),
                      name))
            return unused_name(function, FORMAT("%s_", name));
    return name;
}

static void read_arguments(const kernel *k, type_reader *reader, CXCursor function, signature *s) {
    kli_strings patterns = patterns_of(function);
    size_t pack = SIZE_MAX;
    for (size_t i = 0; i < patterns.count; i++)
        pack = kli_ends_with(patterns.items[i], "...") ? i : pack;
    size_t pack_length =
        pack == SIZE_MAX ? 0 : (size_t)clang_Cursor_getNumArguments(function) + 1 - patterns.count;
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
                       .at = f ? place_in(f, offset) : k->at,
                       .pattern = i < pack && i < patterns.count ? patterns.items[i] : NULL};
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

/* Question 0 names the kernel, and the next ones the inputs' types. */
static void refuse_unanswered(const signature_query *query, const parse *p,
                              const kli_program *program, const node *inputs) {
    const kernel *k = query->k;
    refuse_unreliable_parse(p, query->reach, program->text, k->name);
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

static bool has_all_answers(const parse *p, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!is_answered(p, i))
            return false;
    return !clang_Cursor_isNull(referenced_below(p->answers[0], CXCursor_FunctionDecl));
}

parse_request instance_request(const kernel *k, const reach *r, const kli_program *program) {
    parse_request request = request_for(k->unit, r, program->text, &k->code);
    PUSH(request.questions, FORMAT("auto @ = %s;", program->names.items[0]));
    const node *inputs = as_map(node_get(k->entry, "inputs"), "inputs");
    EACH (type, inputs->values)
        PUSH(request.questions, FORMAT("using @ = %s;", scalar_text(*type, "an input's type")));
    return request;
}

static void read_answers(const signature_query *query, type_reader *reader, signature *s) {
    const node *inputs = as_map(node_get(query->k->entry, "inputs"), "inputs");
    *s = (signature){0};
    for (size_t i = 0; i < inputs->keys.count; i++) {
        CXType type = clang_getTypedefDeclUnderlyingType(reader->parse->answers[i + 1]);
        parameter input = {inputs->keys.items[i]->text, spelling_of(type), read_type(reader, type),
                           KL_ROLE_INPUT, .at = inputs->keys.items[i]->at};
        PUSH(s->parameters, input);
    }
    read_arguments(query->k, reader,
                   referenced_below(reader->parse->answers[0], CXCursor_FunctionDecl), s);
    read_symbols(query, reader, s);
}

/* NULL if the stand-ins do not suffice. */
static parse *read_in_view(const signature_query *query, const kli_program *program, view how,
                           signature *s) {
    const kernel *k = query->k;
    const node *inputs = as_map(node_get(k->entry, "inputs"), "inputs");
    parse_request request = instance_request(k, query->with_unused, program);
    request.view = how;
    if (query->architecture)
        request.architecture = query->architecture;
    parse_request used = request;
    used.reach = query->reach;
    for (int round = 1;; round++) {
        type_reader reader = {parse_source(&request), &request,
                              .answered = request.questions.count};
        bool is_usable =
            how == VIEW_WHOLE ||
            (has_all_answers(reader.parse, inputs->keys.count + 1) &&
             (k->compiler == WITH_NVRTC ? !has_error_in(reader.parse, used.reach->kept_items,
                                                        &(const parse_error *){NULL})
                                        : is_reliable(reader.parse, &used)));
        if (is_usable) {
            refuse_unanswered(query, reader.parse, program, inputs);
            read_answers(query, &reader, s);
        }
        if (reader.invalid && how == VIEW_WHOLE)
            FATAL(k->at, "libclang cannot lay out '%s', on which the signature of '%s' depends",
                  reader.invalid, k->name);
        if (is_usable && !reader.invalid &&
            (request.questions.count == reader.answered || round == MOST_ROUNDS))
            return reader.parse;
        parse_free(reader.parse);
        if (!is_usable || reader.invalid)
            return NULL;
    }
}

parse *read_instance(const signature_query *query, const kli_program *program, signature *s) {
    const kernel *k = query->k;
    bool is_one_of_many = k->is_optional && k->unit->kernels.count > MOST_OWN_PARSES;
    parse *p = is_one_of_many ? NULL : read_in_view(query, program, VIEW_SIGNATURES, s);
    return p ? p : read_in_view(query, program, VIEW_WHOLE, s);
}
