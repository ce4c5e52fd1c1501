#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "addons/common/spelling.h"
#include "klgen/devices.h"
#include "spec/config.h"
#include "support.h"
#include "wisdom/ranking.h"

TestSuite(wisdom, .init = enter_scratch, .fini = leave_scratch);

static kli_arena arena;
static kli_model model;
static kli_ranking ranking;

static void load(const char *text) {
    static const kl_tunable tunables[] = {{.name = "threads", .values = "1, 32, 64, 128, 2048"},
                                          {.name = "ITEMS", .values = "1, 2, 4"},
                                          {.name = "fast", .values = "false, true"},
                                          {.name = "T", .values = "'float', 'long long'"},
                                          {0}};
    static const char *const restrictions[] = {"threads * ITEMS != 512", NULL};
    static const kl_spec spec = {.name = "fill",
                                 .tune = tunables,
                                 .restrictions = restrictions,
                                 .block_size = {"threads"},
                                 .grid_divisor = {"threads * ITEMS", "ITEMS"}};
    OK(kli_model_build(&arena, &spec, &(kli_model_options){0}, &model));
    write_file("fill.wisdom", text);
    kli_wisdom wisdom = {&arena, &model, "fill", "current", .fingerprint = "ours"};
    OK(kli_wisdom_read(&wisdom, "."));
    kli_device device = typical_device("Fake GPU", 90);
    OK(kli_ranking_build(&wisdom, &device, &ranking));
}

/* "line match", or "none". */
static const char *best(int64_t x, int64_t y) {
    kli_rank rank = {0};
    if (!kli_ranking_next(&ranking, (int64_t[]){x, y, 1}, &rank))
        return "none";
    return text_of("%d %s", rank.candidate->record->line,
                   kli_match_name(kli_rank_match(&ranking, rank)));
}

Test(wisdom, reads_files_as_people_save_them) {
    load("\xEF\xBB\xBF# notes\r\n\r\n"
         "{\"tunable_parameters\": [\"T\", \"fast\", \"threads\"], \"version\": \"1.0\", "
         "\"extra\": 1}\r\n"
         "  // more notes\r\n"
         "{\"config\": [\"long long\", 1, 64.0], \"problem_size\": [8.0], \"time\": 1, \"noise\": "
         "[], "
         "\"environment\": {\"device_name\": \"x\", \"compute_capability\": \"9.0\"}} # best");
    cr_assert_str_eq(best(8, 1), "5 capability");
    cr_assert_str_eq(kli_config_text(&arena, &model, ranking.candidates[0].record->config),
                     "threads=64, ITEMS=1, fast=true, T='long long'");
    cr_assert_str_eq(logged(),
                     text_of("note: reading %s\n", realpath("fill.wisdom", (char[PATH_MAX]){0})));
}

#define SWAPPED                                                                                    \
    "{\"version\": \"1.0\", \"tunable_parameters\": [\"ITEMS\", \"threads\"]}\n"                   \
    "{\"config\": [1, 32], \"problem_size\": [9], \"time\": 1}\n"

Test(wisdom, each_of_joined_files_may_have_a_byte_order_mark) {
    load(FILL_HEADER "\xEF\xBB\xBF" SWAPPED);
    cr_assert_str_eq(best(9, 1), "3 other");
}

Test(wisdom, records_after_a_damaged_header_are_not_read_under_an_earlier_one) {
    load(FILL_HEADER "x{\"version\": \"1.0\", \"tunable_parameters\": [\"ITEMS\", \"threads\"]}\n"
                     "{\"config\": [1, 1], \"problem_size\": [9], \"time\": 1}\n");
    cr_assert_str_eq(best(9, 1), "none");
    CONTAINS(logged(), "fill.wisdom:2: not JSON");
}

Test(wisdom, a_file_in_place_of_a_folder_gets_a_warning) {
    load(FILL_HEADER);
    OK(kli_wisdom_read(&(kli_wisdom){&arena, &model, .key = "fill"}, "fill.wisdom"));
    CONTAINS(logged(), "Not a directory");
}

