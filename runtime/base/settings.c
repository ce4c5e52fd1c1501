#include "base/settings.h"

#include <stdlib.h>
#include <strings.h>

#include "base/lock.h"
#include "base/log.h"
#include "base/text.h"
#include "kl/spec.h"

#define DEFAULT_CACHE_LIMIT (UINT64_C(1) << 30)

_Atomic uint64_t kli_settings_version = 1;
_Atomic uint64_t kli_generation = 1;
_Atomic uint64_t kli_include_version;
atomic_bool kli_is_watching;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kli_settings settings;
static kli_arena arena;
static kli_strings interned;

/* Equal strings are stored once, so that switching back and forth does not grow. */
static kl_status intern(const char *text, const char **copy) {
    *copy = NULL;
    if (!text || !*text)
        return KL_OK;
    KLI_EACH (known, interned)
        if (kli_equal(*known, text))
            *copy = *known;
    if (!*copy)
        KLI_NEED((*copy = kli_strdup(&arena, text)) && KLI_PUSH(&arena, interned, *copy));
    return KL_OK;
}

static const char *variable(const char *name) {
    const char *copy;
    const char *value = getenv(name);
    return intern(value, &copy) == KL_OK ? copy : value;
}

static uint64_t read_cache_limit(const char *text) {
    if (!text)
        return DEFAULT_CACHE_LIMIT;
    char *unit;
    double bytes = kli_read_real(text, &unit);
    const char *rest = kli_skip_space(unit);
    static const char prefixes[] = "kmgt";
    const char *prefix = *rest ? strchr(prefixes, *rest | 0x20) : NULL;
    if (prefix) {
        bytes *= (double)(UINT64_C(1024) << (10 * (prefix - prefixes)));
        rest += rest[1] == 'i' ? 2 : 1;
    }
    if (bytes >= 1 && bytes < 0x1p63 && (!*rest || strcasecmp(rest, "b") == 0))
        return (uint64_t)bytes;
    kli_log(KL_LOG_WARNING, "KERNEL_LAUNCHER_CACHE_LIMIT=%s is not a size like 500M; using 1G",
            text);
    return DEFAULT_CACHE_LIMIT;
}

static kl_location read_location(const char *text) {
    if (text && strcasecmp(text, "host") == 0)
        return KL_LOCATION_HOST;
    if (text && strcasecmp(text, "auto") == 0)
        return KL_LOCATION_AUTO;
    if (text && strcasecmp(text, "device") != 0)
        kli_log(KL_LOG_WARNING,
                "KERNEL_LAUNCHER_LOCATION=%s is not device, host or auto; using device", text);
    return KL_LOCATION_DEVICE;
}

static kl_host_build read_host_build(const char *text) {
    if (text && strcasecmp(text, "debug") == 0)
        return KL_HOST_BUILD_DEBUG;
    if (text && strcasecmp(text, "address") == 0)
        return KL_HOST_BUILD_ADDRESS;
    if (text && strcasecmp(text, "fast") != 0)
        kli_log(KL_LOG_WARNING,
                "KERNEL_LAUNCHER_HOST_BUILD=%s is not fast, debug or address; using fast", text);
    return KL_HOST_BUILD_FAST;
}

static const char *unless_off(const char *text) {
    return text && !kli_is_one_of(text, KLI_NO) ? text : NULL;
}

/* The patterns of all these variables count. */
static const char *patterns_in(const char *const *names) {
    kli_text all = {.arena = &arena};
    for (; *names; names++)
        if (unless_off(variable(*names)))
            kli_text_format(&all, "%s,", variable(*names));
    return all.bytes;
}

static const char *either(const char *name, const char *alias) {
    return variable(name) ? variable(name) : variable(alias);
}

static void read_capture(void) {
    const char *skip = either("KERNEL_LAUNCHER_CAPTURE_SKIP", "KERNEL_LAUNCHER_SKIP");
    settings.capture_dir = either("KERNEL_LAUNCHER_CAPTURE_DIR", "KERNEL_LAUNCHER_DIR");
    if (skip && skip[strspn(skip, "0123456789 ")]) {
        kli_log(KL_LOG_WARNING,
                "KERNEL_LAUNCHER_CAPTURE_SKIP=%s is not a count, so nothing is captured", skip);
        return;
    }
    settings.capture_skip = skip ? strtoull(skip, NULL, 10) : 0;
    settings.capture = patterns_in(KL_STRINGS("KERNEL_LAUNCHER_CAPTURE", "KERNEL_LAUNCHER_TUNE"));
    settings.capture_force =
        patterns_in(KL_STRINGS("KERNEL_LAUNCHER_CAPTURE_FORCE", "KERNEL_LAUNCHER_FORCE_CAPTURE",
                               "KERNEL_LAUNCHER_TUNE_FORCE", "KERNEL_LAUNCHER_FORCE_TUNE"));
}

