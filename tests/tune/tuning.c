#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "fixture.h"

SUITE(tuning);

static kl_selection selection_of_update(void) {
    kl_selection chosen;
    kl_wisdom_reload();
    OK(kl_kernel_selection(kl_handle_update(), NULL, KL_ARGS(0.1F, N, NULL, NULL), &chosen));
    return chosen;
}

Test(tuning, the_winner_is_selected_and_is_in_the_cache) {
    capture_update();
    CONTAINS(kltune(0, "update_*"), "7 configurations, exhaustive search");
    SAME(in_journals(MEASURED), 7);
    LACKS(shell("cat kltune-journals/*").output, "reason");
    /* Two binaries serve the seven. */
    SAME(strtol(shell("grep measured kltune-journals/* | grep -cv 'compile_time\": 0.0,'").output,
                NULL, 10),
         2);
    kl_configure_strict(true);
    SAME(selection_of_update().match, KL_MATCH_EXACT);
    CONTAINS(selection_of_update().config, "EFFORT=0");
    run_update(N);
    const char *wisdom = read_file("update.wisdom");
    CONTAINS(wisdom, "\"noise\": ");
    CONTAINS(wisdom, "\"gain\": ");
    CONTAINS(wisdom, "\"source_hash\": ");
    CONTAINS(kltune(0, "update_1000.json"), "skipped");
    cr_assert_str_eq(read_file("update.wisdom"), wisdom);
}

Test(tuning, faults_hangs_and_wrong_results_do_not_win) {
    OK(kl_kernel_capture_next(kl_handle_flawed()));
    OK(kl_launch_flawed(NULL, N, numbers(N, -5000, false), numbers(N, 7, false)));
    const char *output = kltune(0, "flawed_1000.json");
    CONTAINS(output, "{MODE=8} takes");
    CONTAINS(output, "verification rejects most of the space (4 of the 6");
    CONTAINS(read_file("flawed.wisdom"), "\"config\": [8]");
    static const char *const lines[] = {
        "[1], \"status\": \"fault\"",
        "[2], \"status\": \"timeout\"",
        "[3], \"status\": \"wrong\", \"reason\": \"1 of 1000 elements of 'out' differ",
        "[4], \"status\": \"wrong\", \"reason\": \"500 of 1000 elements of 'out' differ",
        "first element 500: -4500, not 508",
        "[5], \"status\": \"wrong\", \"reason\": \"it writes into the input 'in'",
        "[6], \"status\": \"wrong\", \"reason\": \"it writes past the end of 'out'",
        "[7], \"status\": \"compile\"",
        "this mode does not compile",
    };
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        CONTAINS(shell("cat kltune-journals/*").output, lines[i]);
}

static size_t wrong_in(const char *arguments) {
    shell("rm -rf kltune-journals");
    kltune(0, text_of("--force %s", arguments));
    return in_journals("\"status\": \"wrong\"");
}

Test(tuning, tolerances_follow_the_type_the_scale_the_spec_and_the_flags) {
    const size_t twice = 2 * (size_t)N;
    OK(kl_configure_capture("*"));
    OK(kl_launch_inexact_f32(NULL, N, numbers(N, 0, false)));
    OK(kl_launch_inexact_f64(NULL, N, numbers(twice, 0, false)));
    OK(kl_launch_tolerant(NULL, N, numbers(N, 0, false)));
    SAME(wrong_in("inexact_f32_1000.json"), 2);
    SAME(in_journals("of 1000 elements of 'out' differ by more than atol"), 2);
    SAME(wrong_in("inexact_f64_1000.json"), 3);
    SAME(wrong_in("tolerant_1000.json"), 1);
    SAME(wrong_in("tolerant_1000.json --rtol 0.02"), 0);
    SAME(wrong_in("inexact_f32_1000.json --no-verify"), 0);
    CONTAINS(read_file("inexact_f32.wisdom"), "\"verified\": false");
    CONTAINS(kltune(1, "-f inexact_f32_1000.json --atol 1e31"),
             "changes nothing by more than the tolerance");
}

Test(tuning, sentinels_small_updates_and_neighbours_hide_no_error) {
    float *shared = numbers(2 * (size_t)N, 1, true);
    OK(kl_kernel_capture_next(kl_handle_subtle()));
    OK(kl_launch_subtle(NULL, N, INFINITY, numbers(N, 7, true), numbers(N, 1, true), shared,
                        (int *)shared + N));
    CONTAINS(kltune(0, "subtle_1000.json"), "{MODE=0} takes");
    SAME(in_journals("elements of 'depth' differ"), 1);
    SAME(in_journals("it leaves 500 of the 1000 elements of 'state'"), 1);
    SAME(in_journals("elements of 'indices' differ"), 1);
}

