#include "klgen/resolve/numbers.h"

#include "klgen/clang/types.h"
#include "klgen/resolve/expressions.h"

/* In the order of C's conversions, from int on. */
typedef enum number_type {
    PLAIN_CHAR,
    INT8,
    UINT8,
    INT16,
    UINT16,
    INT,
    UNSIGNED,
    LONG,
    UNSIGNED_LONG,
    LONG_LONG,
    UNSIGNED_LONG_LONG,
    NO_INTEGER
} number_type;

static const ctype *scalar_at(const ctype *type, size_t bit) {
    while (type->kind == TYPE_ARRAY && type->target->size) {
        type = type->target;
        bit %= 8 * type->size;
    }
    EACH (field, type->fields)
        if (bit >= field->bit_offset &&
            bit < field->bit_offset +
                      (field->bit_width < 0 ? 8 * field->type->size : (size_t)field->bit_width))
            return scalar_at(field->type, bit - field->bit_offset);
    return type;
}

static number_type type_of_field(const kernel *k, kli_field field) {
    static const number_type by_size[] = {
        [KL_TYPE_BOOL] = INT,      [KL_TYPE_INT8] = INT8,       [KL_TYPE_INT16] = INT16,
        [KL_TYPE_INT32] = INT,     [KL_TYPE_INT64] = LONG,      [KL_TYPE_UINT8] = UINT8,
        [KL_TYPE_UINT16] = UINT16, [KL_TYPE_UINT32] = UNSIGNED, [KL_TYPE_UINT64] = UNSIGNED_LONG};
    if (field.is_array || field.type < KL_TYPE_BOOL || field.type > KL_TYPE_UINT64)
        return field.type == KL_TYPE_POINTER ? INT : NO_INTEGER;
    const ctype *type = scalar_at(k->signature.parameters.items[field.parameter].type,
                                  8 * (size_t)field.offset + field.first_bit);
    /* As C++ promotes them. */
    if ((type->kind == TYPE_ENUM && type->size <= sizeof(int)) ||
        (field.bit_count && field.bit_count < 32))
        return INT;
    if (type->kind != TYPE_SCALAR)
        return by_size[field.type];
    if (kli_equal(type->spelling, "char"))
        return PLAIN_CHAR;
    return by_size[field.type] + (strstr(type->spelling, "long long") ? LONG_LONG - LONG : 0);
}

static number_type type_of(const kernel *k, const kli_expr *expr) {
    if (expr->op == KLI_OP_FIELD)
        return type_of_field(k, expr->field);
    if (expr->op == KLI_OP_CONSTANT)
        return kli_is_integer(expr->constant) ? INT : NO_INTEGER;
    if (expr->op == KLI_OP_TUNABLE)
        EACH (value, k->model.tunables.items[expr->index].values)
            if (!kli_is_integer(*value))
                return NO_INTEGER;
    if (expr->op == KLI_OP_FLOAT)
        return NO_INTEGER;
    if (expr->op >= KLI_OP_EQUAL || expr->op == KLI_OP_NOT || expr->op == KLI_OP_AND ||
        expr->op == KLI_OP_OR || (expr->op >= KLI_OP_FLOOR && expr->op <= KLI_OP_ROUND))
        return INT;
    bool is_shift = expr->op == KLI_OP_SHIFT_LEFT || expr->op == KLI_OP_SHIFT_RIGHT;
    number_type widest = INT;
    for (size_t i = expr->op == KLI_OP_IF || expr->op == KLI_OP_SELECT;
         i < (is_shift ? 1 : expr->operand_count); i++) {
        number_type own = type_of(k, expr->operands[i]);
        widest = own > widest ? own : widest;
    }
    return widest;
}

/* Through what keeps a whole number whole. */
static bool is_whole_quotient(const kernel *k, const kli_expr *expr) {
    if (expr->op == KLI_OP_DIVIDE)
        return type_of(k, expr) != NO_INTEGER;
    bool keeps_whole = expr->op == KLI_OP_FLOAT || expr->op == KLI_OP_NEGATE ||
                       expr->op == KLI_OP_MIN || expr->op == KLI_OP_MAX ||
                       (expr->op >= KLI_OP_ADD && expr->op <= KLI_OP_MULTIPLY);
    bool has_quotient = false;
    for (size_t i = 0; keeps_whole && i < expr->operand_count; i++) {
        const kli_expr *operand = expr->operands[i];
        bool is_quotient = is_whole_quotient(k, operand);
        has_quotient |= is_quotient;
        keeps_whole =
            is_quotient || type_of(k, operand) != NO_INTEGER ||
            (operand->op == KLI_OP_CONSTANT && kli_as_integer(operand->constant, &(int64_t){0}));
    }
    return keeps_whole && has_quotient;
}

