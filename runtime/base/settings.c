#include "base/settings.h"

#include "base/lock.h"
#include "base/log.h"
#include "base/text.h"

_Atomic uint64_t kli_settings_version = 1;
_Atomic uint64_t kli_generation = 1;
_Atomic uint64_t kli_include_version;
atomic_bool kli_is_watching;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kli_reading settings[KLI_SETTING_COUNT];
static kli_arena arena;
static kli_strings texts; /* each stored once, so that switching back and forth does not grow */

static void note_watching(void) {
    if (settings[KLI_CAPTURE].is_on || settings[KLI_CAPTURE_FORCE].is_on ||
        settings[KLI_PROFILE].is_on)
        kli_is_watching = true;
}

static void lock_settings(void) {
    static bool is_read; /* pthread_once would cost the first launch a system call */
    kli_lock(&lock);
    if (is_read)
        return;
    is_read = true;
    for (kli_variable i = 0; i < KLI_SETTING_COUNT; i++) {
        settings[i] = kli_variable_read(&arena, i);
        if (settings[i].warning)
            kli_log(KL_LOG_WARNING, "%s", settings[i].warning);
    }
    note_watching();
}

KLI_COLD kli_reading kli_setting(kli_variable setting) {
    lock_settings();
    kli_reading copy = settings[setting];
    kli_unlock(&lock);
    return copy;
}

kl_status kli_setting_list(kli_arena *arena, kli_variable setting, kli_strings *items) {
    bool has_folders = setting == KLI_WISDOM || setting == KLI_INCLUDE;
    kli_strings pieces = {0};
    KLI_TRY(kli_split(arena, kli_setting(setting).text, has_folders ? ":;," : ",|;", &pieces));
    KLI_EACH (piece, pieces) {
        const char *item = kli_trimmed(arena, *piece, strlen(*piece));
        KLI_NEED(item && (!*item || KLI_PUSH(arena, *items, item)));
    }
    return KL_OK;
}

void kl_wisdom_reload(void) {
    kli_settings_version++;
    kli_generation++;
}

static kl_status replace(kli_variable setting, kli_reading value) {
    lock_settings();
    bool is_stored = !value.text || (value.text = kli_intern(&arena, &texts, value.text));
    if (is_stored) {
        if ((setting == KLI_INCLUDE && value.text != settings[setting].text) ||
            (setting == KLI_HOST_BUILD && value.number != settings[setting].number))
            kli_include_version++;
        settings[setting] = value;
        note_watching();
    }
    kli_unlock(&lock);
    kl_wisdom_reload();
    return is_stored ? KL_OK : KLI_NO_MEMORY();
}

static kl_status replace_text(kli_variable setting, const char *text) {
    kli_arena scratch = {0};
    kl_status status = replace(setting, kli_variable_parse(&scratch, setting, text));
    kli_arena_free(&scratch);
    return status;
}

kl_status kl_configure_wisdom(const char *folders) {
    return replace_text(KLI_WISDOM, folders);
}

kl_status kl_configure_include(const char *folders) {
    return replace_text(KLI_INCLUDE, folders);
}

kl_status kl_configure_cache(const char *folder_or_off) {
    return replace_text(KLI_CACHE, folder_or_off);
}

kl_status kl_configure_gpu_name(const char *name) {
    return replace_text(KLI_GPU_NAME, name);
}

kl_status kl_configure_pins(const char *pins) {
    return replace_text(KLI_PINS, pins);
}

kl_status kl_configure_capture(const char *patterns) {
    return replace_text(KLI_CAPTURE, patterns);
}

kl_status kl_configure_capture_force(const char *patterns) {
    return replace_text(KLI_CAPTURE_FORCE, patterns);
}

kl_status kl_configure_capture_dir(const char *folder) {
    return replace_text(KLI_CAPTURE_DIR, folder);
}

void kl_configure_capture_skip(uint64_t launches) {
    replace(KLI_CAPTURE_SKIP, (kli_reading){.number = launches});
}

kl_status kl_configure_profile(const char *on_or_folder) {
    return replace_text(KLI_PROFILE, on_or_folder);
}

void kl_configure_cache_limit(uint64_t bytes) {
    if (bytes)
        replace(KLI_CACHE_LIMIT, (kli_reading){.number = bytes});
    else
        replace_text(KLI_CACHE_LIMIT, NULL);
}

void kl_configure_strict(bool strict) {
    replace(KLI_STRICT, (kli_reading){.is_on = strict});
}

kl_status kl_configure_host_build(kl_host_build build) {
    if ((unsigned)build > KL_HOST_BUILD_ADDRESS)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "%d is not a kl_host_build", (int)build);
    return replace(KLI_HOST_BUILD, (kli_reading){.number = build});
}

void kl_configure_location(kl_location location) {
    replace(KLI_LOCATION, (kli_reading){.number = location ? location : KL_LOCATION_DEVICE});
}
