#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "spec/expr.h"
#include "support.h"

static kli_arena arena;

static kl_status evaluate(const char *text, kli_value *value) {
    kli_values values = {0};
    kli_blame blame;
    KLI_TRY(kli_parse_constants(&arena, text, &values, &blame));
    *value = values.items[0];
    return KL_OK;
}

static const char *code_of(kli_value value) {
    kli_text text = {.arena = &arena};
    kli_value_print_code(value, &text);
    return kli_text_string(&text);
}

Test(expressions, have_cs_meaning) {
    static const char *const cases[][2] = {
        {"1 + 2 * 3", "7"},
        {"-7 / 2", "(-3)"},
        {"-7 % 2", "(-1)"},
        {"7 / 2.0", "3.5"},
        {"1 << 4 | 3 & 1 ^ 8", "25"},
        {"0x10 >> 2", "4"},
        {"~0", "(-1)"},
        {"true + true", "2"},
        {"1 < 2 and not false", "true"},
        {"false && 1 / 0", "false"},
        {"1 ? 2 : 1 / 0", "2"},
        {"0 ? 1 : 0 ? 2 : 3", "3"},
        {"!1 == 0", "true"},
        {"min(3, 1, 2)", "1"},
        {"max(1, 2.5)", "2.5"},
        {"div_ceil(7, 2)", "4"},
        {"div_ceil(-7, 2)", "(-3)"},
        {"round_up(33, 32)", "64"},
        {"floor(-1.5)", "(-2)"},
        {"ceil(1.2)", "2"},
        {"round(2.5)", "3"},
        {"float(4)", "4.0"},
        {"select(1, 'a', 'b')", "b"},
        {"'v' + 4 + \"_\" + true", "v4_true"},
        {"'a' == \"a\"", "true"},
        {"(1 < 2) < 3", "true"},
        {"1.5f", "1.5f"},
        {"1e3", "1000.0"},
    };
    for (size_t i = 0; i < KLI_COUNT(cases); i++) {
        kli_value value;
        OK(evaluate(cases[i][0], &value));
        cr_assert_str_eq(code_of(value), cases[i][1], "%s is %s", cases[i][0], code_of(value));
    }
}

Test(expressions, errors_name_the_cause) {
    static const char *const cases[][2] = {
        {"1 / 0", "division by zero in '1 / 0'"},
        {"1.0 % 0", "division by zero"},
        {"9223372036854775807 + 1", "overflow"},
        {"1 << 63", "overflow"},
        {"1 << 64", "shift"},
        {"(-9223372036854775807 - 1) / -1", "overflow"},
        {"floor(1e19)", "overflow"},
        {"9223372036854775808", "64 bits"},
        {"1 < 2 < 3", "a < b && b < c"},
        {"1 == 2 < 3", "Python"},
        {"not 1 == 2", "not (a == b)"},
        {"3 & 1 == 1", "(a & b) == c"},
        {"010", "octal"},
        {"1.5 & 1", "fraction"},
        {"'a' * 2", "string"},
        {"select(2, 0, 1)", "out of range"},
        {"mni(1, 2)", "did you mean 'min'"},
        {"floor(1, 2)", "takes 1 argument"},
        {"(1", "expected ')'"},
        {"1 +", "end of the expression"},
        {"1 = 1", "'=='"},
        {"4 // 2", "no '//'"},
        {"2 ** 3", "no '**'"},
        {"'a", "does not end"},
    };
    for (size_t i = 0; i < KLI_COUNT(cases); i++) {
        kli_value value;
        FAILS(evaluate(cases[i][0], &value), KL_ERROR_SPEC, cases[i][1]);
    }
}

Test(expressions, depth_is_limited) {
    static const char *const pieces[] = {"(", "-", "1+", "1?1:", "min(1,"};
    for (size_t i = 0; i < KLI_COUNT(pieces); i++) {
        kli_text text = {.arena = &arena};
        for (int n = 0; n < 100000; n++)
            kli_text_add(&text, pieces[i]);
        kli_value value;
        FAILS(evaluate(text.bytes, &value), KL_ERROR_SPEC, "limit of 100");
    }
}

