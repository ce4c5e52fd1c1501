#include "compile/embedded.h"

#include "support.h"
#include "wisdom/ranking.h"

Test(embedded, cubins_run_within_their_major_version) {
    static const struct {
        const char *architecture;
        int capability;
        bool runs;
    } cases[] = {{"80", 80, true},     {"80", 89, true},    {"86", 80, false},
                 {"80", 90, false},    {"80", 87, false},   {"87", 87, true},
                 {"87", 89, false},    {"90a", 90, true},   {"90", 100, false},
                 {"100a", 103, false}, {"100f", 103, true}, {"100f", 120, false}};
    for (size_t i = 0; i < KLI_COUNT(cases); i++)
        cr_assert_eq(kli_architecture_fit(cases[i].architecture, cases[i].capability) > 0,
                     cases[i].runs, "sm_%s on %d", cases[i].architecture, cases[i].capability);
    cr_assert_gt(kli_architecture_fit("86", 89), kli_architecture_fit("80", 89));
    cr_assert_gt(kli_architecture_fit("90a", 90), kli_architecture_fit("90", 90));
    cr_assert_gt(kli_architecture_fit("103", 103), kli_architecture_fit("100f", 103));
}

/* Released stubs hold such text, and find no binary if it changes. */
Test(embedded, code_values_keep_their_form) {
    kl_spec spec = {.name = "k",
                    .parameters =
                        KL_LIST(kl_parameter, {.name = "n", .type = KL_TYPE_INT32, .size = 4}),
                    .defines = KL_LIST(kl_definition, {"A", "-3"}, {"B", "n + 1"}, {"C", "1 < 2"}),
                    .template_args = KL_STRINGS("'long long'", "0.5", "n > 9")};
    kli_arena arena = {0};
    kli_model model;
    OK(kli_model_build(&arena, &spec, &(kli_model_options){0}, &model));
    kli_env env = {.args = (const void *[]){&(int){7}}};
    const char *values;
    OK(kli_code_values(&arena, &model, &env, false, &values));
    cr_assert_str_eq(values, "(-3)\ntrue\nlong long\n0.5\n");
    OK(kli_code_values(&arena, &model, &env, true, &values));
    cr_assert_str_eq(values, "8\nfalse\n");
    kli_arena_free(&arena);
}

Test(embedded, whatever_a_size_selects_was_foreseen) {
    kl_spec spec = {.name = "k",
                    .tune = KL_LIST(kl_tunable, {.name = "threads", .values = "32, 96, 1024"}),
                    .block_size = {"threads"}};
    size_t left_out = 0;
    for (int round = 0; round < 100; round++) {
        kli_arena arena = {0};
        kli_model model;
        OK(kli_model_build(&arena, &spec, &(kli_model_options){0}, &model));
        kli_wisdom wisdom = {.arena = &arena, .model = &model};
        for (int i = 0; i < 40; i++) {
            kli_record record = {.config = &model.tunables.items[0].values.items[random_below(3)],
                                 .problem = {INT64_C(100) << random_below(6), 1, 1},
                                 .time = (double)random_below(5),
                                 .device_name = random_below(2) ? "A" : "B",
                                 .is_embedded = random_below(2),
                                 .source_hash = random_below(2) ? "now" : NULL};
            cr_assert(KLI_PUSH(&arena, wisdom.records, record));
        }
        kli_device device = kli_nominal_device("C", 90);
        kli_ranking ranking;
        OK(kli_ranking_build(&wisdom, &device, "now", &ranking));
        for (int64_t size = 50; size < 6000; size += 25) {
            kli_rank rank = {0};
            cr_assert(kli_ranking_next(&ranking, (int64_t[]){size, 1, 1}, &rank));
            cr_assert(kli_ranking_can_select(&ranking, &model,
                                             (size_t)(rank.candidate - ranking.candidates)));
        }
        for (size_t i = 0; i < ranking.count; i++)
            left_out += !kli_ranking_can_select(&ranking, &model, i);
        kli_arena_free(&arena);
    }
    /* A round has at most 6 sizes and 3 tiles. */
    cr_assert_geq(left_out, (size_t)100 * (40 - 6 * 3));
}
