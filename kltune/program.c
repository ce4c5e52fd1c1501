#include "program.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "addons/common/clock.h"
#include "base/file.h"
#include "child.h"
#include "diagnostics.h"
#include "folder.h"
#include "json.h"

enum {
    POLL_MICROSECONDS = 10000,
    LARGEST_STAT = 4096
};

/* Seconds between an interrupt and SIGTERM, and between that and SIGKILL. */
#define OWN_END 3.0
#define GRACE 10.0

/* 0 for a process that is gone or dead. */
static pid_t parent_of(pid_t pid) {
    char path[32];
    char line[LARGEST_STAT] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    size_t length = fread(line, 1, sizeof line - 1, file);
    fclose(file);
    const char *name_end = memrchr(line, ')', length);
    return name_end && strlen(name_end) > 4 && name_end[2] != 'Z'
               ? (pid_t)strtol(name_end + 4, NULL, 10)
               : 0;
}

typedef LIST(pid_t) pid_list;

static bool is_among(const pid_list *pids, pid_t pid) {
    EACH (each, *pids)
        if (*each == pid)
            return true;
    return false;
}

/* The living ones, but for those `apart` and theirs. */
static pid_list list_descendants(kli_arena *arena, const pid_list *apart) {
    pid_list found = {0};
    kli_strings paths = list_files(arena, "/proc", "", "");
    EACH (path, paths) {
        pid_t pid = (pid_t)strtol(kli_path_name(*path), NULL, 10);
        pid_t above = pid == getpid() ? 0 : pid;
        while (above && above != getpid())
            above = is_among(apart, above) ? 0 : parent_of(above);
        if (above && !KLI_PUSH(arena, found, pid))
            out_of_memory();
    }
    return found;
}

/* A script seldom passes a signal on, and a process group of its own would lose the terminal. */
static bool signal_program(const pid_list *strangers, int signal) {
    KLI_SCRATCH(arena);
    pid_list all = list_descendants(&arena, strangers);
    EACH (pid, all)
        kill(*pid, signal);
    return all.count;
}

static void end_program(const pid_list *strangers) {
    double start = kli_seconds();
    signal_program(strangers, SIGTERM);
    while (signal_program(strangers, kli_seconds() > start + GRACE ? SIGKILL : 0) &&
           kli_seconds() < start + 2 * GRACE)
        usleep(POLL_MICROSECONDS);
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
}

/* Reaps its orphans too, or a script would wait for ever to see one go. */
static bool has_ended(pid_t program, int *status) {
    int ending;
    for (pid_t pid; (pid = waitpid(-1, &ending, WNOHANG)) != 0;) {
        if (pid < 0 || pid == program) {
            *status = pid < 0 ? -1 : ending;
            return true;
        }
    }
    return false;
}

static kl_status start_and_watch(program_run *run) {
    const char *name = run->words[0];
    double start = kli_seconds();
    /* Such as the `tee` of a shell that has replaced itself with kltune. */
    pid_list strangers = list_descendants(&heap, &(pid_list){0});
    pid_t pid;
    errno = posix_spawnp(&pid, name, NULL, NULL, run->words, environ);
    if (errno)
        return kli_cannot("run", name);
    int status = -1;
    while (!has_ended(pid, &status) && !is_interrupted()) {
        run->seconds = kli_seconds() - start;
        if ((run->was_ended = run->has_done_enough(run->seconds, run->user)))
            break;
        usleep(POLL_MICROSECONDS);
    }
    /* A terminal has told the program too, and it may be saving its work. */
    for (double since = kli_seconds(); is_interrupted() && status == -1 &&
                                       kli_seconds() < since + OWN_END && !has_ended(pid, &status);)
        usleep(POLL_MICROSECONDS);
    if (is_interrupted() || run->was_ended) {
        end_program(&strangers);
        return KL_OK;
    }
    if (WIFSIGNALED(status))
        return BAD_FILE("%s ended: %s", name, strsignal(WTERMSIG(status)));
    return status == 0 ? KL_OK
                       : BAD_FILE("%s ended with status %d, so nothing is tuned", name,
                                  WEXITSTATUS(status));
}

kl_status run_program(program_run *run) {
    /* Orphans stay descendants. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    kl_status status = start_and_watch(run);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    return status;
}