__extension__ typedef __int128 wide;

/* Builds a random expression with as few brackets as C needs; `valid` ends at an overflow. */
static const char *random_sum(int depth, wide *value, bool *valid);

static const char *random_factor(int depth, wide *value, bool *valid) {
    if (depth > 0 && random_below(3) == 0)
        return text_of("(%s)", random_sum(depth - 1, value, valid));
    *value = (wide)random_below(random_below(8) ? 10 : UINT64_C(1) << 62);
    return text_of("%" PRId64, (int64_t)*value);
}

static const char *random_chain(int depth, const char *symbols, wide *value, bool *valid) {
    bool is_sum = symbols[0] == '+';
    const char *text =
        is_sum ? random_chain(depth, "*/%", value, valid) : random_factor(depth, value, valid);
    for (uint64_t more = random_below(3); more > 0; more--) {
        wide right;
        char symbol = symbols[random_below(strlen(symbols))];
        text = text_of("%s %c %s", text, symbol,
                       is_sum ? random_chain(depth, "*/%", &right, valid)
                              : random_factor(depth, &right, valid));
        if (symbol == '/' || symbol == '%') {
            *valid = *valid && right != 0;
            if (right != 0)
                *value = symbol == '/' ? *value / right : *value % right;
        } else if (*valid) {
            *value = symbol == '+'   ? *value + right
                     : symbol == '-' ? *value - right
                                     : *value * right;
        }
        *valid = *valid && *value >= INT64_MIN && *value <= INT64_MAX;
    }
    return text;
}

static const char *random_sum(int depth, wide *value, bool *valid) {
    return random_chain(depth, "+-", value, valid);
}

Test(expressions, agree_with_wider_arithmetic) {
    int valid_count = 0;
    for (int round = 0; round < 2000; round++) {
        wide expected;
        bool valid = true;
        const char *text = random_sum(2, &expected, &valid);
        kli_value value;
        kl_status status = evaluate(text, &value);
        cr_assert(valid ? status == KL_OK && value.integer == expected : status == KL_ERROR_SPEC,
                  "%s", text);
        valid_count += valid;
    }
    cr_assert(valid_count > 500 && valid_count < 1900);
}

Test(expressions, baked_floats_keep_every_bit) {
    for (int round = 0; round < 20000; round++) {
        uint64_t bits = random_below(UINT64_MAX);
        kli_value single;
        kli_value real;
        cr_assert(kli_value_load(KL_TYPE_FLOAT, &bits, 0, 0, &single) &&
                  kli_value_load(KL_TYPE_DOUBLE, &bits, 0, 0, &real));
        const char *text = code_of(single);
        if (isfinite(single.single))
            cr_assert(strtof(text + (*text == '('), NULL) == single.single, "%s", text);
        else
            CONTAINS(text, text_of("0x%" PRIx32, (uint32_t)bits));
        text = code_of(real);
        cr_assert(!isfinite(real.real) || strtod(text + (*text == '('), NULL) == real.real, "%s",
                  text);
    }
    cr_assert_str_eq(code_of(kli_double(-0.0)), "(-0.0)");
}

Test(expressions, ignore_a_comma_decimal_locale, .init = enter_scratch, .fini = leave_scratch) {
    outcome made = shell("localedef -i de_DE -f UTF-8 ./comma");
    setenv("LOCPATH", ".", 1);
    cr_assert(setlocale(LC_NUMERIC, "comma"), "%s", made.output);
    cr_assert_str_eq(text_of("%.1f", 0.5), "0,5");
    kli_value value;
    OK(evaluate("0.5 + 1.25", &value));
    cr_assert_str_eq(code_of(value), "1.75");
}
