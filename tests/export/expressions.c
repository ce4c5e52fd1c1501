/* The Python that kltune export writes for an expression has the value that libkl gives it. */
#include "exchange/python.h"
#include "klgen/devices.h"
#include "support.h"
#include "template.h"

const char program_name[] = "test";

TestSuite(python, .init = enter_scratch, .fini = leave_scratch);

#define ONE_OF(...)                                                                                \
    ((const char *[]){                                                                             \
        __VA_ARGS__}[random_below(sizeof(const char *[]){__VA_ARGS__} / sizeof(const char *))])

static const char *random_expression(int depth) {
    if (!depth || !random_below(8))
        return ONE_OF("a", "a", "b", "b", "flag", "ratio", "0", "1", "2", "-3", "7", "-8", "2.5",
                      "-0.5", "0.1f", "true", "false", "device.warp_size");
    const char *a = random_expression(depth - 1);
    const char *b = random_expression(depth - 1);
    switch (random_below(8)) {
    case 0:
        return FORMAT("%s(%s)", ONE_OF("-", "!", "~", "floor", "ceil", "round", "float"), a);
    case 1:
        return FORMAT("%s(%s, %s)", ONE_OF("min", "max", "div_ceil", "round_up"), a, b);
    case 2:
        return FORMAT(random_below(2) ? "(%s) ? (%s) : (%s)" : "select(%s, %s, %s)",
                      random_expression(depth / 2), a, b);
    case 3:
        return FORMAT("(%s) %s (%s)", a, ONE_OF("==", "!=", "<", "<=", ">", ">=", "&&", "||"), b);
    case 4:
        return FORMAT("(%s) %s (%s)", a, ONE_OF("<<", ">>", "&", "|", "^"), b);
    default:
        return FORMAT("(%s) %s (%s)", a, ONE_OF("+", "-", "*", "/", "/", "%", "%"), b);
    }
}

static const char checker[] = "def check(text, p, function, wanted):\n"
                              "    try:\n"
                              "        got = code_of(function(p))\n"
                              "    except (ArithmeticError, TypeError):\n"
                              "        got = None\n"
                              "    assert got == wanted, (text, p, got, wanted)\n"
                              "device = types.SimpleNamespace(warp_size=32)\n";

/* False for an overflow, which Python's integers do not have. */
static bool add_check(const char *text, kli_text *script) {
    kl_spec spec = {.size = sizeof spec,
                    .name = "k",
                    .sources = KL_LIST(kl_source, {"k.cu", ""}),
                    .tune = KL_LIST(kl_tunable, {.name = "a", .values = "-7, -4, -1, 0, 3, 8"},
                                    {.name = "b", .values = "-2, 1, 5"},
                                    {.name = "flag", .values = "true, false"},
                                    {.name = "ratio", .values = "-1.5, 0.25, 3.0"},
                                    {.name = "word", .values = "'x', 'y z'"}),
                    .defines = KL_LIST(kl_definition, {"VALUE", text})};
    kli_model model;
    OK(kli_model_build(&heap, &spec, &(kli_model_options){0}, &model));
    kli_value config[KLI_MAX_TUNABLES];
    kli_strings entries = {0};
    EACH (tunable, model.tunables) {
        kli_value value = tunable->values.items[random_below(tunable->values.count)];
        config[entries.count] = value;
        PUSH(entries, FORMAT("'%s': %s", tunable->name, python_value(value)));
    }
    kli_device device = typical_device("", 90);
    const kli_expr *expr = model.macros.items[0].value;
    kli_text code = TEXT;
    bool has_value =
        kli_eval_code(expr, &(kli_env){.config = config, .device = &device}, &code) == KL_OK;
    if (!has_value && strstr(kl_last_error(), "overflow"))
        return false;
    kli_text_format(script, "check(%s, {%s}, lambda p: %s, %s)\n", python_string(text),
                    joined(&entries, ", "), python_expression(&model, expr),
                    python_string(has_value ? string_of(&code) : NULL));
    return has_value;
}

Test(python, expressions_keep_their_values) {
    kli_text script = TEXT;
    kli_text_format(&script, "from __future__ import annotations\nimport math, struct, types\n%s%s",
                    fill_template("export.arithmetic.py", NULL), checker);
    size_t with_value = 0;
    for (int i = 0; i < 6000; i++) {
        const char *text = random_expression(1 + i % 4);
        with_value += add_check(i % 10 ? text : FORMAT("word + (%s)", text), &script);
    }
    cr_assert_gt(with_value, 3000);
    write_file("check.py", FORMAT("%sprint('all agree')\n", string_of(&script)));
    outcome ran = shell("python3 -W ignore check.py");
    CONTAINS(ran.output, "all agree");
}
