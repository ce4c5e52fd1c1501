/* Settings as people spell them. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

SUITE(settings);

/* What a process that launches these kernels has logged by the time that it has exited. */
static const char *log_of_a_run(void) {
    pid_t child = fork();
    if (child == 0) {
        kl_configure_log_callback(NULL, NULL);
        kl_configure_log(KL_LOG_WARNING);
        exit(!freopen("log", "w", stderr) || kl_launch_fill(NULL, 10, NULL) ||
             kl_launch_fill(NULL, 20, NULL) || kl_launch_extensible(NULL, 1, NULL));
    }
    int status;
    waitpid(child, &status, 0);
    cr_assert_eq(status, 0, "%s", read_file("log"));
    return read_file("log");
}

Test(settings, a_pin_that_matches_nothing_gets_one_warning) {
    setenv("KERNEL_LAUNCHER_CONFIG",
           "Fill: ITEMS=2; f*: ITEMS=2; fill: ITEMS=4; extensible: A=1;\r", 1);
    const char *log = log_of_a_run();
    SAME(occurrences(log, "warning"), 2);
    CONTAINS(log,
             "'Fill' matched no kernel with tunables that this program used; did you mean 'fill'?");
    CONTAINS(log, "'extensible' matched no kernel with tunables");
}

Test(settings, a_capture_pattern_that_matches_nothing_gets_one_warning) {
    setenv("KERNEL_LAUNCHER_CAPTURE", "fill , fil, fill@30", 1);
    setenv("KERNEL_LAUNCHER_CAPTURE_SKIP", "9", 1);
    const char *log = log_of_a_run();
    SAME(occurrences(log, "warning"), 2);
    CONTAINS(log, "KERNEL_LAUNCHER_CAPTURE: 'fil' matched no tuning key");
    CONTAINS(log, "'fill@30' matched no");
}

Test(settings, the_cache_switches_off_and_on) {
    setenv("KERNEL_LAUNCHER_CACHE", "False\r", 1);
    OK(kl_launch_fill(NULL, 10, NULL));
    cr_assert_str_eq(shell("ls").output, "");
    OK(kl_configure_cache("Yes"));
    OK(kl_launch_extensible(NULL, 1, NULL));
    cr_assert_str_eq(shell("ls").output, "klgen\n");
}

Test(settings, wisdom_is_found_among_spaces_and_capitals) {
    write_file("my wisdom/fill.WISDOM", FILL_HEADER RECORD("64, 2", "1024", 1));
    setenv("KERNEL_LAUNCHER_WISDOM", "other, my wisdom \r", 1);
    OK(kl_launch_fill(NULL, 1024, NULL));
    LAUNCHED(8, 64);
}
