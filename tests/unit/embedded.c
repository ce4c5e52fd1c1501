#include "klgen/devices.h"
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
        cr_assert_eq(architecture_fit(cases[i].architecture, cases[i].capability) > 0,
                     cases[i].runs, "sm_%s on %d", cases[i].architecture, cases[i].capability);
    cr_assert_gt(architecture_fit("86", 89), architecture_fit("80", 89));
    cr_assert_gt(architecture_fit("90a", 90), architecture_fit("90", 90));
    cr_assert_gt(architecture_fit("103", 103), architecture_fit("100f", 103));
}

/* Two values that share a hash would share a binary. */
Test(embedded, values_that_compile_differently_hash_differently) {
    static const char *const texts[] = {"1", "true",  "1.0", "1.0f", "'1'",
                                        "0", "false", "0.0", "-0.0", "''"};
    uint64_t hashes[KLI_COUNT(texts)];
    KLI_SCRATCH(arena);
    for (size_t i = 0; i < KLI_COUNT(texts); i++) {
        kl_spec spec = {.name = "k", .defines = KL_LIST(kl_definition, {"A", texts[i]})};
        kli_model model;
        kli_hash hash = {0};
        OK(kli_model_build(&arena, &spec, &(kli_model_options){0}, &model));
        OK(kli_hash_values(&model.unbaked, &(kli_env){0}, &hash));
        hashes[i] = hash.low;
        for (size_t j = 0; j < i; j++)
            cr_assert_neq(hashes[i], hashes[j], "%s and %s", texts[i], texts[j]);
    }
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
        kli_wisdom wisdom = {.arena = &arena, .model = &model, .source_hash = "now"};
        for (int i = 0; i < 40; i++) {
            kli_record record = {.config = &model.tunables.items[0].values.items[random_below(3)],
                                 .problem = {INT64_C(100) << random_below(6), 1, 1},
                                 .time = (double)random_below(5),
                                 .device_name = random_below(2) ? "A" : "B",
                                 .location = "device",
                                 .is_embedded = random_below(2),
                                 .source_hash = random_below(2) ? "now" : NULL};
            cr_assert(KLI_PUSH(&arena, wisdom.records, record));
        }
        kli_device device = typical_device("C", 90);
        kli_ranking ranking;
        OK(kli_ranking_build(&wisdom, &device, &ranking));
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