Test(wisdom, skips_bad_lines_by_number) {
    load(FILL_HEADER "{\"config\": [32\n" RECORD("32", "8", 1) RECORD("32, 1", "0", 1)
             RECORD("32, 1", "8", null) RECORD("32, 1", "8", 1));
    for (int line = 2; line <= 5; line++)
        CONTAINS(logged(), text_of("warning: fill.wisdom:%d: ", line));
    cr_assert_str_eq(best(8, 1), "6 exact");
}

Test(wisdom, drops_what_cannot_run_with_one_warning) {
    load(FILL_HEADER RECORD("33, 1", "8", 1) RECORD("128, 4", "8", 1) RECORD("2048, 1", "8", 1)
             RECORD_ON("Old", 70, "32, 1", "8", 1));
    SAME(occurrences(logged(), "warning"), 1);
    CONTAINS(logged(), "fill.wisdom:2: 3 records dropped");
    cr_assert_str_eq(best(8, 1), "5 other");
}

Test(wisdom, refuses_another_kernels_or_versions_file) {
    load("{\"version\": \"2.0\", \"tunable_parameters\": []}\n" RECORD("", "8", 1));
    CONTAINS(logged(), "\"version\"");
    load("{\"version\": \"1.0\", \"key\": \"fil\", \"tunable_parameters\": []}\n" RECORD("", "8",
                                                                                         1));
    CONTAINS(logged(), "wisdom for 'fil'");
    cr_assert_str_eq(best(8, 1), "none");
}

#define OTHERS                                                                                     \
    RECORD_ON("A", 70, "1, 1", "8", 1)                                                             \
    RECORD_ON("B", 100, "1, 1", "8", 1) RECORD_ON("C", 80, "1, 1", "9", 9)

Test(wisdom, the_device_counts_before_the_size) {
    load(FILL_HEADER OTHERS);
    cr_assert_str_eq(best(8, 1), "4 other");
    load(FILL_HEADER OTHERS RECORD_ON("D", 90, "1, 1", "99", 9));
    cr_assert_str_eq(best(8, 1), "5 capability");
    load(FILL_HEADER OTHERS RECORD_ON("D", 90, "1, 1", "8", 1) RECORD("1, 1", "999", 9));
    cr_assert_str_eq(best(8, 1), "6 size");
}

#define VARIANT_ON(device, capability)                                                             \
    "#if {\"requires\": \"true\", \"tunable_parameters\": [\"kl_items\"], \"config\": [2], "       \
    "\"problem_size\": [8], \"time\": 1, "                                                         \
    "\"environment\": {\"device_name\": \"" device "\", \"compute_capability\": " #capability      \
    "}}\n"

Test(wisdom, a_variant_serves_only_its_own_architecture) {
    load(FILL_HEADER VARIANT_ON("D", 90));
    cr_assert_str_eq(best(8, 1), "2 capability");
    load(FILL_HEADER VARIANT_ON("C", 80));
    cr_assert_str_eq(best(8, 1), "none");
    load(FILL_HEADER VARIANT_ON("C", 80) RECORD_ON("C", 80, "1, 1", "8", 9));
    cr_assert_str_eq(best(8, 1), "3 other");
}

Test(wisdom, a_gpu_never_takes_the_hosts_records) {
    load(FILL_HEADER "{\"config\": [1, 1], \"problem_size\": [8], \"time\": 1, \"environment\": "
                     "{\"location\": \"host\"}}");
    cr_assert_str_eq(best(8, 1), "none");
}

Test(wisdom, shape_and_padding_count_and_sizes_are_64_bit) {
    load(FILL_HEADER RECORD("1, 1", "1000, 10", 1) RECORD("1, 1", "120, 120", 1)
             RECORD("1, 1", "8589934592", 1));
    cr_assert_str_eq(best(100, 100), "3 size");
    cr_assert_str_eq(best(INT64_C(1) << 33, 1), "4 exact");
    load(FILL_HEADER RECORD("128, 1", "40", 1) RECORD("32, 1", "64", 1));
    cr_assert_str_eq(best(32, 1), "3 size");
    cr_assert_str_eq(best(40, 1), "2 exact");
}

