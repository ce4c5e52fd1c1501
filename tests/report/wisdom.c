/* kltune wisdom, and through it the editing of wisdom files. */
#include "fixture.h"

SUITE(wisdom);

#define HEADER(columns, more)                                                                      \
    "{`version`: `1.0`, `objective`: `time`, `key`: `fill`, `tunable_parameters`: [" columns       \
    "]" more "}"
#define OF_SOURCE(source, day, config, size, time)                                                 \
    "{`config`: [" config "], `problem_size`: [" size "], `time`: " #time                          \
    ", `source_hash`: `" source "`, `environment`: {`device_name`: `Fake GPU`, "                   \
    "`date`: `2025-01-0" #day "T00:00:00Z`}}\n"
#define ON_CPU                                                                                     \
    "{`config`: [1, 1], `problem_size`: [10], `time`: 50, `environment`: {`device_name`: "         \
    "`Fake GPU`, `location`: `host`}}\n"

#define WRITE(path, ...) write_file(path, quoted(LINES(__VA_ARGS__)))
#define HOLDS(path, ...) cr_assert_str_eq(read_file(path), quoted(LINES(__VA_ARGS__)))

Test(wisdom, list_shows_each_device_and_size) {
    WRITE("in here/fill.wisdom", FILL_HEADER, RECORD("64, 1", "1000", 2), "junk\n",
          RECORD("128, 2", "1000, 1", 0.5), OF_SOURCE("old", 1, "32, 1", "20, 30", 3),
          OF_SOURCE("new", 2, "32, 1", "5000", 4), RECORD_ON("A\\u001b", 80, "32, 4", "7", 1),
          ON_CPU);
    cr_assert_str_eq(kltune(0, "wisdom list 'in here' | tr -s ' '"),
                     "fill: 6 records and 1 unreadable line in in here/fill.wisdom\n"
                     " A?: 1 size\n"
                     " 7 1 ms {threads=32, ITEMS=4}\n"
                     " Fake GPU: 3 sizes\n"
                     " 20x30 3 ms {threads=32, ITEMS=1}, source old\n"
                     " 1000 500 us {threads=128, ITEMS=2}, best of 2\n"
                     " 5000 4 ms {threads=32, ITEMS=1}, source new\n"
                     " Fake GPU (CPU): 1 size\n"
                     " 10 50 ms {threads=1, ITEMS=1}\n");
    WRITE("in here/bad.wisdom", "{}\n");
    const char *output = kltune(1, "wisdom list 'in here'");
    CONTAINS(output, "bad.wisdom:1: expected a header");
    CONTAINS(output, "fill: 6 records");
}

Test(wisdom, merge_keeps_the_faster_and_what_the_output_had) {
    WRITE("out", FILL_HEADER, RECORD("1, 1", "10", 1), RECORD("2, 1", "20", 9));
    WRITE("a", FILL_HEADER, RECORD("3, 1", "10, 1, 1", 2), RECORD("4, 1", "20", 3), ON_CPU);
    WRITE("b", FILL_HEADER, RECORD_ON("Other", 80, "5, 1", "10", 7), RECORD("6, 1", "20", 4));
    CONTAINS(kltune(0, "wisdom merge a b -o out"), "4 records; 3 dropped");
    HOLDS("out", FILL_HEADER, RECORD("1, 1", "10", 1), RECORD("4, 1", "20", 3), ON_CPU,
          RECORD_ON("Other", 80, "5, 1", "10", 7));
}

#define UNDER_NVRTC(version, bake, time)                                                           \
    "{\"tunable_parameters\": [\"kl_bake\"], \"config\": [" #bake "], \"problem_size\": [1" #bake  \
    "], \"time\": " #time ", \"environment\": {\"nvrtc_version\": " #version "}}\n"

Test(wisdom, merge_keeps_a_variant_for_each_nvrtc) {
    WRITE("a", FILL_HEADER, UNDER_NVRTC(12080, 1, 1), UNDER_NVRTC(13000, 1, 2),
          UNDER_NVRTC(13000.0, 1, 3), UNDER_NVRTC(12080, 0, 1), UNDER_NVRTC(13000, 0, 2));
    CONTAINS(kltune(0, "wisdom merge a -o out"), "3 records; 2 dropped");
    const char *listed = kltune(0, "wisdom list out");
    CONTAINS(listed, "{kl_bake=1}, NVRTC 12.8\n");
    SAME(occurrences(listed, "NVRTC"), 2);
}

Test(wisdom, merge_tells_unnamed_devices_apart) {
    WRITE("a", FILL_HEADER, RECORD_ON("", 80, "1, 1", "10", 1), RECORD_ON("", 90, "2, 1", "10", 2));
    CONTAINS(kltune(0, "wisdom merge a -o out"), "2 records");
}

