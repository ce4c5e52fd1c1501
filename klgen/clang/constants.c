#include "klgen/clang/constants.h"

#include "klgen/clang/cxx_names.h"
#include "klgen/clang/kernels.h"
#include "klgen/clang/parse_errors.h"
#include "klgen/spec/build.h"
#include "klgen/spec/combinations.h"
#include "klgen/spec/constants.h"
#include "spec/config.h"

enum {
    STRING_WORDS = 32 /* of eight characters */
};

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

static bool has_all_answers(const kernel *k, const parse *p) {
    for (size_t i = 0; i < k->constants.count + k->choices.count; i++)
        if (!is_answered(p, 2 * i) && !is_answered(p, 2 * i + 1))
            return false;
    return true;
}

/* A constant may be hidden from NVRTC, or need the real standard headers. */
static parse *ask(const kernel *k, parse_request request) {
    parse *p = parse_source(&request);
    if (has_all_answers(k, p) && is_reliable(p, &request))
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
        c->type = name_in_cxx(clang_getTypedefDeclUnderlyingType(p->answers[question + 1]));
    } else if (is_answered(p, question) && integer_of(p->answers[question], &c->number)) {
        CXCursor type = clang_getTypeDeclaration(
            clang_getCanonicalType(clang_getCursorType(p->answers[question])));
        c->kind = clang_EnumDecl_isScoped(type) ? CHOOSES_ENUMERATOR : CHOOSES_NUMBER;
        c->type = c->kind == CHOOSES_ENUMERATOR ? name_in_cxx(clang_getCursorType(type)) : NULL;
    }
}

void read_constants(kernel *k) {
    if (!k->constants.count && !k->choices.count)
        return;
    parse *p = ask(k, first_request(k));
    size_t index = 0;
    EACH (c, k->constants) {
        const parse_error *error = error_in_question(p, 2 * index);
        if (!(c->value = value_of(p, index++)))
            FATAL(c->at, "'%s' is no constant that an expression can read: %s%s", c->code,
                  error ? error->message : "it must be a number, or a string of under 256 bytes",
                  c->is_in_macro ? "; C++ text is written {text: ...}" : "");
    }
    EACH (c, k->choices)
        read_choice(k, p, 2 * index++, c);
    parse_free(p);
    k->entry = with_constants(k);
}

static void compare_under(const kernel *k, const kli_model *model, const kli_value *config,
                          const char *macro) {
    parse *p = ask(k, request_of(k, build_program(k, model, config, NULL).text, &k->code));
    for (size_t i = 0; i < k->constants.count; i++) {
        const source_constant *c = &k->constants.items[i];
        if (!value_of(p, i) || !kli_equal(value_of(p, i), c->value))
            FATAL(c->at,
                  "'%s' changes with the macro '%s', and an expression reads only fixed constants; "
                  "compute it in 'set'",
                  c->code, macro);
    }
    parse_free(p);
}

void check_constants(const kernel *k, const kli_model *model) {
    const reach *seen = k->constants.count ? request_of(k, "", &k->code).reach : NULL;
    kli_value config[KLI_MAX_TUNABLES];
    EACH (macro, model->macros) {
        if (!seen || !reach_marks(seen, macro->name))
            continue;
        kli_model shifted;
        build_model(k, &(stand_in){.kernel = k, .shift = 1}, &shifted);
        kli_config_default(model, config);
        compare_under(k, &shifted, config, macro->name);
        for (size_t t = 0; t < model->tunables.count; t++) {
            EACH (value, model->tunables.items[t].values) {
                config[t] = *value;
                if (macro->value->tunables >> t & 1)
                    compare_under(k, model, config, macro->name);
            }
            kli_config_default(model, config);
        }
    }
}
