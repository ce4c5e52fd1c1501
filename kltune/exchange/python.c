#include "exchange/python.h"

#include <inttypes.h>
#include <math.h>

#include "json.h"

const char *python_string(const char *text) {
    if (!text)
        return "None";
    json_t *as_utf8 = json_string(text);
    const char *line_end = strchr(text, '\n');
    bool is_long = line_end && line_end[1];
    kli_text out = TEXT;
    kli_text_add(&out, is_long ? "\"\"\"\\\n" : "\"");
    for (const char *at = text; *at; at++) {
        unsigned char c = (unsigned char)*at;
        if (c == '\\' || (c == '"' && (!is_long || at[1] == '"' || !at[1])))
            kli_text_format(&out, "\\%c", c);
        else if (c == '\n')
            kli_text_add(&out, is_long ? "\n" : "\\n");
        else if (c < ' ' && c != '\t')
            kli_text_format(&out, "\\x%02x", c);
        else if (c > 127 && !as_utf8)
            kli_text_format(&out, "\\udc%02x", c); /* Python's surrogateescape */
        else
            kli_text_append(&out, at, 1);
    }
    kli_text_add(&out, is_long ? "\"\"\"" : "\"");
    json_decref(as_utf8);
    return string_of(&out);
}

const char *python_value(kli_value value) {
    if (value.kind == KLI_STRING)
        return python_string(value.string);
    if (value.kind == KLI_BOOL)
        return value.integer ? "True" : "False";
    if (value.kind == KLI_INT)
        return FORMAT("%" PRId64, value.integer);
    char number[KLI_NUMBER_SIZE];
    double real = kli_as_double(value);
    kli_print_real(number, real, false);
    const char *literal = isfinite(real) ? number : FORMAT("float(\"%s\")", number);
    return FORMAT(value.kind == KLI_FLOAT ? "Single(%s)" : "%s", literal);
}

/* Python's, from the loosest. */
typedef enum binding {
    CHOICE,
    OR,
    AND,
    NOT,
    COMPARISON,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    SHIFT,
    SUM,
    PRODUCT,
    PREFIX,
    ATOM
} binding;

/* The kinds of value that an expression may have. Where Python's operator differs from ours for
 * one of them, a function takes its place. */
enum {
    INT = 1 << KLI_INT,
    BOOL = 1 << KLI_BOOL,
    REAL = 1 << KLI_DOUBLE | 1 << KLI_FLOAT,
    STRING = 1 << KLI_STRING
};

typedef struct term {
    const char *text;
    binding binding;
    unsigned kinds;
} term;

static const char *bound(term t, binding least) {
    return t.binding < least ? FORMAT("(%s)", t.text) : t.text;
}

static term call(const char *function, term a, unsigned kinds) {
    return (term){FORMAT("%s(%s)", function, a.text), ATOM, kinds};
}

static term call_with(const char *function, term a, term b, unsigned kinds) {
    return (term){FORMAT("%s(%s, %s)", function, a.text, b.text), ATOM, kinds};
}

/* Python would chain comparisons. */
static term infix(term a, const char *symbol, term b, binding level, unsigned kinds) {
    return (term){
        FORMAT("%s %s %s", bound(a, level + (level == COMPARISON)), symbol, bound(b, level + 1)),
        level, kinds};
}

static term as_int(term a) {
    return a.kinds & BOOL ? (term){FORMAT("+%s", bound(a, ATOM)), PREFIX, a.kinds | INT} : a;
}

static term as_bool(term a) {
    return a.kinds == BOOL ? a : call("bool", a, BOOL);
}

static term unary(kli_op op, term a) {
    switch (op) {
    case KLI_OP_NEGATE:
        return (term){FORMAT("-%s", bound(a, ATOM)), PREFIX, INT | (a.kinds & REAL)};
    case KLI_OP_NOT:
        return (term){FORMAT("not %s", bound(a, PREFIX)), NOT, BOOL};
    case KLI_OP_COMPLEMENT:
        return (term){FORMAT("~%s", bound(as_int(a), PREFIX)), PREFIX, INT};
    case KLI_OP_FLOOR:
        return call("math.floor", a, INT);
    case KLI_OP_CEIL:
        return call("math.ceil", a, INT);
    case KLI_OP_ROUND:
        return call("nearest", a, INT);
    default:
        return call("float", a, REAL);
    }
}

