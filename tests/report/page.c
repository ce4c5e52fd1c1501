/* The page in headless Chromium. It is slow to start, so one page holds all the cases. */
#include "fixture.h"

SUITE(page);

#define HOSTILE "</script><script>injected=1</script><!--<img src=x onerror=injected=1>${style}"
#define AS_TEXT                                                                                    \
    "&lt;/script&gt;&lt;script&gt;injected=1&lt;/script&gt;&lt;!--&lt;img src=x "                  \
    "onerror=injected=1&gt;${style}"

static void write_journals(void) {
    write_journal("0", whole_run());
    write_journal("1", LINES(START_WITH("`key`: `g" HOSTILE "`, `tunable_parameters`: [`" HOSTILE
                                        "`, `__proto__`], `environment`: {`device_name`: `" HOSTILE
                                        "`, `location`: `host`}"),
                             RAN("`" HOSTILE "`, 9007199254740993", 1, 1), RAN("`<i>`, 1", 1, 2),
                             FAILED("`x`, 1", "compile", HOSTILE, 3)));
    write_journal("2", LINES(START_WITH("`key`: `h`"), FAILED("64, 1", "timeout", "", 1), END(1)));
    write_journal("3", START_WITH("`key`: `i`"));
    const char *many = START_WITH("`key`: `j`");
    for (int i = 1; i <= 52; i++)
        many = text_of("%s{`event`: `measured`, `config`: [%d, 1], `status`: `ok`, `time`: %d}\n",
                       many, i, i);
    write_journal("4", many);
}

static const char *use_page(void) {
    kltune(0, "report -o page.html");
    LACKS(read_file("page.html"), "<img");
    outcome result = shell(
        "{ cat page.html; echo '<script>'; cat \"$TESTS/report/probe.js\"; echo '</script>'; } "
        ">probed.html && HOME=$PWD timeout 120 chromium --headless --no-sandbox --disable-gpu "
        "--disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' "
        "--user-data-dir=profile --dump-dom \"file://$PWD/probed.html\" >seen");
    cr_assert_eq(result.status, 0, "chromium gave %d:\n%s", result.status, result.output);
    const char *seen = strstr(read_file("seen"), "<body>");
    cr_assert(seen, "%s", result.output);
    CONTAINS(seen, "probe done, injected: undefined");
    LACKS(seen, "PROBLEM");
    return seen;
}

#define SHOWS(line) CONTAINS(seen, "\n" line "\n")

static void check_whole_run(const char *seen) {
    SHOWS("0 shown fill");
    SHOWS("0 Gain over the default2.50×± 0.13measured side by side in the finals");
    SHOWS("0 Best2.000 msnoise 3.0%");
    SHOWS("0 threads = 128 (default 64)ITEMS = 1");
    SHOWS("0 charts 4");
    SHOWS("0 bars hold 4");
    SHOWS("0 2: 2 ran, 1 failed; fastest 1.500 ms, median 5.750 ms");
    SHOWS("0 1 did not compile20.0%");
    SHOWS("0 1 like fill.cu(3): error: no room");
    SHOWS("0 reason log:\nfill.cu(3): error: no room");
}

static void check_table(const char *seen) {
    SHOWS("0 at first 1.500 ms|2.000 ms|4.000 ms|10.00 ms|");
    SHOWS("0 Time descending 10.00 ms|4.000 ms|2.000 ms|1.500 ms|");
    SHOWS("0 threads ascending 32|64|128|256|1024");
    SHOWS("0 threads descending 1024|256|128|64|32");
    SHOWS("0 Status ascending best |default |ok|ok|compile");
    SHOWS("4 1–25 of 52");
    SHOWS("4 51–52 of 52 51.00 ms|52.00 ms");
    CONTAINS(seen, "\n4 threads descending 52|51|50|");
    SHOWS("4 49–52: 4 ran, 0 failed; fastest 49.00 ms, median 50.50 ms");
}

static void check_names(const char *seen) {
    SHOWS("1 shown g" AS_TEXT);
    SHOWS("1 " AS_TEXT " = " AS_TEXT "__proto__ = 9007199254740993");
    SHOWS("1 reason " AS_TEXT);
    SHOWS("1 foreign elements 0, scripts 3");
}

static void check_notices(const char *seen) {
    CONTAINS(seen, "\n1 These times were measured on the CPU.");
    CONTAINS(seen, "\n1 The last run was interrupted");
    LACKS(seen, "\n0 These times");
    SHOWS("2 No configuration ran and gave the right result.");
    SHOWS("2 Default–it timed out");
    SHOWS("3 Nothing was measured.");
}

Test(page, shows_and_sorts_each_tuning_and_keeps_names_as_text) {
    /* A snap has a /tmp of its own, so it cannot read the page. */
    if (shell("command -v chromium | grep -v ^/snap/").status != 0)
        cr_skip_test("there is no chromium, other than a snap");
    write_journals();
    const char *seen = use_page();
    check_whole_run(seen);
    check_table(seen);
    check_names(seen);
    check_notices(seen);
}

Test(page, refers_to_nothing_outside) {
    write_journal("a", whole_run());
    kltune(0, "report");
    const char *page = read_file("kltune-report.html");
    CONTAINS(page, "default-src 'none'");
    SAME(occurrences(page, "://"), occurrences(page, "\"http://www.w3.org/2000/svg\""));
    LACKS(page, "src=");
    LACKS(page, "url(");
}
