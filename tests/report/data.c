/* What kltune report makes of journals, seen through --json and --csv. */
#include <stdlib.h>

#include "fixture.h"

SUITE(report);

/* The value of a key in one of the tunings, as JSON with ` for a double quote. */
static const char *reported(size_t index, const char *key) {
    kltune(0, "report --json -o report.json");
    json_t *json = json_load_file("report.json", 0, NULL);
    json_t *value = json_object_get(json_array_get(json_object_get(json, "tunings"), index), key);
    cr_assert(value, "no '%s' in:\n%s", key, read_file("report.json"));
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
    for (char *c = text; (c = strchr(c, '"'));)
        *c = '`';
    const char *kept = text_of("%s", text);
    free(text);
    json_decref(json);
    return kept;
}

#define REPORTS(key, expected) cr_assert_str_eq(reported(0, key), expected)

Test(report, gain_and_noise_come_from_the_finals) {
    write_journal("a", whole_run());
    REPORTS("best", "{`config`: [128, 1], `time`: 2.0, `noise`: 0.03}");
    REPORTS("default", "{`config`: [64, 1], `time`: 5.0, `noise`: 0.04}");
    REPORTS("gain", "2.5");
    REPORTS("gain_noise", "0.05");
    REPORTS("from_finals", "true");
    REPORTS("interrupted", "false");
    REPORTS("best_so_far", "[[1.0, 4.0], [2.0, 2.0], [3.0, 1.5]]");
    CONTAINS(reported(0, "counts"), "`ok`: 4, `compile`: 1, `unfit`: 0");
}

Test(report, an_interrupted_run_goes_by_its_search) {
    write_journal("a", LINES(START, RAN("64, 1", 4, 1), RAN("128, 1", 1, 2), "{`event`: `meas"));
    REPORTS("gain", "4.0");
    REPORTS("from_finals", "false");
    REPORTS("interrupted", "true");
}

Test(report, there_may_be_no_success_or_no_default) {
    write_journal("a", LINES(START, FAILED("64, 1", "fault", "boom", 1), END(2)));
    REPORTS("best", "null");
    REPORTS("gain", "null");
    write_journal("b", LINES(START_WITH(AT("11:00:00")), RAN("128, 1", 1, 2)));
    CONTAINS(reported(0, "best"), "[128, 1]");
    REPORTS("default", "null");
    REPORTS("gain", "null");
}

Test(report, resumed_runs_add_up_by_date_and_shards_run_side_by_side) {
    write_journal("c", LINES(START, RAN("64, 1", 9, 1), END(10)));
    write_journal(
        "b", LINES(START_WITH("`shard`: [0, 2], " AT("11:00:00")), RAN("128, 1", 5, 7), END(20)));
    write_journal(
        "d", LINES(START_WITH("`shard`: [1, 2], " AT("11:00:01")), RAN("256, 1", 7, 2), END(30)));
    write_journal(
        "a", LINES(START_WITH("`shard`: [1, 2], " AT("12:00:00")), RAN("512, 1", 3, 1), END(5)));
    REPORTS("best_so_far", "[[1.0, 9.0], [12.0, 7.0], [17.0, 5.0], [41.0, 3.0]]");
    REPORTS("elapsed", "45.0");
    REPORTS("journals", "4");
}

Test(report, the_shard_that_ended_last_decides) {
    write_journal("a", LINES(START_WITH("`shard`: [0, 2]"), RAN("64, 1", 4, 1),
                             WINNER("128, 1", 2, 0, 4), END(9)));
    write_journal("b", LINES(START_WITH("`shard`: [1, 2], " AT("10:00:01")), RAN("128, 1", 2, 1),
                             WINNER("64, 1", 1, 0, 1), END(3)));
    REPORTS("gain", "2.0");
}

Test(report, a_later_failure_outweighs_a_success_and_even_a_win) {
    write_journal("a", whole_run());
    write_journal("b", LINES(START_WITH(AT("11:00:00")), FAILED("128, 1", "wrong", "off", 1),
                             RAN("128, 1", 0.5, 2)));
    CONTAINS(reported(0, "counts"), "`wrong`: 1");
    REPORTS("best", "{`config`: [1024, 2], `time`: 2.5, `noise`: 0.02}");
    REPORTS("best_so_far", "[[1.0, 4.0], [3.0, 1.5]]");
}