static term binary(kli_op op, term a, term b) {
    const char *name = kli_operator_names[op];
    unsigned kinds = a.kinds | b.kinds;
    unsigned number = INT | (kinds & REAL);
    switch (op) {
    case KLI_OP_AND:
        return infix(as_bool(a), "and", as_bool(b), AND, BOOL);
    case KLI_OP_OR:
        return infix(as_bool(a), "or", as_bool(b), OR, BOOL);
    case KLI_OP_ADD:
        return kinds & STRING ? call_with("add", a, b, number | STRING)
                              : infix(a, name, b, SUM, number);
    case KLI_OP_SUBTRACT:
        return infix(a, name, b, SUM, number);
    case KLI_OP_MULTIPLY:
        return infix(a, name, b, PRODUCT, number);
    case KLI_OP_DIVIDE:
        return call_with("div", a, b, number);
    case KLI_OP_REMAINDER:
        return call_with("rem", a, b, number);
    case KLI_OP_MIN:
        return call_with(kinds == INT ? name : "least", a, b, number);
    case KLI_OP_MAX:
        return call_with(kinds == INT ? name : "most", a, b, number);
    case KLI_OP_DIV_CEIL:
    case KLI_OP_ROUND_UP:
        return call_with(name, a, b, number);
    case KLI_OP_SHIFT_LEFT:
    case KLI_OP_SHIFT_RIGHT:
        return infix(a, name, call("places", b, INT), SHIFT, INT);
    case KLI_OP_BIT_AND:
        return infix(as_int(a), name, b, BIT_AND, INT);
    case KLI_OP_BIT_OR:
        return infix(as_int(a), name, b, BIT_OR, INT);
    case KLI_OP_BIT_XOR:
        return infix(as_int(a), name, b, BIT_XOR, INT);
    default:
        return infix(a, name, b, COMPARISON, BOOL);
    }
}

static term leaf(const kli_model *model, const kli_expr *expr) {
    if (expr->op == KLI_OP_CONSTANT) {
        const char *text = python_value(expr->constant);
        return (term){text, *text == '-' ? PREFIX : ATOM, 1U << expr->constant.kind};
    }
    if (expr->op == KLI_OP_DEVICE)
        return (term){kli_device_names[expr->index][0], ATOM, INT};
    if (expr->op != KLI_OP_TUNABLE)
        return (term){
            FORMAT("%s[%zu]", expr->op == KLI_OP_BLOCK ? "block" : "PROBLEM_SIZE", expr->index),
            ATOM, INT};
    const kli_tunable *tunable = &model->tunables.items[expr->index];
    term t = {FORMAT("p[%s]", python_string(tunable->name)), ATOM, 0};
    EACH (value, tunable->values)
        t.kinds |= 1U << value->kind;
    return t;
}

static term translate(const kli_model *model, const kli_expr *expr) {
    if (!expr->operand_count)
        return leaf(model, expr);
    term a = translate(model, expr->operands[0]);
    if (expr->op == KLI_OP_SELECT) {
        term list = {a.text, CHOICE, 0};
        for (size_t i = 1; i < expr->operand_count; i++) {
            term choice = translate(model, expr->operands[i]);
            list.text = FORMAT("%s, lambda: %s", list.text, choice.text);
            list.kinds |= choice.kinds;
        }
        return call("select", list, list.kinds);
    }
    if (expr->operand_count == 1)
        return unary(expr->op, a);
    term b = translate(model, expr->operands[1]);
    if (expr->op != KLI_OP_IF)
        return binary(expr->op, a, b);
    term c = translate(model, expr->operands[2]);
    return (term){FORMAT("%s if %s else %s", bound(b, OR), bound(a, OR), c.text), CHOICE,
                  b.kinds | c.kinds};
}

const char *python_expression(const kli_model *model, const kli_expr *expr) {
    return translate(model, expr).text;
}
