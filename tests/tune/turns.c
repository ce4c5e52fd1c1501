/* `kltune run` holds a turn for as long as its program runs, which lets a test hold one. */
#include "fixture.h"

SUITE(turns);

#define SHARES "so they take turns"

/* `await WORDS FILE` ends the script if the last process in the background ends first. `hold` holds
 * a turn until the file `go` exists or its tuner is gone. */
#define SCRIPT                                                                                     \
    "await() { until grep -qs \"$1\" $2; do kill -0 $! || grep -qs \"$1\" $2 || { touch go; "      \
    "exit 1; }; sleep 0.02; done; }; "                                                             \
    "hold() { \"$KLTUNE\" run -- sh -c 'echo held >held; until [ -e go ] || ! kill -0 $PPID; do "  \
    "sleep 0.02; done; echo holder >>order' >holder 2>&1 & holder=$!; await held held; }; "

static const char *script(const char *commands) {
    outcome result = shell(text_of(SCRIPT "%s", commands));
    cr_assert_eq(result.status, 0, "%s\n%s", result.output, shell("cat holder log*").output);
    return result.output;
}

Test(turns, nothing_is_measured_in_the_turn_of_another_and_waiting_is_no_timeout) {
    capture_wide(1);
    script("\"$KLTUNE\" wide_1.json -t 600 --timeout 2 >log 2>&1 & "
           "tuner=$!; await measured 'kltune-journals/*'; hold; sleep 1; "
           "cat kltune-journals/* | wc -l >before; sleep 2; cat kltune-journals/* | wc -l >after; "
           "touch go; wait $holder; until [ $(cat kltune-journals/* | wc -l) -gt $(cat after) ]; "
           "do kill -0 $tuner || exit; sleep 0.02; done; kill $tuner; wait");
    cr_assert_str_eq(read_file("after"), read_file("before"));
    SAME(in_journals("\"status\": \"ok\""), in_journals(MEASURED));
    SAME(occurrences(read_file("log"), SHARES), 1);
}

Test(turns, come_in_the_order_in_which_they_were_asked_for) {
    use_fake_driver();
    script("hold; for i in 1 2 3 4; do TMPDIR=/$i \"$KLTUNE\" run -o out$i -- sh -c \"echo $i "
           ">>order\" >log$i 2>&1 & await 'take turns' log$i; done; touch go; wait");
    cr_assert_str_eq(read_file("order"), "holder\n1\n2\n3\n4\n");
}

Test(turns, are_for_one_gpu_and_a_long_wait_is_told) {
    capture_wide(2);
    use_fake_driver();
    const char *holder =
        script("hold; \"$KLTUNE\" wide_1.json -n 2 --no-verify --devices 1 >log1 2>&1 || exit; "
               "\"$KLTUNE\" wide_?.json -n 2 --no-verify >log0 2>&1 & await 'still waiting' log0; "
               "touch go; wait $! && wait && printf %s $holder");
    LACKS(read_file("log1"), "warning");
    CONTAINS(read_file("log0"), text_of("process %s to end its turn on Fake GPU", holder));
    SAME(occurrences(read_file("log0"), SHARES), 1);
    SAME(occurrences(read_file("log0"), "written to"), 2);
}

Test(turns, a_killed_or_stopped_tuner_blocks_no_other) {
    capture_wide(1);
    use_fake_driver();
    script("hold; \"$KLTUNE\" wide_1.json -n 2 --no-verify >log 2>&1 & await 'take turns' log; "
           "kill -KILL $holder; wait $!");
    CONTAINS(read_file("log"), "written to");
    script("rm held; hold; kill -STOP $holder; \"$KLTUNE\" wide_1.json -f -n 4 --no-verify >log "
           "2>&1; touch go; kill -CONT $holder; wait");
    SAME(occurrences(read_file("log"), "was stopped in its turn on Fake GPU"), 1);
    CONTAINS(read_file("log"), "written to");
}

Test(turns, ranks_of_one_program_do_not_wait_for_each_other) {
    use_fake_driver();
    script("hold; PMI_RANK=0 PMI_SIZE=2 \"$KLTUNE\" run -- sh -c 'echo rank >>order' >log 2>&1 & "
           "await 'error\\|waiting' log; touch go; wait");
    cr_assert_str_eq(read_file("order"), "rank\nholder\n");
}
