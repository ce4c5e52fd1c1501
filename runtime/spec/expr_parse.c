#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "spec/expr.h"

typedef struct parser {
    kli_scope *scope;
    const char *text, *at;
    size_t nesting;
} parser;

enum {
    EQUALITY = 6,
    RELATION = 7
};

/* A symbol comes before those that are its prefix. */
static const struct binary_operator {
    const char *symbol;
    kli_op op;
    int precedence;
} binary_operators[] = {
    {"||", KLI_OP_OR, 1},
    {"or", KLI_OP_OR, 1},
    {"&&", KLI_OP_AND, 2},
    {"and", KLI_OP_AND, 2},
    {"|", KLI_OP_BIT_OR, 3},
    {"^", KLI_OP_BIT_XOR, 4},
    {"&", KLI_OP_BIT_AND, 5},
    {"==", KLI_OP_EQUAL, EQUALITY},
    {"!=", KLI_OP_NOT_EQUAL, EQUALITY},
    {"<<", KLI_OP_SHIFT_LEFT, 8},
    {">>", KLI_OP_SHIFT_RIGHT, 8},
    {"<=", KLI_OP_LESS_EQUAL, RELATION},
    {">=", KLI_OP_GREATER_EQUAL, RELATION},
    {"<", KLI_OP_LESS, RELATION},
    {">", KLI_OP_GREATER, RELATION},
    {"+", KLI_OP_ADD, 9},
    {"-", KLI_OP_SUBTRACT, 9},
    {"*", KLI_OP_MULTIPLY, 10},
    {"/", KLI_OP_DIVIDE, 10},
    {"%", KLI_OP_REMAINDER, 10},
};

static const struct function {
    const char *name;
    kli_op op;
    size_t operands;
    bool or_more;
} functions[] = {
    {"min", KLI_OP_MIN, 2, true},
    {"max", KLI_OP_MAX, 2, true},
    {"div_ceil", KLI_OP_DIV_CEIL, 2, false},
    {"round_up", KLI_OP_ROUND_UP, 2, false},
    {"floor", KLI_OP_FLOOR, 1, false},
    {"ceil", KLI_OP_CEIL, 1, false},
    {"round", KLI_OP_ROUND, 1, false},
    {"float", KLI_OP_FLOAT, 1, false},
    {"select", KLI_OP_SELECT, 2, true},
};

static kl_status blame(parser *p, const char *where, kl_status status) {
    if (status != KL_OK && !p->scope->blame.text)
        p->scope->blame = (kli_blame){p->text, (size_t)(where - p->text)};
    return status;
}

#define REFUSE(p, where, ...) (blame(p, where, KL_ERROR_SPEC), KLI_FAIL(KL_ERROR_SPEC, __VA_ARGS__))

static bool is_next(parser *p, const char *symbol) {
    if (*p->at <= ' ')
        p->at = kli_skip_space(p->at);
    return *p->at == *symbol && kli_starts_with(p->at, symbol) &&
           !(kli_is_name_start(*symbol) && kli_is_name_part(p->at[strlen(symbol)]));
}

static bool accept(parser *p, const char *symbol) {
    if (!is_next(p, symbol))
        return false;
    p->at += strlen(symbol);
    return true;
}

static kl_status expect(parser *p, const char *symbol) {
    return accept(p, symbol) ? KL_OK : REFUSE(p, p->at, "expected '%s'", symbol);
}

static kl_status too_deep(parser *p) {
    return REFUSE(p, p->at, "the expression is deeper than the limit of %d levels",
                  KLI_MAX_EXPR_DEPTH);
}

kl_status kli_expr_leaf(kli_arena *arena, kli_expr leaf, const kli_expr **expr) {
    kli_expr *node = KLI_NEW(arena, kli_expr, 1);
    KLI_NEED(node);
    *node = leaf;
    node->depth = node->nodes = 1;
    *expr = node;
    return KL_OK;
}

static kl_status constant(parser *p, kli_value value, const kli_expr **expr) {
    kli_expr leaf = {.op = KLI_OP_CONSTANT, .constant = value, .source = p->text};
    return kli_expr_leaf(p->scope->arena, leaf, expr);
}

