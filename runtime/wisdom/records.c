#include "wisdom/records.h"

#include <errno.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/settings.h"
#include "spec/config.h"

enum {
    MOST_COMPLAINTS = 10
};

kl_status kli_wisdom_complain(kli_wisdom *wisdom, const char *file, int line, const char *cause) {
    char place[16] = "";
    if (line)
        snprintf(place, sizeof place, ":%d", line);
    if (wisdom->strict)
        return KLI_FAIL(KL_ERROR_STRICT, "%s%s: %s (an error under KERNEL_LAUNCHER_STRICT)", file,
                        place, cause);
    if (++wisdom->complaints <= MOST_COMPLAINTS)
        kli_log(KL_LOG_WARNING, "%s%s: %s%s", file, place, cause,
                wisdom->complaints == MOST_COMPLAINTS ? "; further warnings are left out" : "");
    return KL_OK;
}

static kl_status take_header(kli_wisdom *wisdom, const char *file, const kli_lines *lines) {
    const char *key = kli_string_at(lines->json, "key");
    if (key && !kli_equal(key, wisdom->key))
        return KLI_FAIL(KL_ERROR_FILE, "this is wisdom for '%s', not '%s'", key, wisdom->key);
    for (size_t i = 0; i < json_array_size(lines->columns); i++) {
        const char *name = json_string_value(json_array_get(lines->columns, i));
        if (kli_model_tunable(wisdom->model, name) == SIZE_MAX &&
            !kli_starts_with(name, KLI_AUTOMATIC)) {
            kli_set_error("the spec has no tunable '%s'; that column is ignored", name);
            KLI_TRY(kli_wisdom_complain(wisdom, file, lines->number, kl_last_error()));
        }
    }
    return KL_OK;
}

static kl_status take_record(kli_wisdom *wisdom, const char *file, const kli_lines *lines) {
    const json_t *values = json_object_get(lines->json, "config");
    kli_value *config = KLI_NEW(wisdom->arena, kli_value, wisdom->model->tunables.count);
    KLI_NEED(config);
    kli_config_default(wisdom->model, config);
    kli_record record = lines->record;
    kli_text automatic = {.arena = wisdom->arena};
    for (size_t i = 0; i < json_array_size(values) && !record.flaw; i++) {
        kli_value value;
        const char *name = json_string_value(json_array_get(lines->columns, i));
        size_t tunable = kli_model_tunable(wisdom->model, name);
        if (!kli_read_value(json_array_get(values, i), &value))
            continue;
        if (tunable == SIZE_MAX && kli_starts_with(name, KLI_AUTOMATIC))
            kli_note_automatic(&automatic, name, value);
        if (tunable != SIZE_MAX &&
            kli_config_choose(wisdom->model, tunable, value, config) != KL_OK)
            KLI_NEED(record.flaw = kli_strdup(wisdom->arena, kl_last_error()));
    }
    KLI_NEED(!automatic.failed);
    record.automatic = automatic.bytes;
    record.config = record.flaw ? NULL : config;
    record.file = file;
    record.line = lines->number;
    const char **texts[] = {&record.device_name, &record.source_hash, &record.fingerprint,
                            &record.condition};
    for (size_t i = 0; i < KLI_COUNT(texts); i++)
        KLI_NEED(!*texts[i] || (*texts[i] = kli_strdup(wisdom->arena, *texts[i])));
    KLI_NEED(KLI_PUSH(wisdom->arena, wisdom->records, record));
    return KL_OK;
}

kl_status kli_record_check(const kli_wisdom *wisdom, const kli_record *record,
                           const kli_device *device, const kli_expr **condition) {
    *condition = NULL;
    if (!record->config)
        return KLI_FAIL(KL_ERROR_CONFIG, "%s", record->flaw);
    kl_status status =
        record->condition
            ? kli_model_expression(wisdom->arena, wisdom->model, "requires", record->condition,
                                   KLI_BEFORE_BLOCK, condition, &(kli_blame){0})
            : KL_OK;
    return status == KL_OK ? kli_config_check(wisdom->model, record->config, device)
                           : KLI_FAIL(status, "in \"requires\": %s", kl_last_error());
}

kl_status kli_wisdom_parse(kli_wisdom *wisdom, const char *file, char *text) {
    KLI_AT_BLOCK_END(kli_lines_close) kli_lines lines = {.rest = text};
    while (lines.rest) {
        kl_status status = kli_lines_next(&lines);
        if (status == KL_OK && lines.json)
            status = lines.is_header ? take_header(wisdom, file, &lines)
                                     : take_record(wisdom, file, &lines);
        if (status != KL_ERROR_FILE) {
            KLI_TRY(status);
            continue;
        }
        kli_set_error("%s; the %s is skipped", kl_last_error(),
                      lines.is_header ? "rest of the file" : "line");
        KLI_TRY(kli_wisdom_complain(wisdom, file, lines.number, kl_last_error()));
        if (lines.is_header)
            break;
    }
    return KL_OK;
}

kl_status kli_wisdom_folders(kli_arena *arena, kli_strings *folders) {
    KLI_TRY(kli_setting_list(arena, KLI_WISDOM, folders));
    KLI_NEED(KLI_PUSH(arena, *folders, "."));
    return KL_OK;
}

const char *kli_wisdom_path(kli_arena *arena, const char *folder, const char *key) {
    return kli_path_with_extension(arena, folder, kli_file_stem(arena, key), ".wisdom");
}

kl_status kli_wisdom_read(kli_wisdom *wisdom, const char *folder) {
    const char *path = kli_wisdom_path(wisdom->arena, folder, wisdom->key);
    KLI_NEED(path);
    char real[PATH_MAX];
    /* Most folders have none, and one system call tells. */
    if (access(path, F_OK) != 0 || !realpath(path, real))
        return errno == ENOENT ? KL_OK : kli_wisdom_complain(wisdom, path, 0, strerror(errno));
    if (kli_strings_have(&wisdom->files, real))
        return KL_OK;
    KLI_NEED(kli_intern(wisdom->arena, &wisdom->files, real));
    kli_log(KL_LOG_DEBUG, "reading %s", real);
    KLI_SCRATCH(scratch);
    char *text;
    kl_status status = kli_read_text(&scratch, path, KLI_MAX_WISDOM_SIZE, &text);
    if (status == KL_ERROR_FILE)
        return kli_wisdom_complain(wisdom, path, 0, kl_last_error());
    return status == KL_OK ? kli_wisdom_parse(wisdom, path, text) : status;
}