Test(report, a_later_run_may_clear_a_failure) {
    write_journal("a", LINES(START, FAILED("64, 1", "wrong", "off", 1), END(1)));
    write_journal("b", LINES(START_WITH(AT("11:00:00")), RAN("64, 1", 2, 1), END(1)));
    CONTAINS(reported(0, "counts"), "`wrong`: 0");
    REPORTS("gain", "1.0");
    REPORTS("gain_noise", "0.0");
}

Test(report, the_space_may_be_edited_between_runs) {
    write_journal("a", LINES(START, RAN("64, 1", 4, 1), RAN("128, 2", 3, 2), END(2)));
    write_journal("b", LINES(START_WITH("`tunable_parameters`: [`mode`, `ITEMS`, `threads`], "
                                        "`default`: [`x`, 1, 64], " AT("11:00:00")),
                             RAN("`y`, 1, 64", 2, 1), RAN("`x`, 2.0, 128", 3.5, 2), END(2)));
    REPORTS("gain", "2.0");
    write_journal("c", LINES(START_WITH("`tunable_parameters`: [`mode`, `threads`], "
                                        "`default`: [`x`, 64], " AT("12:00:00")),
                             RAN("`y`, 32", 8, 1)));
    cr_assert_str_eq(kltune(0, "report --csv | cut -d, -f1-4"),
                     "mode,threads,ITEMS,time_ms\nx,64,1,4\nx,128,2,3.5\ny,64,1,2\ny,32,,8\n");
}

Test(report, tunings_differ_in_setup_or_size) {
    write_journal("a", LINES(START_WITH("`problem_size`: [20000]"), RAN("64, 1", 1, 1)));
    write_journal("b", LINES(START, RAN("64, 1", 2, 1)));
    write_journal("c", LINES(START_WITH("`setup`: `s2`, " ON_HOST), RAN("64, 1", 3, 1)));
    REPORTS("location", "`device`");
    cr_assert_str_eq(reported(1, "location"), "`host`");
    cr_assert_str_eq(reported(2, "problem_size"), "[20000, 1, 1]");
    const char *csv = kltune(0, "report --csv");
    CONTAINS(csv, "these are 3 tunings");
    CONTAINS(csv, "64,1,3,250,ok,0.01,,1,fill,1000,Fake,host,s2,\n");
    LACKS(kltune(0, "report --csv kltune-journals/b.journal"), "tunings");
}

Test(report, the_automatic_tunables_follow_the_kernels_own) {
    write_journal("a", LINES(START, RAN("64, 1", 2, 1)));
    write_journal(
        "b", LINES(START_WITH("`setup`: `s0`, `tunable_parameters`: [`kl_bake`, `kl_items`], " AT(
                       "11:00:00")),
                   RAN("0, 1", 2, 1)));
    REPORTS("automatic", "false");
    cr_assert_str_eq(reported(1, "automatic"), "true");
}

Test(report, simulate_reads_the_csv) {
    write_journal("a", whole_run());
    kltune(0, "report --csv -o 'a space.csv'");
    CONTAINS(read_file("a space.csv"), "threads,ITEMS,time_ms,compile_ms,status,");
    CONTAINS(read_file("a space.csv"), "\n256,2,,0,compile,");
    CONTAINS(kltune(0, "simulate 'a space.csv' --evaluations 5 --json"),
             "\"mean_fraction_of_optimum\": 1.0");
}

Test(report, csv_keeps_formulas_as_text) {
    write_journal("a",
                  LINES(START_WITH("`key`: `=1+1`, `tunable_parameters`: [`time_ms`, `@b`]"),
                        RAN("-4, ` +A1`", 1, 1), FAILED("0.1, `a,\\`b`", "compile", "-x\\n=y", 2)));
    kltune(0, "report --csv -o a.csv");
    const char *csv = read_file("a.csv");
    CONTAINS(csv, "tune.time_ms,\"'@b\",time_ms,");
    CONTAINS(csv, "\n-4,\"' +A1\",1,250,ok,0.01,,1,\"'=1+1\",");
    CONTAINS(csv, "\n0.1,\"a,\"\"b\",,");
    CONTAINS(csv, ",\"'-x\n=y\"\n");
    kltune(0, "simulate a.csv");
}

Test(report, a_journal_is_found_in_any_way_and_read_once) {
    write_journal("a", whole_run());
    const char *expected = kltune(0, "report --json");
    cr_assert_str_eq(kltune(0, "report --json . kltune-journals kltune-journals/a.journal"),
                     expected);
    shell("{ printf '\\357\\273\\277'; sed 's/$/\\r\\n/' kltune-journals/a.journal; } >'saved as'");
    cr_assert_str_eq(kltune(0, "report --json 'saved as'"), expected);
}