static kl_status combine(parser *p, kli_op op, const kli_expr *const *operands, size_t count,
                         const kli_expr **expr) {
    kli_expr *node = KLI_NEW(p->scope->arena, kli_expr, 1);
    const kli_expr **copies = KLI_NEW(p->scope->arena, const kli_expr *, count);
    KLI_NEED(node && copies);
    *node = (kli_expr){
        .op = op, .operand_count = count, .operands = copies, .source = p->text, .nodes = 1};
    for (size_t i = 0; i < count; i++) {
        copies[i] = operands[i];
        node->reads |= operands[i]->reads;
        node->tunables |= operands[i]->tunables;
        node->nodes += operands[i]->nodes;
        if (node->depth <= operands[i]->depth)
            node->depth = operands[i]->depth + 1;
    }
    if (node->depth > KLI_MAX_EXPR_DEPTH)
        return too_deep(p);
    if (node->nodes > KLI_MAX_EXPR_NODES)
        return REFUSE(p, p->at, "the expression is larger than the limit of %d operations",
                      KLI_MAX_EXPR_NODES);
    *expr = node;
    return KL_OK;
}

static kl_status parse_conditional(parser *p, const kli_expr **expr);

static kl_status parse_list(parser *p, kli_exprs *list) {
    do {
        const kli_expr *item;
        KLI_TRY(parse_conditional(p, &item));
        KLI_NEED(KLI_PUSH(p->scope->arena, *list, item));
    } while (accept(p, ","));
    return KL_OK;
}

static kl_status parse_number(parser *p, const kli_expr **expr) {
    const char *start = p->at;
    bool hex = start[0] == '0' && (start[1] | 0x20) == 'x';
    char *end;
    errno = 0;
    kli_value value = kli_int(strtoll(start, &end, hex ? 16 : 10));
    if (*end == '.' || (*end | 0x20) == (hex ? 'p' : 'e')) {
        value = kli_double(kli_read_real(start, &end));
        if (!isfinite(value.real))
            return REFUSE(p, start, "the number does not fit in a double");
        if ((*end | 0x20) == 'f') {
            value = (kli_value){.kind = KLI_FLOAT, .single = (float)value.real};
            end++;
        }
    } else if (errno == ERANGE) {
        return REFUSE(p, start, "the number does not fit in 64 bits");
    } else if (!hex && start[0] == '0' && end - start > 1) {
        return REFUSE(p, start, "a leading zero means octal in C; write the number without it");
    }
    if (kli_is_name_part(*end) || *end == '.')
        return REFUSE(p, end, "unexpected '%c' in a number", *end);
    p->at = end;
    return constant(p, value, expr);
}

static kl_status parse_string(parser *p, const kli_expr **expr) {
    const char *start = p->at++;
    kli_text text = {.arena = p->scope->arena};
    for (; *p->at != *start; p->at++) {
        if (*p->at == '\\' && p->at[1] && strchr("\\'\"", p->at[1]))
            p->at++;
        if (!*p->at || *p->at == '\n')
            return REFUSE(p, start, "the string does not end on its line");
        kli_text_append(&text, p->at, 1);
    }
    p->at++;
    KLI_NEED(kli_text_string(&text));
    return constant(p, kli_string(kli_text_string(&text)), expr);
}

static kl_status parse_call(parser *p, const char *start, const char *name, const kli_expr **expr) {
    kli_suggestion suggestion = {.word = name};
    for (const struct function *f = functions; f < functions + KLI_COUNT(functions); f++) {
        kli_suggest(&suggestion, f->name);
        if (!kli_equal(f->name, name))
            continue;
        kli_exprs operands = {0};
        KLI_TRY(parse_list(p, &operands));
        KLI_TRY(expect(p, ")"));
        if (operands.count < f->operands || (operands.count > f->operands && !f->or_more))
            return REFUSE(p, start, "%s takes %zu%s argument%s, not %zu", name, f->operands,
                          f->or_more ? " or more" : "", f->operands > 1 ? "s" : "", operands.count);
        if (!f->or_more || f->op == KLI_OP_SELECT)
            return combine(p, f->op, operands.items, operands.count, expr);
        *expr = operands.items[0];
        for (size_t i = 1; i < operands.count; i++)
            KLI_TRY(combine(p, f->op, (const kli_expr *[]){*expr, operands.items[i]}, 2, expr));
        return KL_OK;
    }
    return REFUSE(p, start, "unknown function '%s'%s", name, kli_suggestion_text(&suggestion));
}

