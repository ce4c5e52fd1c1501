/* The expression language: one parser (expr_parse.c) and one evaluator (expr_eval.c). */
#ifndef KLI_EXPR_H
#define KLI_EXPR_H

#include "spec/device.h"
#include "spec/value.h"

enum {
    KLI_MAX_EXPR_DEPTH = 100,
    KLI_MAX_EXPR_NODES = 10000, /* with every `set` name written out */
    KLI_MAX_JOINED_TEXT = 2048  /* all the strings that one expression joins */
};

/* Stored fingerprints hold these numbers. */
typedef enum kli_op {
    /* Leaves */
    KLI_OP_CONSTANT,
    KLI_OP_TUNABLE,
    KLI_OP_FIELD,
    KLI_OP_DIM3_AXIS,
    KLI_OP_PROBLEM,
    KLI_OP_BLOCK,
    KLI_OP_DEVICE,
    /* These evaluate only the operands that they need */
    KLI_OP_AND,
    KLI_OP_OR,
    KLI_OP_IF,
    KLI_OP_SELECT,
    /* One operand */
    KLI_OP_NEGATE,
    KLI_OP_NOT,
    KLI_OP_COMPLEMENT,
    KLI_OP_FLOOR,
    KLI_OP_CEIL,
    KLI_OP_ROUND,
    KLI_OP_FLOAT,
    /* Two operands */
    KLI_OP_ADD,
    KLI_OP_SUBTRACT,
    KLI_OP_MULTIPLY,
    KLI_OP_DIVIDE,
    KLI_OP_REMAINDER,
    KLI_OP_MIN,
    KLI_OP_MAX,
    KLI_OP_DIV_CEIL,
    KLI_OP_ROUND_UP,
    KLI_OP_SHIFT_LEFT,
    KLI_OP_SHIFT_RIGHT,
    KLI_OP_BIT_AND,
    KLI_OP_BIT_OR,
    KLI_OP_BIT_XOR,
    /* Comparisons */
    KLI_OP_EQUAL,
    KLI_OP_NOT_EQUAL,
    KLI_OP_LESS,
    KLI_OP_LESS_EQUAL,
    KLI_OP_GREATER,
    KLI_OP_GREATER_EQUAL
} kli_op;

/* What an expression reads. */
enum {
    KLI_READS_CONFIG = 1,
    KLI_READS_DEVICE = 2,
    KLI_READS_ARGS = 4,
    KLI_READS_PROBLEM = 8,
    KLI_READS_BLOCK = 16,
    KLI_READS_LAUNCH = KLI_READS_ARGS | KLI_READS_PROBLEM,
    KLI_READS_ANYTHING = 31,
    KLI_BEFORE_BLOCK = KLI_READS_ANYTHING & ~KLI_READS_BLOCK
};

/* Some bytes of one parameter. */
typedef struct kli_field {
    uint32_t parameter, offset, size;
    uint8_t type; /* a kl_type */
    uint8_t first_bit, bit_count;
    bool is_array, is_plain_int;
} kli_field;

typedef KLI_LIST(kli_field) kli_fields;

/* The largest power of two up to 256 that divides it, or 0 for NULL. */
static inline uint64_t kli_alignment(uint64_t address) {
    return address ? (address | 256) & -(address | 256) : 0;
}

typedef struct kli_expr {
    kli_op op;
    unsigned reads;
    uint64_t tunables; /* a bit for each that it reads */
    size_t operand_count;
    const struct kli_expr **operands;
    size_t index; /* of a tunable, an axis or a device attribute */
    kli_value constant;
    kli_field field;
    const char *source; /* the text that this node is a part of, for messages */
    size_t depth, nodes;
} kli_expr;

/* Where in which text an error lies. klgen maps the pointer back to a file and line. */
typedef struct kli_blame {
    const char *text;
    size_t offset;
} kli_blame;

typedef struct kli_scope {
    kli_arena *arena;
    /* `name` is whole, as in "grid.size[2]" and "alignment(x)". */
    kl_status (*resolve)(struct kli_scope *scope, const char *name, const kli_expr **expr);
    kli_blame blame; /* set on failure, unless `resolve` already has */
} kli_scope;

typedef KLI_LIST(const kli_expr *) kli_exprs;

/* The tree points into `text`, which must outlive it. */
kl_status kli_expr_parse(kli_scope *scope, const char *text, const kli_expr **expr);

/* Parses and evaluates comma-separated constants. */
typedef KLI_LIST(kli_value) kli_values;
kl_status kli_parse_constants(kli_arena *arena, const char *text, kli_values *values,
                              kli_blame *blame);

kl_status kli_expr_leaf(kli_arena *arena, kli_expr leaf, const kli_expr **expr);

/* Only what the expression reads needs to be set. */
typedef struct kli_env {
    const kli_value *config;
    const kli_device *device;
    const void *const *args;
    const int64_t *problem, *block;
} kli_env;

/* Holds the strings that an evaluation joins, so that evaluating never allocates. */
typedef struct kli_scratch {
    size_t used;
    char bytes[KLI_MAX_JOINED_TEXT];
} kli_scratch;

/* A string result lives as long as the tree, the configuration and `scratch`. */
kl_status kli_eval(const kli_expr *expr, const kli_env *env, kli_scratch *scratch,
                   kli_value *value);
kl_status kli_eval_whole_number(const kli_expr *expr, const kli_env *env, int64_t *integer);
kl_status kli_eval_condition(const kli_expr *expr, const kli_env *env, bool *holds);

/* Reads the commonest leaves in place; false for any other expression. */
static inline bool kli_integer_leaf(const kli_expr *expr, const kli_env *env, int64_t *integer) {
    if (expr->op == KLI_OP_FIELD && expr->field.is_plain_int) {
        int32_t value;
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): `env` has what `expr` reads */
        memcpy(&value, (const char *)env->args[expr->field.parameter] + expr->field.offset,
               sizeof value);
        *integer = value;
        return true;
    }
    if (expr->op > KLI_OP_TUNABLE)
        return false;
    const kli_value *value =
        expr->op == KLI_OP_CONSTANT ? &expr->constant : &env->config[expr->index];
    *integer = value->integer; /* NOLINT(clang-analyzer-core.NullDereference): as above */
    return value->kind == KLI_INT;
}

static inline kl_status kli_eval_integer(const kli_expr *expr, const kli_env *env,
                                         int64_t *integer) {
    return kli_integer_leaf(expr, env, integer) ? KL_OK : kli_eval_whole_number(expr, env, integer);
}

/* Adds the value, or that of each, to a hash. */
kl_status kli_eval_hash(const kli_expr *expr, const kli_env *env, kli_hash *hash);
kl_status kli_hash_values(const kli_exprs *list, const kli_env *env, kli_hash *hash);

/* Appends the value as the kernel sees it. */
kl_status kli_eval_code(const kli_expr *expr, const kli_env *env, kli_text *text);

#endif
