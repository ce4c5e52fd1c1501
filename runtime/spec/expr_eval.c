#include <inttypes.h>
#include <math.h>

#include "spec/expr.h"
#include "spec/limits.h"

#define NO_VALUE(expr, cause) KLI_FAIL(KL_ERROR_SPEC, "%s in '%s'", cause, (expr)->source)

static const char overflow[] = "64-bit overflow";
static const char zero_divisor[] = "division by zero";
static const char fraction[] = "a bit operator is given a fraction";

static kl_status evaluate(const kli_expr *expr, const kli_env *env, kli_scratch *scratch,
                          kli_value *value);

static kl_status load_field(const kli_expr *expr, const kli_env *env, kli_value *value) {
    const kli_field *field = &expr->field;
    const unsigned char *bytes = (const unsigned char *)env->args[field->parameter] + field->offset;
    if (field->is_array)
        *value = (kli_value){.kind = KLI_ARRAY,
                             .element_type = field->type,
                             .count = field->size / (uint32_t)kli_type_size(field->type),
                             .elements = bytes};
    else if (!kli_value_load(field->type, bytes, field->first_bit, field->bit_count, value))
        return KLI_FAIL(KL_ERROR_SPEC, "%s is %" PRIu64 ", past the largest signed 64-bit integer",
                        expr->source, (uint64_t)value->integer);
    if (field->type == KL_TYPE_POINTER)
        value->integer = (int64_t)kli_alignment((uint64_t)value->integer);
    return KL_OK;
}

KLI_APART static kl_status truth_of(const kli_expr *expr, const kli_env *env, kli_scratch *scratch,
                                    bool *truth) {
    kli_value value;
    KLI_TRY(evaluate(expr, env, scratch, &value));
    if (!kli_is_number(value))
        return NO_VALUE(expr, "a string or array is used as a condition");
    *truth = kli_is_integer(value) ? value.integer != 0 : kli_as_double(value) != 0;
    return KL_OK;
}

static kl_status evaluate_lazy(const kli_expr *expr, const kli_env *env, kli_scratch *scratch,
                               kli_value *value) {
    if (expr->op == KLI_OP_SELECT) {
        int64_t index;
        KLI_TRY(evaluate(expr->operands[0], env, scratch, value));
        if (!kli_as_integer(*value, &index) || (uint64_t)index >= expr->operand_count - 1)
            return NO_VALUE(expr, "the index of select is out of range");
        return evaluate(expr->operands[index + 1], env, scratch, value);
    }
    bool truth;
    KLI_TRY(truth_of(expr->operands[0], env, scratch, &truth));
    if (expr->op == KLI_OP_IF)
        return evaluate(expr->operands[truth ? 1 : 2], env, scratch, value);
    if (truth == (expr->op == KLI_OP_AND))
        KLI_TRY(truth_of(expr->operands[1], env, scratch, &truth));
    *value = kli_bool(truth);
    return KL_OK;
}

static kl_status apply_unary(const kli_expr *expr, kli_value a, kli_value *value) {
    if (!kli_is_number(a))
        return NO_VALUE(expr, "a string or array is used as a number");
    double real = kli_as_double(a);
    switch (expr->op) {
    case KLI_OP_NOT:
        *value = kli_bool(real == 0);
        return KL_OK;
    case KLI_OP_FLOAT:
        *value = kli_double(real);
        return KL_OK;
    case KLI_OP_COMPLEMENT:
        *value = kli_int(~a.integer);
        return kli_is_integer(a) ? KL_OK : NO_VALUE(expr, fraction);
    case KLI_OP_NEGATE:
        if (kli_is_integer(a) && a.integer == INT64_MIN)
            return NO_VALUE(expr, overflow);
        if (a.kind == KLI_FLOAT)
            *value = (kli_value){.kind = KLI_FLOAT, .single = -a.single};
        else
            *value = kli_is_integer(a) ? kli_int(-a.integer) : kli_double(-real);
        return KL_OK;
    default:
        real = expr->op == KLI_OP_ROUND   ? round(real)
               : expr->op == KLI_OP_FLOOR ? floor(real)
                                          : ceil(real);
        *value = kli_int(0);
        return kli_as_integer(kli_is_integer(a) ? a : kli_double(real), &value->integer)
                   ? KL_OK
                   : NO_VALUE(expr, overflow);
    }
}

static bool compare(kli_op op, bool less, bool equal, bool greater) {
    const bool results[] = {equal, !equal, less, less || equal, greater, greater || equal};
    return results[op - KLI_OP_EQUAL];
}

/* These return why there is no result, or NULL. */

