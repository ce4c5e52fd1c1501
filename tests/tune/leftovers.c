/* What signals and kills leave behind, and what export may replace. */
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

/* Without a device, a run that waits takes no turn, and so holds up no other. */
static void enter_without_device(void) {
    enter_location();
    setenv("KERNEL_LAUNCHER_LOCATION", "device", 1);
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
}

TestSuite(leftovers, .init = enter_without_device, .fini = leave_scratch);

/* `start` gives a command a process group, as a terminal would, and waits for the file `ready`.
 * slow-c++ makes a temporary file of its own, and hangs if its arguments match $HANG. */
static void script(const char *text) {
    write_file("slow-c++", "#!/bin/bash\n"
                           "[[ $* == $HANG ]] && mktemp && touch ready && exec sleep 100\n"
                           "exec c++ \"$@\"\n");
    SAME(chmod("slow-c++", 0700), 0);
    write_file(
        "script",
        text_of("set -m; mkdir -p tmp; export TMPDIR=$PWD/tmp\n"
                "await() { for i in {1..6000}; do \"$@\" && return; sleep .01; done; exit 9; }\n"
                "start() { rm -f ready; \"$@\" & pid=$!; await test -e ready; }\n"
                "stop() { kill -$1 -- -$pid; wait $pid; }\n"
                "is_free() { flock -n $1/lock true; }\n"
                "slowly() { start env KERNEL_LAUNCHER_CACHE=off CXX=./slow-c++ \"$@\"; }\n"
                "%s",
                text));
    outcome result = shell("env --default-signal bash script </dev/null");
    cr_assert_eq(result.status, 0, "%d from %s:\n%s", result.status, text, result.output);
}

#define WAITING_RUN "\"$KLTUNE\" run -o out -- sh -c 'touch ready; exec sleep 100'"

Test(leftovers, signals_to_kltune_run_leave_nothing) {
    static const char *const signals[] = {"INT", "TERM", "HUP", "PIPE"};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        script(text_of("start " WAITING_RUN "; kill -%s $pid; wait $pid; test $? = 1", signals[i]));
        SAME(count_files("out/*"), 0);
    }
}

Test(leftovers, an_ignored_hang_up_stays_ignored) {
    script("start nohup \"$KLTUNE\" run -o out -- sh -c "
           "'touch ready; until test -e go; do sleep .01; done; touch ended'\n"
           "kill -HUP -- -$pid; sleep .2; touch go; wait $pid; test -e ended");
}

Test(leftovers, a_run_removes_a_killed_ones_folder_once_its_program_has_ended) {
    script("start " WAITING_RUN "; folder=$(echo out/kltune-run-*)\n"
           "again() { \"$KLTUNE\" run -o out -- true; }\n"
           "again; test -d $folder; a=$?\n"
           "kill -KILL $pid; wait $pid; again; test -d $folder; b=$?\n"
           "stop KILL; await is_free $folder; again; test $a$b = 00");
    SAME(count_files("out/*"), 0);
}

Test(leftovers, only_our_own_folders_of_this_machine_are_removed) {
    script(
        "start " WAITING_RUN "; cd out; name=$(echo *); stop KILL; await is_free $name\n"
        "host=${name:11:8} boot=${name:19:8} one=0000000000000001 other=00000000\n"
        "for copy in $name.saved my-$name kltune-run-$one kltune-run-$other$other$one ../aim \\\n"
        "    kltune-run-$host$other$one kltune-run-$other$boot$one; do cp -r $name $copy; done\n"
        "ln -s ../aim kltune-run-$host$boot$one\n"
        "\"$KLTUNE\" run -- true\n"
        "for gone in $name kltune-run-$host$other$one kltune-run-$other$boot$one; do\n"
        "    test ! -e $gone || exit; done");
    SAME(count_files("out/*/lock"), 5);
}

Test(leftovers, another_users_folder_stays) {
    if (geteuid() != 0)
        return;
    script("start " WAITING_RUN "; stop KILL; await is_free out/*; chown -R 12345 out/*\n"
           "\"$KLTUNE\" run -o out -- true; test -e out/*/lock");
}

