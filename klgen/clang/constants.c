#include "klgen/clang/constants.h"

#include "klgen/clang/cxx_names.h"
#include "klgen/clang/kernels.h"
#include "klgen/clang/parse_errors.h"
#include "klgen/clang/template_args.h"
#include "klgen/spec/build.h"
#include "klgen/spec/combinations.h"
#include "klgen/spec/constants.h"

enum {
    STRING_WORDS = 32, /* of eight characters */
    MANY_ASKERS = 64   /* whose small parses cost more than one of the whole source */
};

#define NO_VALUE "kl_varies(0)"

/* Two for each constant, and then two for each choice. */
static parse_request request_of(const kernel *k, const char *program, const kli_code *code) {
    kli_strings questions = {0};
    kli_strings texts = {0};
    EACH (c, k->constants) {
        kli_strings words = {0};
        for (int i = 0; i < STRING_WORDS; i++)
            PUSH(words, FORMAT("w%d = kl_word(%s, %d)", i, c->code, 8 * i));
        PUSH(questions, FORMAT("constexpr auto @ = %s;", c->code));
        PUSH(questions, FORMAT("enum class @ : unsigned long long {%s};", joined(&words, ", ")));
        PUSH(texts, c->code);
    }
    EACH (c, k->choices) {
        PUSH(questions, FORMAT("constexpr auto @ = %s;", c->is_pack ? "0" : c->text));
        PUSH(questions, FORMAT("using @ = %s;", c->is_pack ? "int" : c->text));
        PUSH(texts, c->text);
    }
    reach *r = reach_from(k->unit->outline, true, &texts);
    reach_close(r);
    parse_request request = request_for(k->unit, r, program, code);
    request.questions = questions;
    request.has_helpers = true;
    return request;
}

static const char *string_in(CXCursor answer) {
    cursors words = children_of(answer);
    kli_text text = TEXT;
    EACH (each, words)
        for (unsigned long long bits = clang_getEnumConstantDeclUnsignedValue(*each); bits;
             bits >>= 8)
            kli_text_format(&text, "%c", (int)(bits & 0xFF));
    return text.length < (size_t)8 * STRING_WORDS ? as_expression(string_of(&text)) : NULL;
}

/* As an expression; NULL if it has none. */
static const char *value_of(const parse *p, size_t index) {
    CXCursor answer = p->answers[2 * index];
    if (is_answered(p, 2 * index + 1) &&
        clang_getCanonicalType(clang_getCursorType(answer)).kind == CXType_Pointer)
        return string_in(p->answers[2 * index + 1]);
    CXEvalResult result = is_answered(p, 2 * index) ? clang_Cursor_Evaluate(answer) : NULL;
    if (!result)
        return NULL;
    long long integer = clang_EvalResult_getAsLongLong(result);
    kli_text text = TEXT;
    if (clang_EvalResult_getKind(result) == CXEval_Float)
        kli_value_print(kli_double(clang_EvalResult_getAsDouble(result)), &text);
    else if (clang_EvalResult_getKind(result) == CXEval_Int &&
             (integer >= 0 || !clang_EvalResult_isUnsignedInt(result)))
        kli_value_print(clang_getCanonicalType(clang_getCursorType(answer)).kind == CXType_Bool
                            ? kli_bool(integer)
                            : kli_int(integer),
                        &text);
    clang_EvalResult_dispose(result);
    return text.length ? string_of(&text) : NULL;
}

/* The same value as C++ text of its own type; NULL if the expression gives that already. */
static const char *literal_of(const parse *p, size_t index, const char *value) {
    enum CXTypeKind kind = clang_getCanonicalType(clang_getCursorType(p->answers[2 * index])).kind;
    const char *suffix = kind == CXType_Float       ? "f"
                         : kind == CXType_UInt      ? "U"
                         : kind == CXType_Long      ? "L"
                         : kind == CXType_ULong     ? "UL"
                         : kind == CXType_LongLong  ? "LL"
                         : kind == CXType_ULongLong ? "ULL"
                                                    : NULL;
    return suffix && kli_is_digit(value[*value == '-'])
               ? FORMAT(*value == '-' ? "'(%s%s)'" : "'%s%s'", value, suffix)
               : NULL;
}

static bool has_all_answers(const kernel *k, const parse *p) {
    for (size_t i = 0; i < k->constants.count + k->choices.count; i++)
        if (!is_answered(p, 2 * i) && !is_answered(p, 2 * i + 1))
            return false;
    return true;
}

/* A constant may be hidden from NVRTC, or need the real standard headers. */
static parse *ask(const kernel *k, parse_request request) {
    parse *p = parse_source(&request);
    if (request.view == VIEW_WHOLE || (has_all_answers(k, p) && is_reliable(p, &request)))
        return p;
    parse_free(p);
    request.view = VIEW_WHOLE;
    return parse_source(&request);
}

static parse_request first_request(const kernel *k) {
    kli_code code;
    const char *program = program_of(k->unit, without_constants(k), k->name, &code);
    return request_of(k, program, &code);
}

void expect_constants(kernel *k) {
    find_constants(k);
    if (!k->constants.count && !k->choices.count)
        return;
    parse_request request = first_request(k);
    expect_questions(&request);
}