static const char *divide(kli_op op, int64_t a, int64_t b, int64_t *result) {
    if (b == 0)
        return zero_divisor;
    if (a == INT64_MIN && b == -1)
        return overflow;
    int64_t remainder = a % b;
    *result = op == KLI_OP_REMAINDER ? remainder : a / b;
    if (op == KLI_OP_DIV_CEIL || op == KLI_OP_ROUND_UP)
        *result += remainder != 0 && (remainder < 0) == (b < 0);
    return op == KLI_OP_ROUND_UP && __builtin_mul_overflow(*result, b, result) ? overflow : NULL;
}

static const char *divide_reals(kli_op op, double a, double b, double *result) {
    *result = op == KLI_OP_REMAINDER ? fmod(a, b) : op == KLI_OP_DIVIDE ? a / b : ceil(a / b);
    *result *= op == KLI_OP_ROUND_UP ? b : 1;
    return b == 0 ? zero_divisor : NULL;
}

static const char *bit_operation(kli_op op, int64_t a, int64_t b, int64_t *result) {
    if (op >= KLI_OP_BIT_AND) {
        *result = op == KLI_OP_BIT_AND ? a & b : op == KLI_OP_BIT_OR ? a | b : a ^ b;
        return NULL;
    }
    if (b < 0 || b > 63)
        return "a shift by less than 0 or more than 63";
    *result = a >> b;
    if (op == KLI_OP_SHIFT_LEFT && __builtin_mul_overflow(a, UINT64_C(1) << b, result))
        return overflow;
    return NULL;
}

/* Of two integers if `whole`, and else of two doubles. The result has their kind. */
static inline const char *arithmetic(kli_op op, bool whole, kli_value a, kli_value b,
                                     kli_value *result) {
    int64_t *integer = &result->integer;
    *result = a;
    switch (op) {
    case KLI_OP_ADD:
        result->real = whole ? 0 : a.real + b.real;
        return whole && __builtin_add_overflow(a.integer, b.integer, integer) ? overflow : NULL;
    case KLI_OP_SUBTRACT:
        result->real = whole ? 0 : a.real - b.real;
        return whole && __builtin_sub_overflow(a.integer, b.integer, integer) ? overflow : NULL;
    case KLI_OP_MULTIPLY:
        result->real = whole ? 0 : a.real * b.real;
        return whole && __builtin_mul_overflow(a.integer, b.integer, integer) ? overflow : NULL;
    case KLI_OP_MIN:
        *result = !whole ? kli_double(fmin(a.real, b.real)) : a.integer < b.integer ? a : b;
        return NULL;
    case KLI_OP_MAX:
        *result = !whole ? kli_double(fmax(a.real, b.real)) : a.integer > b.integer ? a : b;
        return NULL;
    default:
        if (op >= KLI_OP_SHIFT_LEFT)
            return whole ? bit_operation(op, a.integer, b.integer, integer) : fraction;
        return whole ? divide(op, a.integer, b.integer, integer)
                     : divide_reals(op, a.real, b.real, &result->real);
    }
}

static kl_status join(const kli_expr *expr, kli_value a, kli_value b, kli_scratch *scratch,
                      kli_value *value) {
    char numbers[2][KLI_NUMBER_SIZE];
    const char *left = kli_value_text(a, numbers[0]);
    const char *right = kli_value_text(b, numbers[1]);
    size_t left_length = strlen(left);
    size_t right_size = strlen(right) + 1;
    /* A chain of joins grows its one string in place. */
    bool is_last =
        scratch->used > left_length && left == scratch->bytes + (scratch->used - left_length - 1);
    size_t start = is_last ? scratch->used - left_length - 1 : scratch->used;
    if (start + left_length + right_size > sizeof scratch->bytes)
        return NO_VALUE(expr, "joined strings pass the limit of 2048 bytes");
    memmove(scratch->bytes + start, left, left_length);
    memmove(scratch->bytes + start + left_length, right, right_size);
    scratch->used = start + left_length + right_size;
    *value = kli_string(scratch->bytes + start);
    return KL_OK;
}

