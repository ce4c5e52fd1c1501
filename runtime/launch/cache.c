#include "launch/cache.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/settings.h"

enum {
    LARGEST_ENTRY = 1 << 30,
    TOUCH_AFTER_SECONDS = 600
};

static const char magic[8] = "klbin 1";

/* Followed by the image, the parameter sizes, and the lowered names with their NULs. */
typedef struct header {
    kli_hash checksum; /* of all that follows it */
    kli_hash key;
    char magic[8];
    uint64_t image_size, parameter_count, name_count;
} header;

static void warn_once(const char *cause) {
    static atomic_bool warned;
    if (!atomic_exchange(&warned, true))
        kli_log(KL_LOG_WARNING,
                "compiled kernels are not cached: %s (set KERNEL_LAUNCHER_CACHE to a folder, or to "
                "off)",
                cause);
}

static const char *default_folder(kli_arena *arena) {
    const char *base = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (base && base[0] == '/')
        return kli_path_join(arena, base, "klgen");
    if (home && *home)
        return kli_path_join(arena, home, ".cache/klgen");
    warn_once("neither XDG_CACHE_HOME nor HOME is set");
    return NULL;
}

/* NULL if there is no cache. Entries are code, so a folder that was not named must be ours alone.
 */
static const char *cache_folder(kli_arena *arena) {
    const char *folder = kli_settings_now().cache;
    if (folder)
        return kli_is_one_of(folder, "off OFF") ? NULL : folder;
    struct stat about;
    folder = default_folder(arena);
    if (folder && stat(folder, &about) == 0 &&
        (about.st_uid != geteuid() || (about.st_mode & (S_IWGRP | S_IWOTH)))) {
        kli_set_error("another user can write to %s", folder);
        warn_once(kl_last_error());
        return NULL;
    }
    return folder;
}

static const char *entry_path(kli_arena *arena, const char *folder, kli_hash key) {
    char name[KLI_HASH_TEXT_SIZE];
    kli_hash_print(key, name);
    return folder ? kli_format(arena, "%s/%s" KLI_CACHE_SUFFIX, folder, name) : NULL;
}

static kli_hash checksum(const char *entry, size_t size) {
    kli_hash hash = {0};
    kli_hash_add(&hash, entry + sizeof hash, size - sizeof hash);
    return hash;
}

static bool decode(kli_arena *arena, const char *entry, size_t size, kli_hash key,
                   kli_image *image) {
    header head;
    if (size < sizeof head)
        return false;
    memcpy(&head, entry, sizeof head);
    size_t rest = size - sizeof head;
    if (memcmp(head.magic, magic, sizeof magic) != 0 || !kli_hash_equal(head.key, key) ||
        !kli_hash_equal(head.checksum, checksum(entry, size)) || head.image_size > rest ||
        head.parameter_count > (rest - head.image_size) / sizeof(uint32_t))
        return false;
    *image = (kli_image){.bytes = entry + sizeof head, .size = head.image_size};
    const char *at = entry + sizeof head + head.image_size;
    for (size_t i = 0; i < head.parameter_count; i++, at += sizeof(uint32_t)) {
        uint32_t parameter_size;
        memcpy(&parameter_size, at, sizeof parameter_size);
        if (!KLI_PUSH(arena, image->parameter_sizes, parameter_size))
            return false;
    }
    for (; at < entry + size; at += strlen(at) + 1)
        if (!KLI_PUSH(arena, image->lowered_names, at))
            return false;
    return image->lowered_names.count == head.name_count;
}

bool kli_cache_load(kli_arena *arena, kli_hash key, kli_image *image) {
    const char *path = entry_path(arena, cache_folder(arena), key);
    struct stat about;
    char *entry;
    size_t size;
    if (!path || stat(path, &about) != 0 ||
        kli_read_file(arena, path, LARGEST_ENTRY, &entry, &size) != KL_OK ||
        !decode(arena, entry, size, key, image))
        return false;
    /* The time of change says when an entry was last used; most hits need not write it. */
    if (time(NULL) - about.st_mtime > TOUCH_AFTER_SECONDS)
        utimensat(AT_FDCWD, path, NULL, 0);
    return true;
}

static kl_status store(kli_arena *arena, const char *folder, kli_hash key, const kli_image *image) {
    header head = {.key = key,
                   .image_size = image->size,
                   .parameter_count = image->parameter_sizes.count,
                   .name_count = image->lowered_names.count};
    memcpy(head.magic, magic, sizeof magic);
    kli_text entry = {.arena = arena};
    kli_text_append(&entry, (const char *)&head, sizeof head);
    kli_text_append(&entry, image->bytes, image->size);
    KLI_EACH (size, image->parameter_sizes)
        kli_text_append(&entry, (const char *)size, sizeof *size);
    KLI_EACH (name, image->lowered_names)
        kli_text_append(&entry, *name, strlen(*name) + 1);
    const char *path = entry_path(arena, folder, key);
    KLI_NEED(path && !entry.failed);
    head.checksum = checksum(entry.bytes, entry.length);
    memcpy(entry.bytes, &head.checksum, sizeof head.checksum);

    kli_settings settings = kli_settings_now();
    KLI_TRY(kli_make_folders(folder, settings.cache ? 0777 : 0700));
    KLI_TRY(kli_replace_file(path, entry.bytes, entry.length));
    kli_cache_account(folder, entry.length, settings.cache_limit);
    return KL_OK;
}

void kli_cache_store(kli_hash key, const kli_image *image) {
    kli_arena arena = {0};
    const char *folder = cache_folder(&arena);
    if (folder && store(&arena, folder, key, image) != KL_OK)
        warn_once(kl_last_error());
    kli_arena_free(&arena);
}
