#include "addons/common/temporary.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"

/* A name ends in hexadecimal digits: for the host's name, for its boot, and unique ones. */
enum {
    TAG = 8,
    DIGITS = 2 * TAG + 16
};

typedef struct machine {
    char host[KLI_HASH_TEXT_SIZE], boot[KLI_HASH_TEXT_SIZE];
} machine;

static void print_hash(const char *text, char digits[KLI_HASH_TEXT_SIZE]) {
    kli_hash hash = {0};
    kli_hash_add_string(&hash, text);
    kli_hash_print(hash, digits);
}

static machine this_machine(void) {
    char host[HOST_NAME_MAX + 1] = "";
    char boot[64] = "";
    gethostname(host, sizeof host - 1);
    int file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        (void)!read(file, boot, sizeof boot - 1);
        close(file);
    }
    machine m;
    print_hash(host, m.host);
    print_hash(*boot ? boot : host, m.boot);
    return m;
}

/* On a shared file system, another host's lock may not show. A container has another host name but
 * the same boot, and after a restart it is the other way round. */
static bool was_made_on(const machine *m, const char *name) {
    const char *dash = strrchr(name, '-');
    return kli_starts_with(name, "kl") && dash && strlen(dash + 1) == DIGITS &&
           strspn(dash + 1, "0123456789abcdef") == DIGITS &&
           (strncmp(dash + 1, m->host, TAG) == 0 || strncmp(dash + 1 + TAG, m->boot, TAG) == 0);
}

static bool join(char path[PATH_MAX], const char *folder, const char *name) {
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

static int open_lock(const char *folder, char path[PATH_MAX]) {
    return join(path, folder, "lock") ? open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600)
                                      : -1;
}

const char *kli_temporary_parent(kli_arena *arena) {
    const char *parent = kli_variable_read(arena, KLI_TMPDIR).text;
    return *parent == '/' ? parent : "/tmp";
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void kli_temporary_remove(kli_temporary *folder) {
    if (!*folder->path)
        return;
    nftw(folder->path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    close(folder->lock);
    /* NFS keeps a file until it is closed. */
    rmdir(folder->path);
    *folder->path = '\0';
}

void kli_temporary_sweep(const char *parent) {
    DIR *listing = opendir(parent);
    if (!listing)
        return;
    machine here = this_machine();
    for (const struct dirent *entry; (entry = readdir(listing));) {
        kli_temporary found;
        char lock[PATH_MAX];
        struct stat about;
        /* An empty one may be about to get its lock, and only rmdir cannot overtake that. */
        if (!was_made_on(&here, entry->d_name) || !join(found.path, parent, entry->d_name) ||
            lstat(found.path, &about) != 0 || !S_ISDIR(about.st_mode) ||
            about.st_uid != geteuid() || rmdir(found.path) == 0 ||
            (found.lock = open_lock(found.path, lock)) < 0)
            continue;
        if (flock(found.lock, LOCK_EX | LOCK_NB) == 0)
            kli_temporary_remove(&found);
        else
            close(found.lock);
    }
    closedir(listing);
}

/* Fails with ENOENT if a sweep was first. Where locks do not work, no sweep gets one either. */
static bool take_lock(kli_temporary *folder) {
    char path[PATH_MAX];
    if ((folder->lock = open_lock(folder->path, path)) < 0)
        return false;
    /* A daemon closes its standard files, and then opens others in their place. */
    int low = folder->lock;
    if (low <= STDERR_FILENO) {
        folder->lock = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(low);
    }
    TEMP_FAILURE_RETRY(flock(folder->lock, LOCK_EX));
    if (access(path, F_OK) == 0)
        return true;
    close(folder->lock);
    return false;
}

bool kli_temporary_create(kli_temporary *folder, const char *parent, const char *prefix,
                          unsigned mode) {
    kli_temporary_sweep(parent);
    KLI_SCRATCH(arena);
    machine here = this_machine();
    const char *stem = kli_format(&arena, "%s-%.*s%.*s", prefix, TAG, here.host, TAG, here.boot);
    for (const char *name; stem && (name = kli_unique_name(&arena, stem));) {
        if (!join(folder->path, parent, name) || mkdir(folder->path, mode) != 0)
            break;
        if (take_lock(folder))
            return true;
        int cause = errno;
        rmdir(folder->path);
        errno = cause;
        if (cause != ENOENT)
            break;
    }
    *folder->path = '\0';
    return false;
}

kl_status kli_temporary_publish(const kli_temporary *folder, const char *path, const char *text,
                                int (*move)(const char *, const char *)) {
    char draft[PATH_MAX];
    int file = join(draft, folder->path, "draft")
                   ? open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)
                   : -1;
    bool written = file >= 0 && kli_write_all(file, text, strlen(text));
    bool moved = file >= 0 && close(file) == 0 && written && move(draft, path) == 0;
    return moved ? KL_OK : kli_cannot("write", path);
}
