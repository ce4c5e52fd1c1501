/* Listing a large cache on every store would be slow. Each store instead appends one byte per KiB
 * to a tally, whose size is then the cache's; the folder is listed only when that is too large. */
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "compile/cache.h"

enum {
    KIB = 1024,
    ABANDONED_AFTER_SECONDS = 3600
};

typedef struct entry {
    const char *name;
    uint64_t kib;
    double used;
} entry;

static int newest_first(const void *left, const void *right) {
    double a = ((const entry *)left)->used;
    double b = ((const entry *)right)->used;
    return (a < b) - (a > b);
}

/* Touches only what the cache wrote: the folder may hold other things. Returns the KiB left. */
static uint64_t trim(DIR *folder, uint64_t target_kib) {
    KLI_SCRATCH(arena);
    KLI_LIST(entry) entries = {0};
    for (const struct dirent *file; (file = readdir(folder));) {
        const char *suffix = file->d_name + strspn(file->d_name, "0123456789abcdef");
        struct stat about;
        if (suffix - file->d_name != KLI_HASH_TEXT_SIZE - 1 ||
            fstatat(dirfd(folder), file->d_name, &about, 0) != 0)
            continue;
        if (kli_starts_with(suffix, KLI_CACHE_SUFFIX KLI_TEMPORARY_MARK) &&
            time(NULL) - about.st_mtime > ABANDONED_AFTER_SECONDS)
            unlinkat(dirfd(folder), file->d_name, 0);
        if (!kli_equal(suffix, KLI_CACHE_SUFFIX))
            continue;
        entry found = {kli_strdup(&arena, file->d_name), ((uint64_t)about.st_size + KIB - 1) / KIB,
                       (double)about.st_mtim.tv_sec + 1e-9 * (double)about.st_mtim.tv_nsec};
        if (!found.name || !KLI_PUSH(&arena, entries, found))
            break;
    }
    if (entries.items)
        qsort(entries.items, entries.count, sizeof(entry), newest_first);
    uint64_t seen = 0;
    uint64_t kept = 0;
    KLI_EACH (candidate, entries) {
        seen += candidate->kib;
        if (seen <= target_kib || unlinkat(dirfd(folder), candidate->name, 0) != 0)
            kept += candidate->kib;
    }
    return kept;
}

void kli_cache_account(const char *folder, size_t entry_size, uint64_t limit) {
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    uint64_t limit_kib = limit / KIB;
    int tally =
        openat(dirfd(listing), "klbin.usage", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    struct stat about;
    size_t kib = (entry_size + KIB - 1) / KIB;
    char *marks = calloc(kib, 1);
    /* A tally that stays too large only costs another listing. */
    if (!marks || !kli_write_all(tally, marks, kib) || fstat(tally, &about) != 0 ||
        (uint64_t)about.st_size > limit_kib)
        (void)!ftruncate(tally, (off_t)trim(listing, limit_kib - limit_kib / 5));
    free(marks);
    if (tally >= 0)
        close(tally);
    closedir(listing);
}
