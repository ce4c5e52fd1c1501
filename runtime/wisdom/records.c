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

/* Finds the tunable of each column. */
static kl_status take_header(kli_wisdom *wisdom, const char *file, const kli_lines *lines,
                             size_t tunables[KLI_MAX_COLUMNS]) {
    const char *key = kli_string_at(lines->json, "key");
    const char *own_key = wisdom->model->spec.tuning_key;
    const json_t *columns = json_object_get(lines->json, "tunable_parameters");
    if (key && !kli_equal(key, own_key))
        return KLI_FAIL(KL_ERROR_FILE, "this is wisdom for '%s', not '%s'", key, own_key);
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const char *name = json_string_value(json_array_get(columns, i));
        if ((tunables[i] = kli_model_tunable(wisdom->model, name)) == SIZE_MAX) {
            kli_set_error("the spec has no tunable '%s'; that column is ignored", name);
            KLI_TRY(kli_wisdom_complain(wisdom, file, lines->number, kl_last_error()));
        }
    }
    return KL_OK;
}

static kl_status take_record(kli_wisdom *wisdom, const char *file, const kli_lines *lines,
                             const size_t *tunables) {
    const json_t *values = json_object_get(lines->json, "config");
    kli_value *config = KLI_NEW(wisdom->arena, kli_value, wisdom->model->tunables.count);
    KLI_NEED(config);
    kli_config_default(wisdom->model, config);
    kli_record record = lines->record;
    for (size_t i = 0; i < json_array_size(values) && !record.flaw; i++) {
        kli_value value;
        if (tunables[i] != SIZE_MAX && kli_read_value(json_array_get(values, i), &value) &&
            kli_config_choose(wisdom->model, tunables[i], value, config) != KL_OK)
            KLI_NEED(record.flaw = kli_strdup(wisdom->arena, kl_last_error()));
    }
    record.config = record.flaw ? NULL : config;
    record.file = file;
    record.line = lines->number;
    KLI_NEED(record.device_name = kli_strdup(wisdom->arena, record.device_name));
    KLI_NEED(!record.source_hash ||
             (record.source_hash = kli_strdup(wisdom->arena, record.source_hash)));
    KLI_NEED(KLI_PUSH(wisdom->arena, wisdom->records, record));
    return KL_OK;
}

kl_status kli_wisdom_parse(kli_wisdom *wisdom, const char *file, char *text) {
    KLI_AT_BLOCK_END(kli_lines_close) kli_lines lines = {.rest = text};
    size_t tunables[KLI_MAX_COLUMNS] = {0};
    while (lines.rest) {
        kl_status status = kli_lines_next(&lines);
        if (status == KL_OK && lines.json)
            status = lines.is_header ? take_header(wisdom, file, &lines, tunables)
                                     : take_record(wisdom, file, &lines, tunables);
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
    const char *path = kli_wisdom_path(wisdom->arena, folder, wisdom->model->spec.tuning_key);
    KLI_NEED(path);
    char real[PATH_MAX];
    /* Most folders have none, and one system call tells. */
    if (access(path, F_OK) != 0 || !realpath(path, real))
        return errno == ENOENT ? KL_OK : kli_wisdom_complain(wisdom, path, 0, strerror(errno));
    if (kli_strings_have(&wisdom->files, real))
        return KL_OK;
    KLI_NEED(kli_intern(wisdom->arena, &wisdom->files, real));
    KLI_SCRATCH(scratch);
    char *text;
    kl_status status = kli_read_text(&scratch, path, KLI_MAX_WISDOM_SIZE, &text);
    if (status == KL_ERROR_FILE)
        return kli_wisdom_complain(wisdom, path, 0, kl_last_error());
    return status == KL_OK ? kli_wisdom_parse(wisdom, path, text) : status;
}