Test(wisdom, this_source_counts_before_time) {
    load(FILL_HEADER RECORD("32, 1", "8", 2) RECORD("64, 1", "8", 1));
    cr_assert_str_eq(best(8, 1), "3 exact");
    load(FILL_HEADER RECORD("64, 1", "8", 1) "{\"config\": [32, 1], \"problem_size\": [8], "
                                             "\"time\": 2, \"source_hash\": \"current\", "
                                             "\"environment\": {\"device_name\": \"Fake GPU\"}}");
    cr_assert_str_eq(best(8, 1), "3 exact");
}

static double distance(const kli_record *record, const int64_t problem[3]) {
    double growth = 0;
    int64_t items = record->config[1].integer;
    double tiles[3] = {(double)(record->config[0].integer * items), (double)items, 1};
    double sum = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        double size = (double)problem[axis];
        growth += log(size / (double)record->problem[axis]);
        sum += fabs(log(size / (double)record->problem[axis])) +
               log(ceil(size / tiles[axis]) * tiles[axis] / size);
    }
    return memcmp(problem, record->problem, sizeof record->problem) == 0
               ? -1
               : sum + 3 * fmax(growth, 0);
}

Test(wisdom, the_order_is_that_of_the_documented_distance) {
    enum {
        RECORDS = 110
    };
    const char *text = FILL_HEADER;
    for (int i = 0; i < RECORDS; i++)
        text = text_of("%s" RECORD("%d, %d", "%d, %d, %d", 1), text, 32 << random_below(2),
                       1 << random_below(3), 1 << random_below(20), 1 << random_below(8),
                       1 + (int)random_below(3));
    load(text);
    for (int round = 0; round < 300; round++) {
        int64_t problem[3] = {(1 << random_below(22)) + (int64_t)random_below(2),
                              1 << random_below(9), 1 + (int64_t)random_below(3)};
        kli_rank rank = {0};
        size_t count = 0;
        for (double previous = -1; kli_ranking_next(&ranking, problem, &rank); count++) {
            double current = distance(rank.candidate->record, problem);
            cr_assert_geq(current, previous - 1e-9);
            previous = current;
        }
        SAME(count, RECORDS);
    }
}

Test(wisdom, a_configurations_text_reads_back) {
    load("");
    for (int round = 0; round < 100; round++) {
        kli_value config[4];
        kli_value read[4];
        for (size_t t = 0; t < 4; t++)
            config[t] = model.tunables.items[t]
                            .values.items[random_below(model.tunables.items[t].values.count)];
        OK(kli_config_parse(&model, kli_config_text(&arena, &model, config), read,
                            &(kli_text){.arena = &arena}));
        cr_assert(kli_hash_equal(kli_config_hash(&model, config), kli_config_hash(&model, read)));
    }
    kli_value read[4];
    OK(kli_config_parse(&model, " T = long long ,fast=1,", read, &(kli_text){.arena = &arena}));
    cr_assert_str_eq(kli_config_text(&arena, &model, read),
                     "threads=1, ITEMS=1, fast=true, T='long long'");
}

Test(wisdom, a_further_expression_has_the_names_of_its_model) {
    kl_spec spec = {.name = "k",
                    .sources = KL_LIST(kl_source, {"k.cu", ""}),
                    .parameters =
                        KL_LIST(kl_parameter, {.name = "n", .type = KL_TYPE_INT32, .size = 4}),
                    .tune = KL_LIST(kl_tunable, {.name = "threads", .values = "32"}),
                    .set = KL_LIST(kl_definition, {"rest", "n % threads"})};
    OK(kli_model_build(&arena, &spec, &(kli_model_options){0}, &model));
    KLI_SCRATCH(own);
    const kli_expr *expr;
    kli_blame blame;
    OK(kli_model_expression(&own, &model, "it", "rest + 1", KLI_BEFORE_BLOCK, &expr, &blame));
    kli_value threads = kli_int(32);
    int64_t value;
    OK(kli_eval_integer(expr, &(kli_env){.config = &threads, .args = (const void *[]){&(int){70}}},
                        &value));
    SAME(value, 7);
    FAILS(kli_model_expression(&own, &model, "it", "rest", KLI_READS_ARGS, &expr, &blame),
          KL_ERROR_SPEC, "it cannot depend on a tunable");
    FAILS(kli_model_expression(&own, &model, "it", "1 + rset", KLI_READS_ARGS, &expr, &blame),
          KL_ERROR_SPEC, "did you mean 'rest'?");
    SAME(blame.offset, 4);
}
