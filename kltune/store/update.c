/* Locks are unreliable on shared file systems, and outlive a writer that is killed. So a writer
 * makes its draft, deletes every other draft, and only then reads the file. Of two that overlap, at
 * least one finds its draft gone when it comes to rename it, and starts again. */
#include "store/update.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "addons/common/clock.h"
#include "base/file.h"
#include "util.h"

enum {
    MOST_ATTEMPTS = 100
};

static kl_status delete_other_drafts(const char *prefix, const char *own) {
    DIR *folder = opendir(folder_of(prefix));
    if (!folder)
        return kli_cannot("list", folder_of(prefix));
    kl_status status = KL_OK;
    for (const struct dirent *entry; status == KL_OK && (entry = readdir(folder));)
        if (kli_starts_with(entry->d_name, kli_path_name(prefix)) &&
            !kli_equal(entry->d_name, kli_path_name(own)) &&
            unlinkat(dirfd(folder), entry->d_name, 0) != 0 && errno != ENOENT)
            status = kli_cannot("remove", path_in(folder_of(prefix), entry->d_name));
    closedir(folder);
    return status;
}

static kl_status fill_draft(int file, const char *path, file_rewriter rewrite, void *user) {
    kli_arena arena = {0};
    kli_text text = {.arena = &arena};
    struct stat about;
    kl_status status = rewrite(path, &text, user);
    if (stat(path, &about) == 0)
        fchmod(file, about.st_mode & ALLPERMS);
    if (status == KL_OK &&
        (!kli_write_all(file, string_of(&text), text.length) || fsync(file) != 0))
        status = kli_cannot("write", path);
    kli_arena_free(&arena);
    return status;
}

static kl_status attempt(const char *path, file_rewriter rewrite, void *user, bool *was_overtaken) {
    const char *prefix = FORMAT("%s" KLI_TEMPORARY_MARK, path);
    const char *draft = must(kli_unique_name(&heap, prefix));
    int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return kli_cannot("write", path);
    kl_status status = delete_other_drafts(prefix, draft);
    if (status == KL_OK)
        status = fill_draft(file, path, rewrite, user);
    if (close(file) != 0 && status == KL_OK)
        status = kli_cannot("write", path);
    if (status == KL_OK && rename(draft, path) != 0)
        status = kli_cannot("write", path);
    *was_overtaken = status != KL_OK && unlink(draft) != 0 && errno == ENOENT;
    return status;
}

kl_status update_file(const char *path, file_rewriter rewrite, void *user) {
    char target[PATH_MAX];
    struct stat about;
    if (lstat(path, &about) == 0 && S_ISLNK(about.st_mode) && realpath(path, target))
        path = target;
    KLI_TRY(kli_make_folders(folder_of(path), 0777));
    for (int round = 1;; round++) {
        bool was_overtaken = false;
        double start = kli_seconds();
        kl_status status = attempt(path, rewrite, user, &was_overtaken);
        if (!was_overtaken)
            return status;
        if (round == MOST_ATTEMPTS)
            return KLI_FAIL(KL_ERROR_FILE, "cannot write %s: other processes keep changing it",
                            path);
        /* The clock's last digits serve as a random fraction. */
        double now = kli_seconds();
        double longest = fmin((now - start + 0.001) * exp2(round), 10 + 10 * (now - start));
        usleep((useconds_t)(1e6 * longest * fmod(now * 1e4, 1)));
    }
}