Test(tuning, a_captured_configuration_that_disagrees_with_the_default_is_refused) {
    OK(kl_kernel_capture_next(kl_handle_inexact_f32()));
    OK(kl_launch_inexact_f32_with(POLICY(.config = "ERROR=0.01"), N, numbers(N, 0, false)));
    CONTAINS(kltune(1, "inexact_f32_1000.json"), "disagrees with the captured one, {ERROR=0.01}");
    SAME(count_files("*.wisdom"), 0);
}

Test(tuning, a_compiler_that_cannot_run_is_not_blamed_on_the_configurations) {
    capture_update();
    setenv("KERNEL_LAUNCHER_LOCATION", "host", 1);
    kltune(0, "update_1000.json -n 1 -i 1");
    outcome result = shell("TMPDIR=\"$PWD/absent\" \"$KLTUNE\" -f update_1000.json");
    SAME(result.status, 1);
    SAME(in_journals("\"status\": \"compile\""), 0);
}

Test(tuning, a_capture_that_changed_nothing_is_verified_with_other_data) {
    OK(kl_kernel_capture_next(kl_handle_flawed()));
    OK(kl_launch_flawed(NULL, N, numbers(N, 8, false), numbers(N, 7, false)));
    edit_file("flawed_1000.json", "MODE == HANGS &&", "false &&");
    /* Only the leader is probed, so noise must not put a sound one ahead. */
    edit_file("flawed_1000.json", "? 2000 : MODE == FAST ? 100",
              "|| MODE == HANGS ? 20000 : MODE == FAST ? 5000");
    kltune(0, "flawed_1000.json");
    CONTAINS(shell("grep -F '[4]' kltune-journals/*").output, "\"status\": \"wrong\"");
    LACKS(read_file("flawed.wisdom"), "\"config\": [4]");
}

Test(tuning, a_launch_that_does_not_repeat_is_refused) {
    capture_update();
    edit_file("update_1000.json", "* SCALE", "* SCALE + 1");
    CONTAINS(kltune(1, "update_1000.json"), "does not repeat its own launch");
    SAME(count_files("*.wisdom"), 0);
}

Test(tuning, resumes_and_measures_only_what_is_new) {
    capture_update();
    kltune(0, "update_1000.json -n 3");
    SAME(in_journals(MEASURED), 3);
    CONTAINS(kltune(0, "update_1000.json -f"), "3 in the journal");
    SAME(in_journals(MEASURED), 7);
    edit_file("update_1000.json", "     256\n", "     256, 512\n");
    edit_file("update_1000.json", "__constant__", "// a comment\\n__constant__");
    kltune(0, "update_1000.json -f");
    SAME(in_journals(MEASURED), 8);
    edit_file("update_1000.json", "i >= n", "n <= i");
    kltune(0, "update_1000.json -f");
    SAME(in_journals(MEASURED), 16);

    SAME(occurrences(read_file("update.wisdom"), "\"config\""), 1);
}

Test(tuning, a_new_configuration_reaches_the_finals_if_the_journal_is_from_a_faster_day) {
    capture_update();
    kltune(0, "update_1000.json");
    SAME(shell("sed -i 's/\"time\": [^,]*/\"time\": 1e-9/' kltune-journals/*.journal").status, 0);
    edit_file("update_1000.json", "     256\n", "     256, 512\n");
    kltune(0, "update_1000.json -f");
    SAME(in_journals("\"final\", \"config\": [512, 0]"), 1);
}

Test(tuning, survives_an_interrupt_and_a_kill_in_a_huge_space) {
    OK(kl_kernel_capture_next(kl_handle_wide()));
    OK(kl_launch_wide(NULL, N, numbers(N, 0, false)));
    static const char *const signals[] = {"INT", "KILL"};
    for (int i = 0; i < 2; i++) {
        outcome result = shell(
            text_of("\"$KLTUNE\" wide_1000.json -t 600 & until [ \"$(cat kltune-journals/* "
                    "2>/dev/null | wc -l)\" "
                    "-gt %zu ]; do kill -0 $! || exit; sleep 0.02; done; kill -%s $!; wait $!",
                    in_journals("\n") + 20, signals[i]));
        CONTAINS(result.output, i ? "in the journal" : "the same command resumes");
        SAME(count_files("*.wisdom"), 0);
    }
    size_t known = in_journals(MEASURED);
    CONTAINS(kltune(0, text_of("wide_1000.json -n %zu", known + 5)), "about ");
    SAME(in_journals(MEASURED), known + 5);
    cr_assert_str_empty(
        shell("grep -h measured kltune-journals/* | cut -d] -f1 | sort | uniq -d").output);
}

