#include "compile/cache.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/settings.h"
#include "compile/image.h"

enum {
    LARGEST_ENTRY = 1 << 30,
    TOUCH_AFTER_SECONDS = 600
};

static void warn_once(const char *cause) {
    static atomic_bool warned;
    if (!atomic_exchange(&warned, true))
        kli_log(KL_LOG_WARNING,
                "compiled kernels are not cached: %s (set KERNEL_LAUNCHER_CACHE to a folder, or to "
                "off)",
                cause);
}

static const char *default_folder(kli_arena *arena) {
    const char *base = kli_environment_text(arena, "XDG_CACHE_HOME");
    const char *home = kli_environment_text(arena, "HOME");
    if (base && base[0] == '/')
        return kli_path_join(arena, base, "klgen");
    if (home)
        return kli_path_join(arena, home, ".cache/klgen");
    warn_once("neither XDG_CACHE_HOME nor HOME is set");
    return NULL;
}

/* NULL if there is no cache. Entries are code, so a folder that was not named must be ours alone.
 */
static const char *cache_folder(kli_arena *arena) {
    kli_reading cache = kli_setting(KLI_CACHE);
    if (cache.text || !cache.is_on)
        return cache.text;
    struct stat about;
    const char *folder = default_folder(arena);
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

kli_hash kli_cache_key(const kli_program *program, kli_hash compiler) {
    kli_hash key = kli_program_hash(program);
    kli_hash_add(&key, &compiler, sizeof compiler);
    return key;
}

bool kli_cache_load(kli_arena *arena, kli_hash key, kli_image *image) {
    const char *path = entry_path(arena, cache_folder(arena), key);
    struct stat about;
    char *entry;
    size_t size;
    if (!path || stat(path, &about) != 0 ||
        kli_read_file(arena, path, LARGEST_ENTRY, &entry, &size) != KL_OK ||
        !kli_image_decode(arena, entry, size, key, image))
        return false;
    /* The time of change says when an entry was last used; most hits need not write it. */
    if (time(NULL) - about.st_mtime > TOUCH_AFTER_SECONDS)
        utimensat(AT_FDCWD, path, NULL, 0);
    return true;
}

static kl_status store(kli_arena *arena, const char *folder, kli_hash key, const kli_image *image) {
    kli_text entry = {.arena = arena};
    KLI_TRY(kli_image_encode(image, key, &entry));
    const char *path = entry_path(arena, folder, key);
    KLI_NEED(path);
    KLI_TRY(kli_make_folders(folder, kli_setting(KLI_CACHE).text ? 0777 : 0700));
    KLI_TRY(kli_replace_file(path, entry.bytes, entry.length));
    kli_cache_account(folder, entry.length, kli_setting(KLI_CACHE_LIMIT).number);
    return KL_OK;
}

void kli_cache_store(kli_hash key, const kli_image *image) {
    KLI_SCRATCH(arena);
    const char *folder = cache_folder(&arena);
    if (folder && store(&arena, folder, key, image) != KL_OK)
        warn_once(kl_last_error());
}