static kl_status read_name(parser *p, const char **name) {
    const char *start = p->at = kli_skip_space(p->at);
    for (;;) {
        size_t digits = *p->at == '[' ? strspn(p->at + 1, "0123456789") : 0;
        if (kli_is_name_part(*p->at) || (*p->at == '.' && kli_is_name_start(p->at[1])))
            p->at++;
        else if (digits && p->at[digits + 1] == ']')
            p->at += digits + 2;
        else if (*p->at == '[')
            return REFUSE(p, p->at,
                          "an index must be a plain number; select() takes an expression. A "
                          "buffer's contents cannot be read: pass the value under 'inputs'");
        else
            break;
    }
    KLI_NEED(*name = kli_strndup(p->scope->arena, start, (size_t)(p->at - start)));
    return KL_OK;
}

static kl_status parse_name(parser *p, const kli_expr **expr) {
    const char *start = p->at;
    const char *name;
    KLI_TRY(read_name(p, &name));
    if (accept(p, "(")) {
        const char *function = name;
        if (!kli_is_one_of(function, "alignment address"))
            return parse_call(p, start, name, expr);
        KLI_TRY(read_name(p, &name));
        KLI_TRY(expect(p, ")"));
        KLI_NEED(name = kli_format(p->scope->arena, "%s(%s)", function, name));
    }
    if (kli_is_one_of(name, "true false"))
        return constant(p, kli_bool(name[0] == 't'), expr);
    return blame(p, start, p->scope->resolve(p->scope, name, expr));
}

static const struct binary_operator *next_operator(parser *p) {
    p->at = kli_skip_space(p->at);
    for (size_t i = 0; i < KLI_COUNT(binary_operators); i++)
        if (*p->at == *binary_operators[i].symbol && is_next(p, binary_operators[i].symbol))
            return &binary_operators[i];
    return NULL;
}

static kl_status parse_unary(parser *p, const kli_expr **expr);

static kl_status parse_prefixed(parser *p, kli_op op, const kli_expr **expr) {
    KLI_TRY(parse_unary(p, expr));
    return combine(p, op, expr, 1, expr);
}

static kl_status parse_operand(parser *p, const kli_expr **expr) {
    const char *start = kli_skip_space(p->at);
    if (accept(p, "not")) {
        KLI_TRY(parse_prefixed(p, KLI_OP_NOT, expr));
        const struct binary_operator *next = next_operator(p);
        if (next && next->op != KLI_OP_AND && next->op != KLI_OP_OR)
            return REFUSE(p, start,
                          "'not a %s b' means different things in Python and C; write "
                          "'not (a %s b)' or '(not a) %s b'",
                          next->symbol, next->symbol, next->symbol);
        return KL_OK;
    }
    if (accept(p, "!"))
        return parse_prefixed(p, KLI_OP_NOT, expr);
    if (accept(p, "-"))
        return parse_prefixed(p, KLI_OP_NEGATE, expr);
    if (accept(p, "~"))
        return parse_prefixed(p, KLI_OP_COMPLEMENT, expr);
    if (accept(p, "+"))
        return parse_unary(p, expr);
    if (accept(p, "(")) {
        KLI_TRY(parse_conditional(p, expr));
        return expect(p, ")");
    }
    if (kli_is_digit(*start) || (*start == '.' && kli_is_digit(start[1])))
        return parse_number(p, expr);
    if (*start == '"' || *start == '\'')
        return parse_string(p, expr);
    if (kli_is_name_start(*start))
        return parse_name(p, expr);
    return *start ? REFUSE(p, start, "expected a value, found '%.12s'", start)
                  : REFUSE(p, start, "expected a value, found the end of the expression");
}

static kl_status parse_unary(parser *p, const kli_expr **expr) {
    if (++p->nesting > KLI_MAX_EXPR_DEPTH)
        return too_deep(p);
    KLI_TRY(parse_operand(p, expr));
    p->nesting--;
    return KL_OK;
}

