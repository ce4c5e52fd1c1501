/* Captures, tunes and checks one subject. Each step has a process, as each starts the driver. */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "planted.h"

/* For each step, so that a hang is reported. kltune may wait its whole 10 minutes for other tuners.
 */
enum {
    MOST_SECONDS = 900
};

/* Returns true in the child. The parent waits, and learns whether the child failed. */
static bool in_child(bool *failed) {
    const pid_t child = fork();
    MUST(child < 0);
    if (!child) {
        alarm(MOST_SECONDS);
        return true;
    }
    int status;
    MUST(waitpid(child, &status, 0) < 0);
    *failed = status != 0;
    return false;
}

static _Noreturn void capture(const subject *s) {
    MUST(kl_configure_capture_dir(".") || kl_configure_capture("planted"));
    result r = run_launch(s, create_kernel(s), &s->captured, NULL);
    free_result(&r);
    exit(0);
}

static _Noreturn void check(const subject *s, const char *config, outcome *o) {
    MUST(kl_configure_wisdom("wisdom"));
    kl_kernel *kernel = create_kernel(s);
    for (int number = 0; number < LAUNCHES; number++) {
        const launch l = choose_launch(s, number);
        describe_launch(s, &l, o->launch);
        /* Before each launch, the outcome says what it means if the process ends there. */
        o->verdict = BROKEN;
        strcpy(o->difference, "the default did not run");
        result expected = run_launch(s, kernel, &l, "");
        o->verdict = DIFFERS;
        strcpy(o->difference, "the launch failed, crashed or hung");
        result got = run_launch(s, kernel, &l, config);
        const bool is_tuned = strcmp(got.config, expected.config) != 0;
        const bool differs = results_differ(s, &expected, &got, o->difference);
        printf("%s: %s\n", o->launch, differs ? o->difference : got.config);
        o->tuned_launches += is_tuned;
        free_result(&expected);
        free_result(&got);
        if (differs)
            exit(1);
    }
    o->verdict = SAME;
    exit(0);
}

void judge(const subject *s, const char *kltune, const char *folder, outcome *o) {
    MUST(mkdir(folder, 0700) || chdir(folder) || mkdir("wisdom", 0700));
    const int log = open("log", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    MUST(log < 0 || dup2(log, STDOUT_FILENO) < 0 || dup2(log, STDERR_FILENO) < 0);
    bool failed = false;
    if (kltune) {
        describe_launch(s, &s->captured, o->launch);
        printf("captured: %s\n", o->launch);
        strcpy(o->difference, "the launch was not captured");
        if (in_child(&failed))
            capture(s);
        glob_t found;
        if (failed || glob("planted_*.json", 0, NULL, &found))
            return;
        if (in_child(&o->kltune_failed))
            MUST(execl(kltune, kltune, "-j", "1", "-o", "wisdom", found.gl_pathv[0], (char *)NULL));
        globfree(&found);
    }
    char pin[LINE];
    sprintf(pin, "TILE=%d", s->tiles[1]);
    strcpy(o->difference, "the kernel was not created");
    if (in_child(&failed))
        check(s, kltune ? NULL : pin, o);
}