static kl_status apply_binary(const kli_expr *expr, kli_value a, kli_value b, kli_scratch *scratch,
                              kli_value *value) {
    kli_op op = expr->op;
    const char *failure = NULL;
    if (KLI_LIKELY(kli_is_integer(a) && kli_is_integer(b))) {
        int64_t x = a.integer;
        int64_t y = b.integer;
        if (op >= KLI_OP_EQUAL)
            *value = kli_bool(compare(op, x < y, x == y, x > y));
        else
            failure = arithmetic(op, true, kli_int(x), kli_int(y), value);
    } else if (kli_is_number(a) && kli_is_number(b)) {
        double x = kli_as_double(a);
        double y = kli_as_double(b);
        if (op >= KLI_OP_EQUAL)
            *value = kli_bool(compare(op, x < y, x == y, x > y));
        else
            failure = arithmetic(op, false, kli_double(x), kli_double(y), value);
    } else if (a.kind == KLI_ARRAY || b.kind == KLI_ARRAY) {
        failure = "an array is used as a number";
    } else if (op == KLI_OP_ADD) {
        return join(expr, a, b, scratch, value);
    } else if (a.kind == b.kind && (op == KLI_OP_EQUAL || op == KLI_OP_NOT_EQUAL)) {
        *value = kli_bool(kli_equal(a.string, b.string) == (op == KLI_OP_EQUAL));
    } else {
        failure = "a string is used as a number";
    }
    return failure ? NO_VALUE(expr, failure) : KL_OK;
}

KLI_APART static kl_status evaluate(const kli_expr *expr, const kli_env *env, kli_scratch *scratch,
                                    kli_value *value) {
    int64_t axes[3];
    switch (expr->op) {
    case KLI_OP_CONSTANT:
        *value = expr->constant;
        return KL_OK;
    case KLI_OP_TUNABLE:
        *value = env->config[expr->index];
        return KL_OK;
    case KLI_OP_FIELD:
        return load_field(expr, env, value);
    case KLI_OP_DIM3_AXIS:
        kli_dim3_read(*(const kl_dim3 *)env->args[expr->field.parameter], axes);
        *value = kli_int(axes[expr->index]);
        return KL_OK;
    case KLI_OP_PROBLEM:
        *value = kli_int(env->problem[expr->index]);
        return KL_OK;
    case KLI_OP_BLOCK:
        *value = kli_int(env->block[expr->index]);
        return KL_OK;
    case KLI_OP_DEVICE:
        *value = kli_int(env->device->attributes[expr->index]);
        return KL_OK;
    case KLI_OP_AND:
    case KLI_OP_OR:
    case KLI_OP_IF:
    case KLI_OP_SELECT:
        return evaluate_lazy(expr, env, scratch, value);
    default:
        break;
    }
    kli_value a = kli_int(0);
    kli_value b = kli_int(0);
    if (!kli_integer_leaf(expr->operands[0], env, &a.integer))
        KLI_TRY(evaluate(expr->operands[0], env, scratch, &a));
    if (expr->operand_count == 1)
        return apply_unary(expr, a, value);
    if (!kli_integer_leaf(expr->operands[1], env, &b.integer))
        KLI_TRY(evaluate(expr->operands[1], env, scratch, &b));
    return apply_binary(expr, a, b, scratch, value);
}

kl_status kli_eval(const kli_expr *expr, const kli_env *env, kli_scratch *scratch,
                   kli_value *value) {
    scratch->used = 0;
    return evaluate(expr, env, scratch, value);
}

KLI_APART kl_status kli_eval_whole_number(const kli_expr *expr, const kli_env *env,
                                          int64_t *integer) {
    kli_scratch scratch;
    kli_value value;
    KLI_TRY(kli_eval(expr, env, &scratch, &value));
    if (KLI_LIKELY(kli_is_integer(value)))
        *integer = value.integer;
    else if (!kli_as_integer(value, integer))
        return KLI_FAIL(KL_ERROR_SPEC, "'%s' is not a whole number", expr->source);
    return KL_OK;
}

kl_status kli_eval_condition(const kli_expr *expr, const kli_env *env, bool *holds) {
    int64_t a;
    int64_t b;
    if (expr->op >= KLI_OP_EQUAL && kli_integer_leaf(expr->operands[0], env, &a) &&
        kli_integer_leaf(expr->operands[1], env, &b)) {
        *holds = compare(expr->op, a < b, a == b, a > b);
        return KL_OK;
    }
    kli_scratch scratch;
    scratch.used = 0;
    return truth_of(expr, env, &scratch, holds);
}

kl_status kli_eval_code(const kli_expr *expr, const kli_env *env, kli_text *text) {
    kli_scratch scratch;
    kli_value value;
    KLI_TRY(kli_eval(expr, env, &scratch, &value));
    kli_value_print_code(value, text);
    return KL_OK;
}

KLI_APART kl_status kli_eval_hash(const kli_expr *expr, const kli_env *env, kli_hash *hash) {
    kli_scratch scratch;
    kli_value value;
    KLI_TRY(kli_eval(expr, env, &scratch, &value));
    kli_value_hash(value, hash);
    return KL_OK;
}

kl_status kli_hash_values(const kli_exprs *list, const kli_env *env, kli_hash *hash) {
    KLI_EACH (expr, *list)
        KLI_TRY(kli_eval_hash(*expr, env, hash));
    return KL_OK;
}