/* `bare_comparison` says whether the result is a comparison outside any brackets. */
static kl_status parse_binary(parser *p, int least, const kli_expr **expr, bool *bare_comparison) {
    *bare_comparison = false;
    KLI_TRY(parse_unary(p, expr));
    for (const struct binary_operator *o; (o = next_operator(p)) && o->precedence >= least;) {
        const char *start = p->at;
        if (is_next(p, "//"))
            return REFUSE(p, start,
                          "there is no '//'; '/' on integers already drops the remainder");
        if (is_next(p, "**"))
            return REFUSE(p, start, "there is no '**'; multiply, or write 1 << n");
        p->at += strlen(o->symbol);
        const kli_expr *right;
        bool right_compares;
        KLI_TRY(parse_binary(p, o->precedence + 1, &right, &right_compares));
        bool compares = o->precedence == EQUALITY || o->precedence == RELATION;
        if (compares && (*bare_comparison || right_compares))
            return REFUSE(p, start,
                          "'a < b < c' means different things in Python and C; write "
                          "'a < b && b < c', or add brackets");
        if (o->op >= KLI_OP_BIT_AND && o->op <= KLI_OP_BIT_XOR &&
            (*bare_comparison || right_compares))
            return REFUSE(p, start,
                          "'a %s b == c' means different things in Python and C; write "
                          "'(a %s b) == c', or bracket the comparison",
                          o->symbol, o->symbol);
        KLI_TRY(combine(p, o->op, (const kli_expr *[]){*expr, right}, 2, expr));
        *bare_comparison = compares;
    }
    return KL_OK;
}

static kl_status parse_conditional(parser *p, const kli_expr **expr) {
    bool compares;
    KLI_TRY(parse_binary(p, 1, expr, &compares));
    if (!accept(p, "?"))
        return KL_OK;
    if (++p->nesting > KLI_MAX_EXPR_DEPTH)
        return too_deep(p);
    const kli_expr *operands[3] = {*expr};
    KLI_TRY(parse_conditional(p, &operands[1]));
    KLI_TRY(expect(p, ":"));
    KLI_TRY(parse_conditional(p, &operands[2]));
    p->nesting--;
    return combine(p, KLI_OP_IF, operands, 3, expr);
}

static kl_status expect_end(parser *p) {
    if (is_next(p, "="))
        return REFUSE(p, p->at, "unexpected '='; did you mean '=='?");
    if (is_next(p, "if"))
        return REFUSE(p, p->at, "there is no 'a if c else b'; write 'c ? a : b'");
    if (is_next(p, ","))
        return REFUSE(p, p->at, "unexpected ','; several expressions go in a list");
    return *p->at ? REFUSE(p, p->at, "expected an operator, found '%.12s'", p->at) : KL_OK;
}

kl_status kli_expr_parse(kli_scope *scope, const char *text, const kli_expr **expr) {
    parser p = {scope, text, text, 0};
    KLI_TRY(parse_conditional(&p, expr));
    return expect_end(&p);
}

static kl_status refuse_name(kli_scope *scope, const char *name, const kli_expr **expr) {
    (void)scope;
    (void)expr;
    return KLI_FAIL(KL_ERROR_SPEC, "expected a constant, found %s; a string needs quotes", name);
}

kl_status kli_parse_constants(kli_arena *arena, const char *text, kli_values *values,
                              kli_blame *blamed) {
    KLI_SCRATCH(trees);
    kli_scope scope = {&trees, refuse_name, {0}};
    parser p = {&scope, text, text, 0};
    kli_exprs list = {0};
    kl_status status = parse_list(&p, &list);
    status = status == KL_OK ? expect_end(&p) : status;
    *blamed = (kli_blame){text, scope.blame.offset};
    KLI_TRY(status);
    KLI_EACH (item, list) {
        kli_scratch scratch;
        kli_value value;
        KLI_TRY(kli_eval(*item, &(kli_env){0}, &scratch, &value));
        KLI_NEED(value.kind != KLI_STRING || (value.string = kli_strdup(arena, value.string)));
        KLI_NEED(KLI_PUSH(arena, *values, value));
    }
    *blamed = (kli_blame){0};
    return KL_OK;
}