#define OTHER_RECORDS                                                                              \
    "# by hand\n" RECORD_ON("Elsewhere", 80, "0, 128", "1000", 0.5) "not a record\n"

Test(tuning, keeps_what_it_does_not_replace) {
    capture_update();
    write_file("out dir/update.wisdom",
               "\xEF\xBB\xBF{\"version\": \"1.0\", \"tunable_parameters\": [\"EFFORT\", "
               "\"threads\"], \"note\": 1}\r\n" OTHER_RECORDS);
    kltune(0, "update_1000.json -o 'out dir' -n 2");
    /* The other device's record is among the first that are tried. */
    CONTAINS(shell("grep measured out*/kltune-journals/*").output, "\"config\": [128, 0]");
    kltune(0, "update_1000.json --output 'out dir' --combine -i 2 -t 0:30 -s random --flush-l2");
    const char *wisdom = read_file("out dir/update.wisdom");
    CONTAINS(wisdom, "[\"EFFORT\", \"threads\"], \"note\": 1}\n" OTHER_RECORDS "{\"config\": [0, ");
    SAME(occurrences(wisdom, "\"config\""), 2);

    write_file("update.wisdom", FILL_HEADER);
    CONTAINS(kltune(1, "update_1000.json"), "is wisdom for 'fill', not 'update'");
    cr_assert_str_eq(read_file("update.wisdom"), FILL_HEADER);
}

Test(tuning, a_record_from_a_gpu_names_its_nvrtc) {
    capture_wide(1);
    use_fake_driver();
    kltune(0, "wide_1.json -n 1 --no-verify");
    CONTAINS(read_file("wide.wisdom"), "\"nvrtc_version\": 1");
}

Test(tuning, draws_a_bar_only_on_a_terminal) {
    OK(kl_kernel_capture_next(kl_handle_wide()));
    OK(kl_launch_wide(NULL, N, numbers(N, 0, false)));
    LACKS(kltune(0, "wide_1000.json -t 1"), "\r");
    const char *output =
        shell("TERM=xterm script -qec '\"$KLTUNE\" wide_1000.json -f -t 1' /dev/null").output;
    CONTAINS(output, "\r[");
    CONTAINS(output, " left");
}

#define PARAMETER(name) "{\"operator\": \"parameter\", \"operands\": [\"" name "\"]}"

Test(tuning, reads_a_capture_as_kernel_launcher_writes_it) {
    write_file("add.cu",
               "#include \"step.h\"\ntemplate <typename T> __global__ void add(int n, T *data) { "
               "if (threadIdx.x < n) data[threadIdx.x] += STEP + BIAS + (FAST ? 0 : 0); }");
    write_file("step.h", "#define STEP 1");
    write_file("data/before.bin", "abcd");
    write_file("data/after.bin", "cdef");
    SAME(shell("gzip data/before.bin").status, 0);
    write_file(
        "add_4.json",
        "\xEF\xBB\xBF{\"key\": \"add\", \"problem_size\": [4, 1, 1], \"environment\": {},\r\n"
        "\"config_space\": {\"parameters\": ["
        "{\"name\": \"threads\", \"values\": [2, 4, 2048], \"priors\": [1.0, 1.0, 1.0], "
        "\"default\": 4},"
        "{\"name\": \"fast\", \"values\": [false, true], \"priors\": [1.0, 1.0], \"default\": "
        "true}],"
        "\"restrictions\": [{\"operator\": \"<=\", \"operands\": [" PARAMETER(
            "threads") ","
                       "{\"operator\": \"device_attribute\", \"operands\": "
                       "[\"MAX_THREADS_PER_BLOCK\"]}]}]},"
                       "\"kernel\": {\"file\": \"add.cu\", \"name\": \"add\", \"compile_flags\": "
                       "[\"\"], \"shared_memory\": 0,"
                       "\"headers\": [{\"file\": \"bias.h\", \"content\": \"#define BIAS 1\"}], "
                       "\"template_args\": [\"char\"],"
                       "\"defines\": {\"FAST\": " PARAMETER(
                           "fast") "}, \"block_size\": [" PARAMETER("threads") ", 1, 1],"
                                                                               "\"grid_size\": "
                                                                               "[{\"operator\": "
                                                                               "\"/\", "
                                                                               "\"operands\": "
                                                                               "[{\"operator\": "
                                                                               "\"problem_size\", "
                                                                               "\"operands\": "
                                                                               "[0]}, 4]}, 1, 1]},"
                                                                               "\"arguments\": "
                                                                               "[{\"type\": "
                                                                               "\"int\", \"kind\": "
                                                                               "\"scalar\", "
                                                                               "\"data\": [4, 0, "
                                                                               "0, 0]},"
                                                                               "{\"type\": "
                                                                               "\"char*\", "
                                                                               "\"kind\": "
                                                                               "\"array\", "
                                                                               "\"hash\": \"0\", "
                                                                               "\"file\": "
                                                                               "\"before.bin.gz\", "
                                                                               "\"reference_file\":"
                                                                               " \"after.bin\"}]}");
    CONTAINS(kltune(0, "add_4.json --data-dir data --strategy block --conflict overwrite"),
             "{threads=4, ");
    SAME(in_journals(MEASURED), 4);
    SAME(in_journals("\"wrong\""), 2);
}