static void read_choice(const kernel *k, const parse *p, size_t question, choice *c) {
    if (c->is_pack || spec_name_in(k->unit->outline, k->entry, c->text))
        return;
    if (is_answered(p, question + 1)) {
        c->kind = CHOOSES_TYPE;
        c->type = name_in_cxx(p, clang_getTypedefDeclUnderlyingType(p->answers[question + 1]));
    } else if (is_answered(p, question) && integer_of(p->answers[question], &c->number)) {
        CXCursor type = clang_getTypeDeclaration(
            clang_getCanonicalType(clang_getCursorType(p->answers[question])));
        c->kind = clang_EnumDecl_isScoped(type) ? CHOOSES_ENUMERATOR : CHOOSES_NUMBER;
        c->type = type.kind == CXCursor_EnumDecl ? name_in_cxx(p, clang_getCursorType(type)) : NULL;
    }
}

void read_constants(kernel *k) {
    if (!k->constants.count && !k->choices.count)
        return;
    parse_request request = first_request(k);
    request.view = askers_of(&request) >= MANY_ASKERS ? VIEW_WHOLE : request.view;
    parse *p = ask(k, request);
    size_t index = 0;
    EACH (c, k->constants) {
        const parse_error *error = error_in_question(p, 2 * index);
        if (!(c->value = value_of(p, index)))
            FATAL(c->at, "'%s' is no constant that an expression can read: %s%s", c->code,
                  error ? error->message : "it must be a number, or a string of under 256 bytes",
                  c->is_in_macro ? "; C++ text is written {text: ...}" : "");
        c->literal = literal_of(p, index++, c->value);
    }
    EACH (c, k->choices)
        read_choice(k, p, 2 * index++, c);
    parse_free(p);
    k->entry = with_constants(k);
}

void number_choices(kernel *k, const declaration *d) {
    template_parameters parameters = template_parameters_of(d);
    EACH (c, k->choices) {
        const char *key = "set";
        EACH (parameter, parameters) {
            if (!kli_equal(parameter->name, c->name))
                continue;
            /* A parameter such as `auto` takes its type from the value as it is written. */
            key = parameter->is_enum || parameter->is_integer ? "template" : NULL;
            c->kind = parameter->is_enum && c->type ? CHOOSES_ENUMERATOR : c->kind;
        }
        if (key && c->kind >= CHOOSES_NUMBER &&
            kli_parse_constants(&heap, c->text, &(kli_values){0}, &(kli_blame){0}) != KL_OK)
            k->entry =
                with_key(k->entry, key,
                         with_key(NULL, c->name, new_scalar(FORMAT("%lld", c->number), c->at)));
    }
}

/* A test in an #if of the code that the constants need. */
static bool has_broken_test(const parse *p, const reach *r) {
    EACH (error, p->errors)
        if (error->file)
            EACH (d, error->file->directives)
                if (r->deciding[(*d)->index] && (*d)->begin <= error->offset &&
                    error->offset <= (*d)->end)
                    return true;
    return false;
}

static _Noreturn void refuse_change(const source_constant *c, const char *macro) {
    FATAL(c->at,
          "'%s' may change with the macro '%s', and an expression reads only fixed constants; work "
          "the value out in the spec's 'set' instead",
          c->code, macro);
}

/* Returns whether a declaration beside the constants has read NO_VALUE. */
static bool check_against(const kernel *k, const char *macro, const char *program) {
    parse_request request = request_of(k, program, &k->code);
    parse *p = ask(k, request);
    for (size_t i = 0; i < k->constants.count; i++) {
        const source_constant *c = &k->constants.items[i];
        if (!value_of(p, i) || !kli_equal(value_of(p, i), c->value) ||
            has_broken_test(p, request.reach))
            refuse_change(c, macro);
    }
    bool was_read = false;
    EACH (error, p->errors)
        was_read |= strstr(error->message, "identifier 'kl_varies'") != NULL;
    parse_free(p);
    return was_read;
}

static const char *with_macro(const kernel *k, const char *macro, const char *value) {
    const char *start = FORMAT("#define %s ", macro);
    return replaced(k->default_program, start, FORMAT("%s%s //", start, value));
}

static void try_each_value(const kernel *k, const char *macro, const kli_expr *value) {
    if (value->reads != KLI_READS_CONFIG ||
        count_combinations(&k->model, value->tunables) > MOST_MACRO_VALUES)
        refuse_change(k->constants.items, macro);
    kli_strings texts = macro_values(k, value);
    EACH (text, texts)
        check_against(k, macro, with_macro(k, macro, *text));
}

/* With a macro that is neither a value nor a type, what depends on it has no value. But Clang makes
 * some up, as for an enumerator, so after any such error the real values must show it. */
void check_constants(const kernel *k) {
    if (!k->constants.count)
        return;
    const reach *seen = request_of(k, "", &k->code).reach;
    EACH (macro, k->model.macros)
        if (reach_marks(seen, macro->name) && macro->value->reads &&
            check_against(k, macro->name, with_macro(k, macro->name, NO_VALUE)))
            try_each_value(k, macro->name, macro->value);
    const char *arch = "__CUDA_ARCH__";
    if (reach_marks(seen, arch) && check_against(k, arch,
                                                 FORMAT("#undef %s\n#define %s " NO_VALUE "\n%s",
                                                        arch, arch, k->default_program)))
        refuse_change(k->constants.items, arch);
    if (reach_marks(seen, "__KLGEN_HOST__"))
        check_against(k, "__KLGEN_HOST__",
                      FORMAT("#define __KLGEN_HOST__ 1\n%s", k->default_program));
}