Test(report, damage_is_named_and_the_rest_is_used) {
    write_journal("a", LINES(START, "junk\n", RAN("64", 1, 1), RAN("64, 1", -1, 1),
                             FAILED("64, 1", "what", "", 1), RAN("64, 1", 2, 1)));
    write_journal("b", "not a journal\n");
    write_journal("c", "");
    write_journal("d", LINES(START_WITH("`problem_size`: []"), RAN("64, 1", 2, 1)));
    const char *output = kltune(0, "report");
    for (int line = 2; line <= 5; line++)
        CONTAINS(output, text_of("a.journal:%d:1: warning", line));
    CONTAINS(output, "b.journal:1:1: warning: this is not the start of a journal");
    CONTAINS(output, "c.journal: warning");
    CONTAINS(output, "d.journal:1:1: warning");
    CONTAINS(output, "wrote kltune-report.html, with 1 tuning");
    CONTAINS(reported(0, "best"), "`time`: 2.0");
    CONTAINS(kltune(1, "report kltune-journals/b.journal"), "no journal could be read");
}

Test(report, wrong_calls) {
    CONTAINS(kltune(1, "report"), "no journal in ./kltune-journals");
    CONTAINS(kltune(1, "report ."), "no journal here");
    CONTAINS(kltune(1, "report absent"), "cannot read absent");
    write_journal("a", whole_run());
    CONTAINS(kltune(2, "report --csv --json"), "not both");
    CONTAINS(kltune(2, "report -o kltune-journals/a.journal"), "a journal's name");
    CONTAINS(kltune(1, "report -o kltune-journals"), "cannot write kltune-journals");
    CONTAINS(kltune(0, "report --help"), "--csv");
}

/* Each configuration is measured or fails at random, often more than once, in one run. */
Test(report, any_run_gives_each_configuration_its_last_time_or_first_failure) {
    enum {
        CONFIGS = 40
    };
    int expected[CONFIGS] = {0};
    const char *text = START;
    for (int i = 0; i < 150; i++) {
        int config = (int)random_below(CONFIGS), time = (int)random_below(1000) + 1;
        bool fails = random_below(8) == 0;
        text = fails ? text_of("%s" FAILED("%d, 1", "fault", "", 1), text, config)
                     : text_of("%s{`event`: `measured`, `config`: [%d, 1], `status`: `ok`, "
                               "`time`: %d}\n",
                               text, config, time);
        expected[config] = fails || expected[config] < 0 ? -1 : time;
    }
    write_journal("a", text);
    const char *csv = kltune(0, "report --csv");
    for (int config = 0; config < CONFIGS; config++) {
        SAME(occurrences(csv, text_of("\n%d,1,", config)), expected[config] != 0);
        if (expected[config])
            CONTAINS(csv, text_of("\n%d,1,%s,", config,
                                  expected[config] < 0 ? "" : text_of("%d", expected[config])));
    }
}

Test(report, a_real_run_agrees_with_its_wisdom) {
    if (!getenv("VECTOR_ADD"))
        cr_skip_test("the examples are not built");
    setenv("KERNEL_LAUNCHER_LOCATION", "host", 1);
    outcome captured = shell("KERNEL_LAUNCHER_CAPTURE='*' \"$VECTOR_ADD\"");
    cr_assert_eq(captured.status, 0, "%s", captured.output);
    kltune(0, "\"$(ls *.json | head -1)\" --evaluations 3 --iterations 1 --jobs 1");
    const char *wisdom = shell("cat *.wisdom").output;
    REPORTS("location", "`host`");
    REPORTS("from_finals", "true");
    CONTAINS(reported(0, "counts"), "`ok`: 3");
    const char *gain = strstr(wisdom, "\"gain\": ");
    cr_assert(gain, "%s", wisdom);
    double ratio = strtod(reported(0, "gain"), NULL) / strtod(strchr(gain, ' '), NULL);
    cr_assert(ratio > 0.9999 && ratio < 1.0001, "%g", ratio);
    const char *best = quoted(reported(0, "best"));
    CONTAINS(wisdom, text_of("%.*s", (int)strcspn(best, "]"), best));
    LACKS(kltune(0, "report"), "warning");
    CONTAINS(kltune(0, "wisdom list"), "\n  CPU");
}
