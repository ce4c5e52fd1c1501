#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

kl_status kli_cannot(const char *action, const char *path) {
    return KLI_FAIL(KL_ERROR_FILE, "cannot %s %s: %s", action, path, strerror(errno));
}

static kl_status read_open_file(kli_arena *arena, int file, const char *path, size_t limit,
                                char **bytes, size_t *size) {
    struct stat about;
    if (fstat(file, &about) != 0)
        return kli_cannot("read", path);
    if (!S_ISREG(about.st_mode))
        return KLI_FAIL(KL_ERROR_FILE, "cannot read %s: it is not a regular file", path);
    size_t expected = (size_t)about.st_size;
    if (expected > limit)
        return KLI_FAIL(KL_ERROR_FILE, "%s is larger than the limit of %zu MiB", path, limit >> 20);
    KLI_NEED(*bytes = kli_alloc(arena, expected + 1, 1));
    for (*size = 0; *size < expected;) {
        ssize_t got = TEMP_FAILURE_RETRY(read(file, *bytes + *size, expected - *size));
        if (got < 0)
            return kli_cannot("read", path);
        if (got == 0)
            break;
        *size += (size_t)got;
    }
    return KL_OK;
}

kl_status kli_read_file(kli_arena *arena, const char *path, size_t limit, char **bytes,
                        size_t *size) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return kli_cannot("read", path);
    kl_status status = read_open_file(arena, file, path, limit, bytes, size);
    close(file);
    return status;
}

kl_status kli_read_text(kli_arena *arena, const char *path, size_t limit, char **text) {
    size_t size;
    KLI_TRY(kli_read_file(arena, path, limit, text, &size));
    if (strlen(*text) != size)
        return KLI_FAIL(KL_ERROR_FILE, "%s holds NUL bytes; if it is UTF-16, save it as UTF-8",
                        path);
    kli_clean_text(*text);
    return KL_OK;
}

void kli_clean_text(char *text) {
    const char *from = kli_starts_with(text, "\xEF\xBB\xBF") ? text + 3 : text;
    if (from == text && !strchr(text, '\r'))
        return;
    for (; *from; from++) {
        if (*from != '\r')
            *text++ = *from;
        else if (from[1] != '\n')
            *text++ = '\n';
    }
    *text = '\0';
}

bool kli_write_all(int file, const void *data, size_t size) {
    const char *bytes = data;
    while (size) {
        ssize_t written = TEMP_FAILURE_RETRY(write(file, bytes, size));
        if (written < 0)
            return false;
        bytes += written;
        size -= (size_t)written;
    }
    return true;
}

const char *kli_unique_name(kli_arena *arena, const char *prefix) {
    /* A short request never fails once the system has started. */
    uint64_t number;
    if (getrandom(&number, sizeof number, 0) != sizeof number)
        number = (uint64_t)getpid();
    return kli_format(arena, "%s%016" PRIx64, prefix, number);
}

kl_status kli_publish_file(const char *path, const void *bytes, size_t size,
                           int (*move)(const char *, const char *)) {
    KLI_SCRATCH(arena);
    const char *temporary = kli_format(&arena, "%s" KLI_TEMPORARY_MARK, path);
    KLI_NEED(temporary && (temporary = kli_unique_name(&arena, temporary)));
    int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool written = file >= 0 && kli_write_all(file, bytes, size);
    bool moved = file >= 0 && close(file) == 0 && written && move(temporary, path) == 0;
    kl_status status = moved ? KL_OK : kli_cannot("write", path);
    unlink(temporary);
    return status;
}

kl_status kli_replace_file(const char *path, const void *bytes, size_t size) {
    return kli_publish_file(path, bytes, size, rename);
}

kl_status kli_make_folders(const char *path, unsigned mode) {
    KLI_SCRATCH(arena);
    for (size_t end = 1; path[end - 1]; end++) {
        const char *partial = path[end] == '/' || !path[end] ? kli_strndup(&arena, path, end) : "";
        KLI_NEED(partial);
        if (*partial && mkdir(partial, mode) != 0 && errno != EEXIST)
            return kli_cannot("create", partial);
    }
    return KL_OK;
}

bool kli_is_file(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode);
}

const char *kli_path_join(kli_arena *arena, const char *folder, const char *name) {
    if (name[0] == '/' || !*folder || kli_equal(folder, "."))
        return kli_strdup(arena, name);
    return kli_format(arena, "%s%s%s", folder, kli_ends_with(folder, "/") ? "" : "/", name);
}

const char *kli_path_folder(kli_arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? kli_strndup(arena, path, slash == path ? 1 : (size_t)(slash - path)) : ".";
}

const char *kli_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *kli_path_with_extension(kli_arena *arena, const char *folder, const char *stem,
                                    const char *extension) {
    const char *name = stem ? kli_format(arena, "%s%s", stem, extension) : NULL;
    char *path = name ? (char *)kli_path_join(arena, folder, name) : NULL;
    size_t length = strlen(extension);
    const size_t capitals[] = {0, length - 1, 1, 0};
    for (size_t i = 0; path && i < KLI_COUNT(capitals); i++) {
        char *tail = path + strlen(path) - length;
        for (size_t at = 1; at < length; at++)
            tail[at] = (char)(at <= capitals[i] ? extension[at] & ~0x20 : extension[at]);
        if (i + 1 < KLI_COUNT(capitals) && access(path, F_OK) == 0)
            break;
    }
    return path;
}

const char *kli_file_stem(kli_arena *arena, const char *key) {
    char *stem = kli_strdup(arena, key);
    for (char *c = stem; c && *c; c++)
        if (!kli_is_name_part(*c) && *c != '.' && *c != '-')
            *c = '_';
    return stem;
}
