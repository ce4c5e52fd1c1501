#include "base/settings.h"

#include "base/lock.h"
#include "base/log.h"
#include "base/text.h"

_Atomic uint64_t kli_settings_version = 1;
_Atomic uint64_t kli_generation = 1;
_Atomic uint64_t kli_include_version;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kli_reading settings[KLI_SETTING_COUNT];
static kli_arena arena;
static kli_strings texts; /* each stored once, so that switching back and forth does not grow */

static void read_once(void) {
    static bool is_read; /* pthread_once would cost the first launch a system call */
    for (kli_variable i = 0; !is_read && i < KLI_SETTING_COUNT; i++) {
        settings[i] = kli_variable_read(&arena, i);
        if (settings[i].warning)
            kli_log(KL_LOG_WARNING, "%s", settings[i].warning);
    }
    is_read = true;
}

KLI_COLD kli_reading kli_setting(kli_variable setting) {
    KLI_HOLD(&lock);
    read_once();
    return settings[setting];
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
    KLI_HOLD(&lock);
    read_once();
    KLI_NEED(!value.text || (value.text = kli_intern(&arena, &texts, value.text)));
    if ((setting == KLI_INCLUDE && value.text != settings[setting].text) ||
        (setting == KLI_HOST_BUILD && value.number != settings[setting].number))
        kli_include_version++;
    settings[setting] = value;
    kl_wisdom_reload();
    return KL_OK;
}

kl_status kli_setting_replace(kli_variable setting, const char *text) {
    KLI_SCRATCH(scratch);
    return replace(setting, kli_variable_parse(&scratch, setting, text));
}

kl_status kl_configure_wisdom(const char *folders) {
    return kli_setting_replace(KLI_WISDOM, folders);
}

kl_status kl_configure_include(const char *folders) {
    return kli_setting_replace(KLI_INCLUDE, folders);
}

kl_status kl_configure_cache(const char *folder_or_off) {
    return kli_setting_replace(KLI_CACHE, folder_or_off);
}

kl_status kl_configure_gpu_name(const char *name) {
    return kli_setting_replace(KLI_GPU_NAME, name);
}

kl_status kl_configure_pins(const char *pins) {
    return kli_setting_replace(KLI_PINS, pins);
}

kl_status kl_configure_capture_dir(const char *folder) {
    return kli_setting_replace(KLI_CAPTURE_DIR, folder);
}

void kl_configure_capture_skip(uint64_t launches) {
    replace(KLI_CAPTURE_SKIP, (kli_reading){.number = launches});
}

void kl_configure_cache_limit(uint64_t bytes) {
    if (bytes)
        replace(KLI_CACHE_LIMIT, (kli_reading){.number = bytes});
    else
        kli_setting_replace(KLI_CACHE_LIMIT, NULL);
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