Test(tuning, a_damaged_capture_is_named) {
    capture_update();
    const char *whole = read_file("update_1000.json");
    SAME(shell("ln -s \"$KLTUNE\" link").status, 0);
    static const char *const cases[][3] = {
        {"\"kernel\"", "kernel", ": not JSON"},
        {"\"kernel\"", "\"other\"", "this is not a capture"},
        {"\"capture_version\": 1", "\"capture_version\": 3", "needs a newer kltune"},
        {"\"file\": \"update_", "\"file\": \"x/../../update_", "is outside the data folder"},
        {"\"file\": \"update_", "\"file\": \"/update_", "is outside the data folder"},
        {"\"file\": \"update_", "\"file\": \"link\", \"x\": \"", "is outside the data folder"},
        {"\"file\": \"update_", "\"file\": \"gone_", "cannot read gone_"},
        {"\"size\": 4000", "\"size\": 4004", "argument 'y': update_"},
        {"\"xxh128\": \"", "\"xxh128\": \"0", "is damaged"},
        {"\"operator\": \"*\"", "\"operator\": \"**\"",
         "in \"restrictions\": there is no operator '**'"},
        {"\"default\": 32", "\"default\": 33", "is not among its values"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_file("bad.json", whole);
        edit_file("bad.json", cases[i][0], cases[i][1]);
        const char *output = kltune(1, "bad.json");
        CONTAINS(output, "kltune: error: bad.json:");
        CONTAINS(output, cases[i][2]);
    }
    SAME(count_files("*.wisdom"), 0);
    kltune(1, "bad.json update_1000.json -n 1");
    SAME(count_files("*.wisdom"), 1);
    static const char *const wrong_calls[] = {"",
                                              "a.json --time 1,5",
                                              "a.json -s best",
                                              "a.json -n 0",
                                              "a.json --shard 2/2",
                                              "a.json --devices 0,",
                                              "run ./app"};
    for (size_t i = 0; i < sizeof wrong_calls / sizeof *wrong_calls; i++)
        CONTAINS(kltune(2, wrong_calls[i]), "kltune: error: ");
}

Test(tuning, run_tunes_what_takes_the_time_and_only_once) {
    /* So far apart that no pause in the light launch can give it a share worth tuning. */
    write_file("job", "\"$TUNED_APP\" 256 30000; \"$TUNED_APP\" 32 1\n");
    const char *output = kltune(0, "run -t 60 -o wisdom -- sh job");
    CONTAINS(output, "to capture update@256\n");
    CONTAINS(output, "takes too little time");
    cr_assert_str_eq(shell("ls wisdom").output, "kltune-journals\nupdate.wisdom\n");
    CONTAINS(read_file("wisdom/update.wisdom"), ", 0], \"problem_size\": [256, 1, 1]");
    CONTAINS(kltune(0, "run -t 5 -o wisdom -- \"$TUNED_APP\" 256 2000"), "is tuned already");
    output =
        shell("KERNEL_LAUNCHER_WISDOM=wisdom \"$KLTUNE\" run -o fresh -- \"$TUNED_APP\" 256 2000")
            .output;
    CONTAINS(output, "--force tunes it again.\n\nNo kernel got new wisdom");
    CONTAINS(kltune(1, "run -- false"), "ended with status 1");
    CONTAINS(kltune(1, "run -- true"), "no launch of true was timed");
    CONTAINS(kltune(1, "run -- ./absent"), "cannot run ./absent");
}

Test(tuning, the_profile_counts_launches_compiles_and_hits) {
    const char *command =
        "KERNEL_LAUNCHER_LOG=off KERNEL_LAUNCHER_PROFILE=1 \"$TUNED_APP\" 500 100";
    for (int hits = 0; hits < 2; hits++) {
        const char *row = strstr(shell(command).output, "\nupdate ");
        double numbers[7];
        cr_assert(row);
        char *end = (char *)row + strlen("\nupdate ");
        for (size_t i = 0; i < 7; i++, end++)
            numbers[i] = strtod(end, &end);
        SAME(numbers[0], 500);
        SAME(numbers[1], 100);
        cr_assert_gt(numbers[2], 0);
        SAME(numbers[4], !hits);
        SAME(numbers[6], hits);
        cr_assert(strncmp(end, " default", 8) == 0);
    }
}

Test(tuning, heavy_headers_are_precompiled_for_all_but_the_finalists) {
    write_file("k.json",
               "{\"key\": \"k\", \"problem_size\": [1], \"arguments\": [{\"type\": \"int\", "
               "\"kind\": \"scalar\", \"data\": [1, 0, 0, 0]}], \"config_space\": "
               "{\"parameters\": [{\"name\": \"v\", \"values\": [1, 2, 3]}]}, \"kernel\": "
               "{\"name\": \"k\", \"block_size\": [1], \"defines\": {\"V\": " PARAMETER(
                   "v") "},"
                        "\"source\": \"#include <cuda_fp16.h>\\n__device__ __half h; __global__ "
                        "void k(int) { h = V; }\"}}");
    const char *fake_driver = getenv("FAKE_DRIVER");
    if (fake_driver)
        setenv("LD_LIBRARY_PATH", fake_driver, 1);
    setenv("KERNEL_LAUNCHER_LOCATION", "device", 1);
    setenv("KERNEL_LAUNCHER_LOG", "debug", 1);
    setenv("KERNEL_LAUNCHER_CACHE", "off", 1);
    const char *output = kltune(0, "k.json --no-verify -j 1");
    if (strstr(output, "unrecognized option --pch"))
        cr_skip_test("this NVRTC has no precompiled headers");
    SAME(occurrences(output, "creating precompiled header"), 1);
    SAME(occurrences(output, "using precompiled header"), 2);
    LACKS(kltune(0, "k.json --no-verify -j 1 --no-pch -f --journals other -n 2"), "precompiled");
}

Test(tuning, works_with_odd_paths_and_a_comma_decimal_locale) {
    outcome made = shell("mkdir 'tëmp dir' && localedef -i de_DE -f UTF-8 ./comma");
    const char *here = shell("printf %s \"$PWD\"").output;
    setenv("LOCPATH", here, 1);
    setenv("LC_ALL", "comma", 1);
    cr_assert(setlocale(LC_NUMERIC, "comma"), "%s", made.output);
    setenv("TMPDIR", text_of("%s/tëmp dir", here), 1);
    setenv("KERNEL_LAUNCHER_CACHE", "cäche dir", 1);
    setenv("KERNEL_LAUNCHER_DIR", "cäptures 一", 1);
    setenv("KERNEL_LAUNCHER_WISDOM", "wïsdom dir", 1);
    OK(kl_kernel_capture_next(kl_handle_tolerant()));
    OK(kl_launch_tolerant_with(POLICY(.config = "ERROR=0.001"), N, numbers(N, 0, false)));
    CONTAINS(kltune(0, "c*ptures*/*.json -o 'wïsdom dir' -t 60.5"), "} takes");
    kltune(0, "report 'wïsdom dir' -o 'wïsdom dir/päge.html'");
    kl_selection chosen;
    OK(kl_kernel_selection(kl_handle_tolerant(), NULL, KL_ARGS(N, NULL), &chosen));
    SAME(chosen.match, KL_MATCH_EXACT);
    LACKS(logged(), "warning");
    cr_assert_str_empty(shell("ls t*mp*").output);
}

Test(tuning, without_a_time_the_search_stops_by_itself) {
    capture_wide(1);
    CONTAINS(kltune(0, "wide_1.json"), "the search stops, since the last 130 tried");
    cr_assert_geq(in_journals(MEASURED), 131);
}

Test(tuning, run_ends_a_program_that_would_go_on_for_hours) {
    write_file("job", "\"$TUNED_APP\" 256 100000000000; echo finished\n");
    const char *output = kltune(0, "run --profile-time 1 -n 3 -o 'my wisdom' -- sh job \"it's\"");
    SAME(occurrences(output, "files that it writes may be incomplete"), 2);
    CONTAINS(output, "All these kernels together");
    CONTAINS(output, "KERNEL_LAUNCHER_WISDOM=$PWD/'my wisdom' sh job 'it'\\''s'\n");
    cr_assert_neq(shell("grep -qs '^100000000000' -z /proc/*/cmdline").status, 0);
}

Test(tuning, run_ends_a_script_of_short_programs_and_its_orphans) {
    write_file("job", "(sleep 987654 &); while :; do \"$TUNED_APP\" 256 20; done\n");
    CONTAINS(kltune(0, "run --profile-time 1 -n 2 -o wisdom -- sh job"), "All these kernels");
    cr_assert_neq(shell("grep -qs '^987654$' -z /proc/*/cmdline").status, 0);
}

Test(tuning, an_interrupt_ends_all_of_the_program) {
    write_file("job", "sleep 876543 & kill $PPID; wait\n");
    CONTAINS(shell("\"$KLTUNE\" run -- sh job").output, "interrupted");
    cr_assert_neq(shell("grep -qs '^876543$' -z /proc/*/cmdline").status, 0);
}

Test(tuning, a_script_sees_its_orphans_end) {
    write_file("job",
               "(true & echo $! >pid); while kill -0 $(cat pid); do sleep 0.01; done; exit 7\n");
    CONTAINS(kltune(1, "run -- timeout 60 sh job"), "ended with status 7");
}

Test(tuning, run_fails_if_it_can_capture_nothing) {
    write_file("job", "test -e ran || \"$TUNED_APP\" 256 20; touch ran\n");
    CONTAINS(kltune(1, "run -- sh job"), "could not be captured");
}

Test(tuning, run_says_that_a_pipe_serves_only_once) {
    write_file("job", "read size && \"$TUNED_APP\" $size 20\n");
    CONTAINS(shell("echo 256 | \"$KLTUNE\" run -- sh job").output, "give it a file with '<'");
}

Test(tuning, run_lets_a_program_finish_if_asked_or_if_it_soon_will) {
    write_file("job", "\"$TUNED_APP\" 256 200; sleep $1; echo finished\n");
    /* Fills the cache, so that a slow compiler does not make the first run a long one. */
    shell("sh job 0");
    SAME(occurrences(kltune(0, "run -n 2 -o a -- sh job 0.3"), "finished\n"), 2);
    SAME(occurrences(kltune(0, "run -n 2 -o b -- sh job 6"), "finished\n"), 1);
    SAME(occurrences(kltune(0, "run -n 2 -o c --finish -- sh job 3"), "finished\n"), 2);
}

Test(tuning, run_tunes_several_kernels_side_by_side) {
    const char *output = kltune(0, "run -j 8 -n 3 -o wisdom -- \"$TUNED_APP\" 256 900 3");
    cr_assert_lt(strstr(strstr(output, " search\n") + 1, " search\n"),
                 strstr(output, "written to"));
    for (int size = 254; size <= 256; size++)
        CONTAINS(read_file("wisdom/update.wisdom"), text_of("\"problem_size\": [%d, 1, 1]", size));
}

Test(tuning, run_gives_spare_time_back_to_a_search_that_stopped_for_another) {
    kltune(0, "run -j 1 -t 600 -n 300 -- \"$TUNED_APP\" 2 -4000 2");
    SAME(in_journals(MEASURED), 600);
}

Test(tuning, run_tunes_the_heaviest_even_if_the_time_runs_out) {
    const char *output = kltune(0, "run -j 1 -t 0.01 -o wisdom -- \"$TUNED_APP\" 256 900 3");
    const char *heaviest = strstr(strstr(output, "share"), "\nupdate ") + strlen("\nupdate ");
    CONTAINS(read_file("wisdom/update.wisdom"),
             text_of("\"problem_size\": [%ld, 1, 1]", strtol(heaviest, NULL, 10)));
    SAME(occurrences(output, "no time was left"), 2);
    CONTAINS(output, "run this again with --force");
}
