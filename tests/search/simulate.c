#include <jansson.h>

#include "fixture.h"

TestSuite(simulate, .init = enter_scratch, .fini = leave_scratch);

static outcome simulate(const char *arguments) {
    return shell(text_of("\"$KLTUNE\" simulate %s", arguments));
}

static double score(const char *arguments) {
    outcome o = simulate(text_of("--json %s", arguments));
    cr_assert_eq(o.status, 0, "%s", o.output);
    json_t *object = json_loads(o.output, 0, NULL);
    double fraction, cpu;
    SAME(json_unpack(object, "{sf sf}", "mean_fraction_of_optimum", &fraction,
                     "cpu_ms_per_suggestion", &cpu),
         0);
    json_decref(object);
    return fraction;
}

/* `row` is a format for x, y and the time. */
static void write_bowl(const char *path, const char *header, const char *row) {
    kli_text text = TEXT;
    kli_text_add(&text, header);
    for (int x = 1; x <= 30; x++)
        for (int y = 1; y <= 30; y++)
            if ((x + y) % 7)
                kli_text_format(&text, row, x, y, 10 + (x - 21) * (x - 21) + (y - 6) * (y - 6));
    write_file(path, string_of(&text));
}

Test(simulate, averages_over_seeds_and_spaces_and_counts_failures) {
    write_file("a.csv", "x,time_ms\n1,2\n2,4\n3,\n");
    write_file("b.csv", "time_ms\n7");
    cr_assert_float_eq(score("a.csv --evaluations 1 --seeds 3000"), (1 + 0.5 + 0) / 3, 0.03);
    cr_assert_float_eq(score("a.csv --evaluations 2 --seeds 3000 -j 2"), (1 + 1 + 0.5) / 3, 0.03);
    cr_assert_float_eq(score("a.csv b.csv --evaluations 1 --seeds 3000"), 0.75, 0.03);
    cr_assert_eq(score("a.csv --evaluations 1000 --jobs 1000000000"), 1);
    CONTAINS(simulate("a.csv b.csv").output, "1.0000");
}

Test(simulate, runs_the_strategy_and_the_jobs_asked_for) {
    write_bowl("a.csv", "x,y,time_ms\n", "%d,%d,%d\n");
    double bayes = score("a.csv --evaluations 30");
    cr_assert_gt(bayes, 0.95);
    cr_assert_lt(score("a.csv --evaluations 30 --strategy random"), 0.8);
    cr_assert_lt(score("a.csv --evaluations 30 --jobs 30"), 0.8);
}

Test(simulate, reads_csv_as_people_save_it) {
    write_bowl("clean.csv", "x,y,way,time_ms\n", "%d,%d,a,%d\n");
    write_bowl("as saved.csv", "\xef\xbb\xbf\"x\", y ,way,\"time_ms\",compile_ms,note\r\n\r\n",
               " %d.0,\"%d\" , \"a,\"\"b\"\"\",%d\t,12,\"two\r\nlines\"\r\n  \r\n,,,,,\r\n");
    SAME(shell("gzip -k clean.csv").status, 0);
    double clean = score("clean.csv --evaluations 12");
    cr_assert_lt(clean, 1);
    cr_assert_eq(score("'as saved.csv' --evaluations 12"), clean);
    cr_assert_eq(score("clean.csv.gz --evaluations 12"), clean);
}

static void refuses(const char *arguments, int status, const char *words) {
    outcome o = simulate(arguments);
    SAME(o.status, status);
    CONTAINS(o.output, words);
}

Test(simulate, names_the_line_and_the_cause) {
    const char *const cases[][3] = {
        {"", "a.csv:", "it is empty"},
        {"\nx;time_ms\n1;2\n", "a.csv:2:", "then time_ms, with commas"},
        {"x,time_ms\n1,\n", "a.csv:", "no row has a time"},
        {"x,time_ms\n\"1\n\",2\n\n2,1,5\n", "a.csv:5:", "3 fields, but the header has 2"},
        {"x,time_ms\n1,fast\n", "a.csv:2:", "not 'fast'"},
        {"x,time_ms\n1,0\n", "a.csv:2:", "above 0"},
        {"x,time_ms\n1,nan\n", "a.csv:2:", "not 'nan'"},
        {"x,time_ms\r\n4,1\r\n4.0,2\r\n", "a.csv:3:", "the same configuration"},
        {"x,time_ms\n\"1,2\n3,4\n", "a.csv:2:", "a quote is not closed"},
        {"x,time_ms\n\"1\"2,3\n", "a.csv:2:", "follows a closing quote"},
    };
    for (size_t i = 0; i < KLI_COUNT(cases); i++) {
        write_file("a.csv", cases[i][0]);
        refuses("a.csv", 1, cases[i][1]);
        refuses("a.csv", 1, cases[i][2]);
    }
}

Test(simulate, warns_when_the_rows_are_too_sparse_to_find) {
    SAME(shell("seq 99 | sed 's/.*/&,&,&,&,&,&,&/; 1i a,b,c,d,e,f,time_ms' >a.csv").status, 0);
    CONTAINS(simulate("a.csv --seeds 1").output, "the search gave up early");
}

Test(simulate, refuses_what_it_cannot_read) {
    SAME(
        shell("(echo x,time_ms; seq -f %g,1 4097) >long.csv && gzip <long.csv | head -c 999 >cut.gz"
              " && (seq -s, 65 | sed 's/$/,time_ms/') >wide.csv && printf 'x\\000,' >utf16.csv")
            .status,
        0);
    refuses("long.csv", 1, "'x' has over 4096 values");
    refuses("wide.csv", 1, "at most 64 parameters");
    refuses("cut.gz", 1, "damaged or cut short");
    refuses("utf16.csv", 1, "UTF-8");
    refuses("absent.csv", 1, "No such file");
    refuses(".", 1, "Is a directory");
    refuses("", 2, "needs a recorded space");
    refuses("long.csv --strategy genetic", 2, "auto, bayes");
    refuses("--help", 0, "--evaluations");
}
