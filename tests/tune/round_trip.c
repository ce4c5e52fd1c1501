/* What libkl writes into a capture must mean the same when kltune reads it. */
#include "addons/common/tuning_keys.h"
#include "addons/record/describe.h"
#include "capture/capture.h"
#include "klgen/devices.h"
#include "spec/config.h"
#include "support.h"

const char program_name[] = "test";

TestSuite(round_trip, .init = enter_scratch, .fini = leave_scratch);

static const char *random_expression(int depth) {
    static const char *const leaves[] = {"a",
                                         "b",
                                         "n",
                                         "x",
                                         "-3",
                                         "2",
                                         "0",
                                         "1.5",
                                         "0.1f",
                                         "true",
                                         "problem_size.y",
                                         "device.warp_size",
                                         "'it\\'s'"};
    static const char *const forms[] = {"(%s + %s)",
                                        "(%s - %s)",
                                        "(%s * %s)",
                                        "(%s / %s)",
                                        "(%s %% %s)",
                                        "(%s << %s)",
                                        "(%s >> %s)",
                                        "(%s & %s)",
                                        "(%s | %s)",
                                        "(%s ^ %s)",
                                        "(%s < %s)",
                                        "(%s <= %s)",
                                        "(%s > %s)",
                                        "(%s >= %s)",
                                        "(%s == %s)",
                                        "(%s != %s)",
                                        "(%s && %s)",
                                        "(%s || %s)",
                                        "(%s ? %s : %s)",
                                        "min(%s, %s, %s)",
                                        "max(%s, %s)",
                                        "div_ceil(%s, %s)",
                                        "round_up(%s, %s)",
                                        "select(%s, %s, %s)",
                                        "(-%s)",
                                        "(!%s)",
                                        "(~%s)",
                                        "floor(%s)",
                                        "ceil(%s)",
                                        "round(%s)",
                                        "float(%s)"};
    if (!depth || !random_below(5))
        return leaves[random_below(KLI_COUNT(leaves))];
    const char *operands[3];
    for (size_t i = 0; i < 3; i++)
        operands[i] = random_expression(depth - 1);
    return text_of(forms[random_below(KLI_COUNT(forms))], operands[0], operands[1], operands[2]);
}

static const char *program_text(const kli_model *model, const kli_code *code, const kli_env *env) {
    kli_program program;
    return kli_program_build(&heap, model, code, env, &program) == KL_OK ? program.text : "fails";
}

Test(round_trip, expressions_compile_to_the_same_text) {
    kli_device device = typical_device("card", 90);
    size_t with_value = 0;
    for (int round = 0; round < 1000; round++) {
        const char *text = random_expression(3);
        kl_spec spec = {.name = "k",
                        .sources = KL_LIST(kl_source, {KLI_EMBEDDED "k.cu", "code"}),
                        .parameters =
                            KL_LIST(kl_parameter, {.name = "n", .type = KL_TYPE_INT32, .size = 4},
                                    {.name = "x", .type = KL_TYPE_FLOAT, .size = 4}),
                        .tune = KL_LIST(kl_tunable, {.name = "a", .values = "1, -7, 0.3f"},
                                        {.name = "b", .values = "3, false, 1e300"}),
                        .defines = KL_LIST(kl_definition, {"VALUE", text})};
        kli_model model;
        OK(kli_model_build(&heap, &spec, &(kli_model_options){0}, &model));
        OK(kli_read_tuning_keys(&heap, &model, &(kli_blame){0}));
        kli_value config[2] = {model.tunables.items[0].values.items[random_below(3)],
                               model.tunables.items[1].values.items[random_below(3)]};
        kli_env env = {config, &device, (const void *[]){&(int){-11}, &(float){-0.7F}},
                       (const int64_t[]){9, 5, 1}, NULL};
        kli_code code = {.sources = spec.sources};
        json_t *json;
        OK(kli_capture_describe(&model, &code, &env, model.attributes, &json));
        json_put(json, "key", json_string("k"));
        json_put(json, "arguments", json_array());
        SAME(json_dump_file(json, "k.json", 0), 0);
        json_decref(json);

        capture *c;
        OK(read_capture("k.json", NULL, &c));
        cr_assert(c->config, "%s", text);
        const char *expected = program_text(&model, &code, &env);
        const char *actual =
            program_text(c->model, c->code, &(kli_env){.config = c->config, .device = &device});
        cr_assert_str_eq(actual, expected, "%s gives\n%s, not\n%s", text, actual, expected);
        with_value += !kli_equal(expected, "fails");
    }
    cr_assert_gt(with_value, 400);
}
