#include "tuner/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "util.h"

/* The file holds "HOST PID", and this once the capture is tuned or has failed. */
#define DONE " done"

enum {
    TOUCH_MICROSECONDS = 250000
};

static int open_claim(const claim *c, size_t number, int flags) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.%zu", c->stem, number);
    return open(path, flags | O_CLOEXEC, 0666);
}

static const char *this_host(void) {
    static char name[HOST_NAME_MAX + 1];
    gethostname(name, sizeof name - 1);
    return name;
}

static bool has_died_here(const char *holder) {
    size_t length = strlen(this_host());
    if (!kli_starts_with(holder, this_host()) || holder[length] != ' ')
        return false;
    pid_t pid = (pid_t)strtol(holder + length, NULL, 10);
    return pid > 0 && kill(pid, 0) != 0 && errno == ESRCH;
}

claim_state claim_look(claim *c) {
    int file = open_claim(c, c->number, O_RDONLY);
    if (file < 0)
        return CLAIM_FREE;
    for (int next; (next = open_claim(c, c->number + 1, O_RDONLY)) >= 0; c->number++) {
        close(file);
        file = next;
    }
    char holder[HOST_NAME_MAX + 32];
    struct stat about;
    ssize_t length = read(file, holder, sizeof holder - 1);
    holder[length > 0 ? length : 0] = '\0';
    if (fstat(file, &about) == 0)
        c->touched = about.st_mtim;
    close(file);
    if (kli_ends_with(holder, DONE))
        return CLAIM_DONE;
    if (!has_died_here(holder))
        return CLAIM_HELD;
    c->number++;
    return CLAIM_FREE;
}

/* In a process of its own, since the tuner may be busy for longer than the others wait. */
static void keep_touching(int socket, void *file) {
    (void)socket;
    while (futimens(*(const int *)file, NULL) == 0)
        usleep(TOUCH_MICROSECONDS);
}

bool claim_take(claim *c) {
    kli_make_folders(folder_of(c->stem), 0777);
    int file = open_claim(c, c->number, O_WRONLY | O_CREAT | O_EXCL);
    if (file < 0)
        return errno != EEXIST;
    dprintf(file, "%s %d", this_host(), getpid());
    child_start(&c->toucher, keep_touching, &file);
    close(file);
    return true;
}

void claim_end(claim *c, bool is_done) {
    if (!c->toucher.pid)
        return;
    child_stop(&c->toucher);
    int file = is_done ? open_claim(c, c->number, O_WRONLY | O_APPEND) : -1;
    if (file < 0) {
        unlink(FORMAT("%s.%zu", c->stem, c->number));
        return;
    }
    dprintf(file, DONE);
    close(file);
}