static void note_watching(void) {
    if (settings.capture || settings.capture_force || settings.profile)
        kli_is_watching = true;
}

static void read_environment(void) {
    settings = (kli_settings){
        .wisdom = variable("KERNEL_LAUNCHER_WISDOM"),
        .include = variable("KERNEL_LAUNCHER_INCLUDE"),
        .cache = variable("KERNEL_LAUNCHER_CACHE"),
        .gpu_name = variable("KERNEL_LAUNCHER_GPU_NAME"),
        .pins = variable("KERNEL_LAUNCHER_CONFIG"),
        .cache_limit = read_cache_limit(variable("KERNEL_LAUNCHER_CACHE_LIMIT")),
        .profile = unless_off(variable("KERNEL_LAUNCHER_PROFILE")),
        .strict = unless_off(variable("KERNEL_LAUNCHER_STRICT")) != NULL,
        .location = read_location(variable("KERNEL_LAUNCHER_LOCATION")),
        .host_build = read_host_build(variable("KERNEL_LAUNCHER_HOST_BUILD")),
    };
    read_capture();
    note_watching();
}

static void lock_settings(void) {
    static bool is_read; /* pthread_once would cost the first launch a system call */
    kli_lock(&lock);
    if (!is_read)
        read_environment();
    is_read = true;
}

static void unlock_changed(void) {
    note_watching();
    kli_unlock(&lock);
    kl_wisdom_reload();
}

KLI_COLD kli_settings kli_settings_now(void) {
    lock_settings();
    kli_settings copy = settings;
    kli_unlock(&lock);
    return copy;
}

void kl_wisdom_reload(void) {
    kli_settings_version++;
    kli_generation++;
}

static kl_status configure_text(const char **setting, const char *text) {
    const char *copy;
    lock_settings();
    kl_status status = intern(text, &copy);
    if (status == KL_OK) {
        kli_include_version += setting == &settings.include && *setting != copy;
        *setting = copy;
    }
    unlock_changed();
    return status;
}

kl_status kl_configure_wisdom(const char *folders) {
    return configure_text(&settings.wisdom, folders);
}

kl_status kl_configure_include(const char *folders) {
    return configure_text(&settings.include, folders);
}

kl_status kl_configure_cache(const char *folder_or_off) {
    return configure_text(&settings.cache, folder_or_off);
}

kl_status kl_configure_gpu_name(const char *name) {
    return configure_text(&settings.gpu_name, name);
}

kl_status kl_configure_pins(const char *pins) {
    return configure_text(&settings.pins, pins);
}

kl_status kl_configure_capture(const char *patterns) {
    return configure_text(&settings.capture, unless_off(patterns));
}

kl_status kl_configure_capture_force(const char *patterns) {
    return configure_text(&settings.capture_force, unless_off(patterns));
}

kl_status kl_configure_capture_dir(const char *folder) {
    return configure_text(&settings.capture_dir, folder);
}

void kl_configure_capture_skip(uint64_t launches) {
    lock_settings();
    settings.capture_skip = launches;
    unlock_changed();
}

kl_status kl_configure_profile(const char *on_or_folder) {
    return configure_text(&settings.profile, unless_off(on_or_folder));
}

void kl_configure_cache_limit(uint64_t bytes) {
    lock_settings();
    settings.cache_limit = bytes ? bytes : DEFAULT_CACHE_LIMIT;
    unlock_changed();
}

void kl_configure_strict(bool strict) {
    lock_settings();
    settings.strict = strict;
    unlock_changed();
}

kl_status kl_configure_host_build(kl_host_build build) {
    if ((unsigned)build > KL_HOST_BUILD_ADDRESS)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "%d is not a kl_host_build", (int)build);
    lock_settings();
    kli_include_version += settings.host_build != build;
    settings.host_build = build;
    unlock_changed();
    return KL_OK;
}

void kl_configure_location(kl_location location) {
    lock_settings();
    settings.location = location == KL_LOCATION_DEFAULT ? KL_LOCATION_DEVICE : location;
    unlock_changed();
}