static void check_expression(const kernel *k, const kli_expr *expr) {
    for (size_t i = 0; expr && i < expr->operand_count; i++) {
        const kli_expr *operand = expr->operands[i];
        if (expr->op >= KLI_OP_FLOOR && expr->op <= KLI_OP_ROUND && is_whole_quotient(k, operand))
            FATAL(place_of((kli_blame){expr->source, 0}, k->at),
                  "in '%s', the division of integers rounds toward zero before %s sees it; write "
                  "div_ceil(a, b) to round up, or divide by float(b)",
                  expr->source,
                  expr->op == KLI_OP_CEIL    ? "ceil"
                  : expr->op == KLI_OP_FLOOR ? "floor"
                                             : "round");
        check_expression(k, operand);
    }
}

void check_rounding(const kernel *k) {
    check_each_expression(k, check_expression);
}

static bool is_truth(const kli_expr *expr) {
    return expr->op >= KLI_OP_EQUAL || expr->op == KLI_OP_NOT || expr->op == KLI_OP_AND ||
           expr->op == KLI_OP_OR || (expr->op == KLI_OP_FIELD && expr->field.type == KL_TYPE_BOOL);
}

/* Whether C would work it out in float: it reads a float argument, and no double. */
static bool is_single(const kernel *k, const kli_expr *expr) {
    bool has_float =
        expr->op == KLI_OP_FIELD && expr->field.type == KL_TYPE_FLOAT && !expr->field.is_array;
    for (size_t i = expr->op == KLI_OP_IF || expr->op == KLI_OP_SELECT; i < expr->operand_count;
         i++) {
        bool own = is_single(k, expr->operands[i]);
        if (!own && type_of(k, expr->operands[i]) == NO_INTEGER)
            return false;
        has_float |= own;
    }
    return has_float && type_of(k, expr) == NO_INTEGER;
}

/* An integer's form is a constant to the preprocessor too. */
static const char *with_type(const kernel *k, const kli_expr *expr, const char *text) {
    static const char *const casts[] = {"char", "int8", "uint8", "int16", "uint16"};
    static const char *const suffixes[] = {"", "U", "L", "UL", "LL", "ULL"};
    number_type type = expr->reads & KLI_READS_ARGS && !is_truth(expr) ? type_of(k, expr) : INT;
    place at = place_of((kli_blame){text, 0}, k->at);
    /* What is not finite has a spelling of its own. */
    if (expr->operand_count && is_single(k, expr))
        return located(FORMAT("(%s) > -1e300 && (%s) < 1e300 ? '((float)' + (%s) + ')' : (%s)",
                              text, text, text, text),
                       at, false);
    if (expr->op == KLI_OP_FIELD && expr->field.is_plain_int)
        return located(FORMAT("(%s) < -2147483647 ? '(-2147483647 - 1)' : (%s)", text, text), at,
                       false);
    if (type == INT || type == NO_INTEGER)
        return text;
    if (type < INT)
        return located(FORMAT("'((__kl_%s)+(' + (%s) + '))'", casts[type], text), at, false);
    const char *suffix = suffixes[type - INT];
    return located(FORMAT("(%s) < 0 ? '(' + ((%s) + 1) + '%s - 1)' : '' + (%s) + '%s'", text, text,
                          suffix, text, suffix),
                   at, false);
}

void keep_baked_types(kernel *k) {
    for (kl_definition *define = (kl_definition *)k->spec.defines; define->name; define++)
        EACH (macro, k->model.macros)
            if (macro->name == define->name)
                define->value = with_type(k, macro->value, define->value);
    for (size_t i = 0; i < k->model.template_args.count; i++)
        ((const char **)k->spec.template_args)[i] =
            with_type(k, k->model.template_args.items[i], k->spec.template_args[i]);
}
