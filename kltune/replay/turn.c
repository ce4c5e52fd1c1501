/* All state is in locks on single bytes of an empty file, so none outlives its process. A ticket is
 * the time at which it was drawn, and names one byte in each of three ranges. */
#include "replay/turn.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "addons/common/clock.h"
#include "child.h"
#include "util.h"

#define RANGE ((off_t)1 << 60)
#define PRESENT ((off_t)0)  /* for as long as it uses the device */
#define QUEUED RANGE        /* gives the order */
#define RUNNING (2 * RANGE) /* keeps out one that was stopped in the queue, and overtaken */

#define LONG_WAIT 10.0 /* seconds */

enum {
    POLL_MICROSECONDS = 500
};

/* Not under TMPDIR, which differs between users and jobs. */
static const char *path_of(const kli_device *device, const char *folder) {
    kli_text path = TEXT;
    kli_text_format(&path, "%s/kltune-turns-", folder);
    for (size_t i = 0; i < sizeof device->uuid; i++)
        kli_text_format(&path, "%02x", device->uuid[i]);
    return string_of(&path);
}

static int open_for_all(const char *path) {
    const int flags = O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    mode_t mask = umask(0);
    int file = open(path, flags | O_CREAT | O_EXCL, 0666);
    umask(mask);
    /* In a sticky folder, Linux refuses O_CREAT on another user's file. */
    return file < 0 && errno == EEXIST ? open(path, flags) : file;
}

static bool set_lock(const turn *t, short type, off_t start, off_t length) {
    return fcntl(t->file, F_SETLK,
                 &(struct flock){.l_type = type, .l_start = start, .l_len = length}) == 0;
}

static bool draw_ticket(turn *t, off_t range) {
    for (int attempt = 0; attempt < 100; attempt++) {
        t->ticket = (off_t)(1e9 * kli_seconds());
        if (set_lock(t, F_WRLCK, range + t->ticket, 1))
            return true;
    }
    return false;
}

/* Whether another process has a lock from `start` to before `end`. */
static bool find_lock(const turn *t, off_t start, off_t end, struct flock *lock) {
    *lock = (struct flock){.l_type = F_WRLCK, .l_start = start, .l_len = end - start};
    return start < end && fcntl(t->file, F_GETLK, lock) == 0 && lock->l_type != F_UNLCK;
}

static bool is_stopped(pid_t pid) {
    char text[128];
    snprintf(text, sizeof text, "/proc/%d/stat", pid);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    const char *name_end = strrchr(text, ')');
    return name_end && kli_starts_with(name_end, ") T");
}

/* The same, but it passes over processes that are stopped. */
static bool find_rival(turn *t, off_t start, off_t end, struct flock *lock) {
    if (!find_lock(t, start, end, lock))
        return false;
    if (lock->l_len != 1 || !is_stopped(lock->l_pid))
        return true;
    off_t at = lock->l_start;
    if (at >= RUNNING && t->overtaken != lock->l_pid) {
        t->overtaken = lock->l_pid;
        t->listen(FORMAT("process %d was stopped in its turn on %s; going on without it",
                         lock->l_pid, t->device->name),
                  t->user);
    }
    return find_rival(t, start, at, lock) || find_rival(t, at + 1, end, lock);
}

static bool join_queue(turn *t) {
    struct stat about;
    /* systemd removes a user's files from /dev/shm as the user logs out. */
    if (t->is_open && fstat(t->file, &about) == 0 && !about.st_nlink)
        turn_close(t);
    const char *path = NULL;
    if (!t->is_open) {
        path = path_of(t->device, access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp");
        t->is_open = (t->file = open_for_all(path)) >= 0;
    }
    if (t->is_open && (!path || draw_ticket(t, PRESENT)) && draw_ticket(t, QUEUED))
        return true;
    t->listen(FORMAT("cannot lock %s: %s; another tuner on %s would disturb the times",
                     path ? path : "the file of turns", strerror(errno), t->device->name),
              t->user);
    turn_close(t);
    return false;
}

static bool try_to_run(turn *t, struct flock *rival) {
    if (find_rival(t, QUEUED, QUEUED + t->ticket, rival))
        return false;
    set_lock(t, F_WRLCK, RUNNING + t->ticket, 1);
    if (!find_rival(t, RUNNING, RUNNING + RANGE, rival))
        return true;
    set_lock(t, F_UNLCK, RUNNING, RANGE);
    return false;
}

bool turn_take(turn *t) {
    struct flock rival;
    if ((t->is_broken = t->is_broken || !join_queue(t)))
        return false;
    if (!t->is_shared && (t->is_shared = find_lock(t, PRESENT, PRESENT + RANGE, &rival)))
        t->listen(FORMAT("this tuner shares %s with another, so they take turns", t->device->name),
                  t->user);
    if (try_to_run(t, &rival))
        return false;
    t->listen(NULL, t->user);
    for (double start = kli_seconds(); !is_interrupted() && !try_to_run(t, &rival);) {
        if (kli_seconds() > start + LONG_WAIT && t->awaited != rival.l_pid) {
            t->awaited = rival.l_pid;
            t->listen(FORMAT("still waiting for process %d to end its turn on %s", rival.l_pid,
                             t->device->name),
                      t->user);
        }
        usleep(POLL_MICROSECONDS);
    }
    return true;
}

void turn_end(turn *t) {
    if (t->is_open)
        set_lock(t, F_UNLCK, QUEUED, 2 * RANGE);
}

void turn_close(turn *t) {
    if (t->is_open)
        close(t->file);
    t->is_open = false;
}