Test(wisdom, merge_keeps_the_best_of_every_source_whatever_the_dates) {
    WRITE("a", FILL_HEADER, OF_SOURCE("new", 3, "1, 1", "10", 5),
          OF_SOURCE("new", 1, "2, 1", "10", 4));
    WRITE("b", FILL_HEADER, OF_SOURCE("old", 2, "3, 1", "10", 1), RECORD("4, 1", "10", 2),
          OF_SOURCE("old", 2, "5, 1", "20", 1));
    kltune(0, "wisdom merge a b -o out");
    HOLDS("out", FILL_HEADER, OF_SOURCE("new", 1, "2, 1", "10", 4),
          OF_SOURCE("old", 2, "3, 1", "10", 1), RECORD("4, 1", "10", 2),
          OF_SOURCE("old", 2, "5, 1", "20", 1));
}

Test(wisdom, merge_lines_up_columns) {
    WRITE("a", FILL_HEADER, RECORD("64, 1", "10", 1));
    WRITE("b", HEADER("`ITEMS`, `threads`", "") "\n", RECORD("2, 128", "20", 1));
    WRITE("c", HEADER("`scale`, `threads`", "") "\n", RECORD("0.1, 256", "30", 1));
    kltune(0, "wisdom merge a b c -o out");
    HOLDS("out", HEADER("`threads`, `ITEMS`, `scale`", "") "\n", RECORD("64, 1, null", "10", 1),
          RECORD("128, 2, null", "20", 1), RECORD("256, null, 0.1", "30", 1));
}

Test(wisdom, merge_loses_nothing_else_and_repeats_nothing) {
    WRITE("a", "\xEF\xBB\xBF# first\r\n", HEADER("`threads`, `ITEMS`", "") " // why\r\n",
          "{`config`: [1, 1], `problem_size`: [10], `time`: 9} # by hand\r\n", "{broken\r\n");
    WRITE("b", HEADER("`ITEMS`, `threads`", ", `owner`: `lab`") "\n", "# rule\n# rule\n",
          "{`config`: [2, 8], `problem_size`: [10], `time`: 1, `watts`: [7]} // mine");
    for (int round = 0; round < 2; round++) {
        kltune(0, round ? "wisdom merge out b a -o out" : "wisdom merge a b -o out");
        HOLDS("out", HEADER("`threads`, `ITEMS`", ", `owner`: `lab`") "\n", "# first\n// why\n",
              "# {`config`: [1, 1], `problem_size`: [10], `time`: 9} # by hand\n", "{broken\n",
              "# rule\n# rule\n",
              "{`config`: [8, 2], `problem_size`: [10], `time`: 1, `watts`: [7]} // mine\n");
    }
}

Test(wisdom, a_line_that_libkl_skips_never_wins_or_comes_alive) {
    WRITE("a", FILL_HEADER, RECORD("64, 1", "10", 5), RECORD("[1], 1", "10", 1),
          "{`config`: [1, 1], `problem_size`: [10], `time`: 1} and more\n",
          RECORD("1, 2, 3", "10", 1));
    WRITE("b", HEADER("`extra`", "") "\n", RECORD("7", "20", 1));
    for (int round = 0; round < 2; round++) {
        CONTAINS(kltune(0, "wisdom merge a b -o out"), "2 records");
        CONTAINS(read_file("out"), RECORD("64, 1, null", "10", 5) RECORD("[1], 1", "10", 1));
        CONTAINS(read_file("out"), "\n# " RECORD("1, 2, 3", "10", 1));
        SAME(occurrences(read_file("out"), "\n"), 6);
    }
}

Test(wisdom, merge_refuses_what_does_not_fit_and_changes_nothing) {
    WRITE("out", FILL_HEADER, RECORD("1, 1", "10", 1));
    WRITE("other", HEADER("`a`", ", `key`: `axpy`") "\n");
    WRITE("twice", HEADER("`a`, `a`", "") "\n");
    WRITE("energy", HEADER("`a`", ", `objective`: `energy`") "\n");
    CONTAINS(kltune(1, "wisdom merge other -o out"), "other is wisdom for 'axpy', not 'fill'");
    CONTAINS(kltune(1, "wisdom merge out other -o new"), "other is wisdom for 'axpy', not 'fill'");
    CONTAINS(kltune(1, "wisdom merge twice -o out"), "twice:1: ");
    CONTAINS(kltune(1, "wisdom merge energy -o out"), "energy:1: ");
    CONTAINS(kltune(1, "wisdom merge absent -o out"), "cannot read absent");
    HOLDS("out", FILL_HEADER, RECORD("1, 1", "10", 1));
    cr_assert_str_eq(shell("ls").output, "energy\nother\nout\ntwice\n");
}