static void use_host(void) {
    setenv("KERNEL_LAUNCHER_LOCATION", "host", 1);
}

Test(leftovers, an_interrupted_tuner_leaves_nothing_of_its_compilers) {
    use_host();
    /* The first run caches the worker's own kernels, which are not to hang. */
    script("KERNEL_LAUNCHER_CAPTURE=update \"$TUNED_APP\" 64 1\n"
           "export CXX=./slow-c++\n"
           "\"$KLTUNE\" -n 1 -o first update_64.json || exit\n"
           "for signal in INT HUP; do HANG='*' start \"$KLTUNE\" -j 2 update_64.json\n"
           "    stop $signal; test -z \"$(ls tmp)\" || exit; done");
}

Test(leftovers, the_next_compile_removes_a_killed_programs_folder) {
    use_host();
    script("HANG='*' slowly \"$TUNED_APP\" 64 1\n"
           "\"$TUNED_APP\" 64 1; test -e tmp/kl-host-*/tmp.*; kept=$?\n"
           "stop KILL; test $kept = 0 && KERNEL_LAUNCHER_CACHE=off \"$TUNED_APP\" 64 1");
    SAME(count_files("tmp/*"), 0);
}

Test(leftovers, the_next_capture_removes_a_killed_ones_data) {
    use_host();
    pid_t hanging = fork();
    if (hanging == 0) {
        alarm(120);
        kl_kernel_capture_next(kl_handle_flawed());
        kl_launch_flawed_with(POLICY(.config = "MODE=2"), N, numbers(N, 0, true),
                              numbers(N, 1, true));
        _exit(1);
    }
    for (int waited = 0; waited < 6000 && count_files("kl-capture-*/flawed*.bin") < 2; waited++)
        usleep(10000);
    capture_wide(1);
    size_t while_alive = count_files("kl-capture-*/flawed*.bin");
    cr_assert(hanging > 0 && kill(hanging, SIGKILL) == 0 && waitpid(hanging, NULL, 0) == hanging);
    SAME(while_alive, 2);
    capture_update();
    SAME(count_files("kl-capture-*") + count_files("flawed*.bin"), 0);
}

Test(leftovers, export_replaces_only_an_unedited_script) {
    use_host();
    capture_update();
    capture_wide(1);
    kltune(0, "export update_1000.json -o tune.py");
    const char *written = read_file("tune.py");
    cr_assert_str_eq(kltune(0, "export update_1000.json"), written);
    static const struct {
        const char *change;
        bool is_replaced;
    } cases[] = {
        {"true", true},
        {"sed -i 's/$/\\r/' tune.py", true},
        {"\"$KLTUNE\" export wide_1.json -o tune.py", true},
        {"head -n -3 tune.py >old; mv old tune.py", true},
        {"\"$KLTUNE\" export wide_1.json | head -n -3 >tune.py", false},
        {"echo '# mine' >>tune.py", false},
        {"sed -i s/brute_force/brute_farce/ tune.py", false},
        {"printf 'notes\\0' >tune.py", false},
        {": >tune.py", false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        SAME(shell(text_of("%s && cp tune.py before", cases[i].change)).status, 0);
        const char *said = kltune(!cases[i].is_replaced, "export update_1000.json -o tune.py");
        if (!cases[i].is_replaced) {
            CONTAINS(said, "give another -o, or --force");
            SAME(shell("cmp tune.py before").status, 0);
            kltune(0, "export update_1000.json -o tune.py --force");
        }
        cr_assert_str_eq(read_file("tune.py"), written, "after %s", cases[i].change);
    }
    SAME(shell("ln -s tune.py link.py && mkfifo pipe").status, 0);
    kltune(0, "export wide_1.json -o link.py");
    SAME(shell("test -L link.py && grep -q wide tune.py").status, 0);
    CONTAINS(kltune(1, "export wide_1.json -f -o pipe"), "not a regular file");
    SAME(count_files("kl-draft*"), 0);
}
