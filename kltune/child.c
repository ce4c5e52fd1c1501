#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "diagnostics.h"

static volatile sig_atomic_t interrupted;

/* In a group of its own, Ctrl-C does not reach it, and is never taken for a kernel's fault. */
static void become_child(pid_t parent) {
    setpgid(0, 0);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(1);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGTTOU, SIG_IGN);
    /* Thousands of launches would print. */
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere >= 0)
        dup2(nowhere, STDOUT_FILENO);
}

void child_start(child *c, void (*serve)(int socket, void *user), void *user) {
    int ends[2];
    pid_t parent = getpid();
    fflush(NULL);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 || (c->pid = fork()) < 0)
        FATAL((place){0}, "cannot start a process: %s", strerror(errno));
    close(ends[c->pid != 0]);
    if (c->pid == 0) {
        become_child(parent);
        serve(ends[1], user);
        _exit(0);
    }
    setpgid(c->pid, c->pid);
    c->socket = ends[0];
}

const char *child_stop(child *c) {
    int status = 0;
    if (c->pid) {
        kill(-c->pid, SIGKILL);
        close(c->socket);
        TEMP_FAILURE_RETRY(waitpid(c->pid, &status, 0));
    }
    c->pid = 0;
    return WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                               : FORMAT("exit status %d", WEXITSTATUS(status));
}

bool send_bytes(int socket, const void *bytes, size_t size) {
    for (ssize_t sent; size; size -= (size_t)sent, bytes = (const char *)bytes + sent)
        if ((sent = TEMP_FAILURE_RETRY(send(socket, bytes, size, MSG_NOSIGNAL))) < 0)
            return false;
    return true;
}

bool receive_bytes(int socket, void *bytes, size_t size) {
    for (ssize_t got; size; size -= (size_t)got, bytes = (char *)bytes + got)
        if ((got = TEMP_FAILURE_RETRY(recv(socket, bytes, size, 0))) <= 0)
            return false;
    return true;
}

static void note_interrupt(int signal) {
    (void)signal;
    interrupted = 1;
}

void catch_interrupts(void) {
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Ctrl-C also ends a `tee` that reads the output. What nohup ignores stays ignored. */
    static const int others[] = {SIGHUP, SIGPIPE};
    for (size_t i = 0; i < KLI_COUNT(others); i++) {
        struct sigaction before;
        if (sigaction(others[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(others[i], &action, NULL);
    }
}

bool is_interrupted(void) {
    return interrupted;
}

int await_process(pid_t pid) {
    int status = -1;
    for (bool is_told = false; waitpid(pid, &status, WNOHANG) == 0; usleep(10000))
        is_told = is_told || (interrupted && kill(pid, SIGTERM) == 0);
    return status;
}