Test(wisdom, any_merge_keeps_the_least_time_with_its_own_values) {
    enum {
        SIZES = 30
    };
    int least[SIZES] = {0};
    for (int file = 0; file < 4; file++) {
        const char *text = file % 2 ? HEADER("`ITEMS`, `threads`", "") "\n" : FILL_HEADER;
        for (int i = 0; i < 40; i++) {
            int size = (int)random_below(SIZES), time = (int)random_below(500) + 1;
            text = text_of("%s{`config`: [%d, %d], `problem_size`: [%d], `time`: %d}\n", text,
                           file % 2 ? -time : time, file % 2 ? time : -time, size + 1, time);
            least[size] = least[size] && least[size] < time ? least[size] : time;
        }
        WRITE(text_of("%d.wisdom", file), text);
    }
    kltune(0, "wisdom merge ?.wisdom -o out");
    const char *merged = read_file("out");
    for (int size = 0; size < SIZES; size++) {
        SAME(occurrences(merged, text_of("[%d]", size + 1)), least[size] != 0);
        if (least[size])
            CONTAINS(merged, text_of("[%d, %d], \"problem_size\": [%d], \"time\": %d}", least[size],
                                     -least[size], size + 1, least[size]));
    }
}

Test(wisdom, many_writers_of_one_file_lose_nothing) {
    enum {
        WRITERS = 32
    };
    /* A large file takes long enough to rewrite that the writers overlap. */
    WRITE("out", FILL_HEADER);
    shell("seq 1001 1300 | sed 's/.*/{\"config\": [1, 1], \"problem_size\": [&], \"time\": 1}/' "
          ">>out");
    for (int i = 1; i <= WRITERS; i++)
        WRITE(text_of("%d.wisdom", i), FILL_HEADER, text_of(RECORD("1, 1", "%d", 1), i));
    outcome result = shell("ls *.wisdom | xargs -P 0 -n 1 \"$KLTUNE\" wisdom merge -o out");
    cr_assert_eq(result.status, 0, "%s", result.output);
    CONTAINS(kltune(0, "wisdom list out"), text_of("fill: %d records in", 300 + WRITERS));
    cr_assert_str_eq(shell("ls out*").output, "out\n");
}

Test(wisdom, a_rewrite_keeps_the_link_and_the_mode) {
    WRITE("real", FILL_HEADER);
    WRITE("a", FILL_HEADER, RECORD("1, 1", "10", 1));
    shell("chmod 640 real; ln -s real link");
    kltune(0, "wisdom merge a -o link");
    HOLDS("real", FILL_HEADER, RECORD("1, 1", "10", 1));
    cr_assert_str_eq(shell("stat -c %a real; readlink link").output, "640\nreal\n");
}

Test(wisdom, prune_says_what_it_would_drop_and_then_drops_that) {
    WRITE("fill.wisdom", FILL_HEADER, RECORD("1, 1", "10", 2), RECORD("2, 1", "10", 1), "# note\n",
          OF_SOURCE("old", 1, "3, 1", "20", 1), OF_SOURCE("new", 2, "4, 1", "20", 2), "junk\n");
    const char *before = read_file("fill.wisdom");
    const char *account = "fill.wisdom:2: Fake GPU, size 10, 2 ms: beaten by line 3\n";
    cr_assert_str_eq(kltune(0, "wisdom prune fill.wisdom"),
                     text_of("%swould drop 1 of 4 records; --apply does it\n", account));
    HOLDS("fill.wisdom", before);
    cr_assert_str_eq(kltune(0, "wisdom prune fill.wisdom --apply"),
                     text_of("%sdropped 1 of 4 records\n", account));
    HOLDS("fill.wisdom", FILL_HEADER, RECORD("2, 1", "10", 1), "# note\n",
          OF_SOURCE("old", 1, "3, 1", "20", 1), OF_SOURCE("new", 2, "4, 1", "20", 2), "junk\n");
}

Test(wisdom, prune_drops_a_device_and_leaves_other_files_untouched) {
    WRITE("a.wisdom", FILL_HEADER, RECORD_ON("Old GPU", 70, "1, 1", "10", 2), ON_CPU);
    WRITE("b.wisdom", "# above\r\n", FILL_HEADER, RECORD("1, 1", "10", 2));
    CONTAINS(kltune(0, "wisdom prune --device Old"), "no record is of the device 'Old'");
    CONTAINS(kltune(0, "wisdom prune --device 'Old GPU' --device 'Fake GPU (CPU)' --apply"),
             "dropped 2 of 3");
    HOLDS("a.wisdom", FILL_HEADER);
    HOLDS("b.wisdom", "# above\r\n", FILL_HEADER, RECORD("1, 1", "10", 2));
}

Test(wisdom, wrong_calls) {
    CONTAINS(kltune(2, "wisdom"), "list, merge or prune");
    CONTAINS(kltune(2, "wisdom lust"), "list, merge or prune");
    CONTAINS(kltune(2, "wisdom merge a"), "-o FILE");
    CONTAINS(kltune(2, "wisdom list --apply"), "unknown option");
    CONTAINS(kltune(1, "wisdom list"), "no .wisdom file in '.'");
    CONTAINS(kltune(0, "wisdom --help"), "--apply");
}
