#include "wisdom/records.h"

#include <errno.h>
#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "spec/config.h"

enum {
    MOST_COMPLAINTS = 10,
    MOST_COLUMNS = 256
};

typedef struct reader {
    kli_wisdom *wisdom;
    const char *file;
    int line;
    const char *objective; /* NULL until a header is accepted */
    size_t column_count;
    size_t tunable_of[MOST_COLUMNS];
} reader;

#define BAD_LINE(...) KLI_FAIL(KL_ERROR_FILE, __VA_ARGS__)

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

static int capability_of(double number) {
    number = number < 20 ? round(number * 10) : number;
    return number >= 20 && number < 1000 && number == floor(number) ? (int)number : 0;
}

int kli_parse_capability(const char *text) {
    char *end;
    double number = kli_read_real(text, &end);
    return *end ? 0 : capability_of(number);
}

bool kli_read_value(const json_t *json, kli_value *value) {
    if (json_is_integer(json))
        *value = kli_int(json_integer_value(json));
    else if (json_is_real(json))
        *value = kli_double(json_real_value(json));
    else if (json_is_boolean(json))
        *value = kli_bool(json_is_true(json));
    else if (json_is_string(json))
        *value = kli_string(json_string_value(json));
    else
        return false;
    return true;
}

static const char *string_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static kl_status read_header(reader *r, const json_t *header) {
    const kli_model *model = r->wisdom->model;
    const char *version = string_at(header, "version");
    const char *key = string_at(header, "key");
    const char *objective = string_at(header, "objective");
    const json_t *columns = json_object_get(header, "tunable_parameters");
    r->objective = NULL;
    if (!json_is_array(columns))
        return BAD_LINE("expected a header with a list \"tunable_parameters\"");
    if (!version || !kli_equal(version, "1.0"))
        return BAD_LINE("the header's \"version\" is not \"1.0\"");
    if (key && !kli_equal(key, model->spec.tuning_key))
        return BAD_LINE("this is wisdom for '%s', not '%s'", key, model->spec.tuning_key);
    if ((r->column_count = json_array_size(columns)) > MOST_COLUMNS)
        return BAD_LINE("the header has more than the limit of %d parameters", MOST_COLUMNS);
    for (size_t i = 0; i < r->column_count; i++) {
        const char *name = json_string_value(json_array_get(columns, i));
        if (!name)
            return BAD_LINE("\"tunable_parameters\" must hold names");
        for (size_t j = 0; j < i; j++)
            if (json_equal(json_array_get(columns, i), json_array_get(columns, j)))
                return BAD_LINE("the header names '%s' twice", name);
        if ((r->tunable_of[i] = kli_model_tunable(model, name)) == SIZE_MAX) {
            kli_set_error("the spec has no tunable '%s'; that column is ignored", name);
            KLI_TRY(kli_wisdom_complain(r->wisdom, r->file, r->line, kl_last_error()));
        }
    }
    KLI_NEED(r->objective = kli_strdup(r->wisdom->arena, objective ? objective : "time"));
    return KL_OK;
}

static kl_status read_config(reader *r, const json_t *values, kli_record *record) {
    const kli_model *model = r->wisdom->model;
    if (!json_is_array(values) || json_array_size(values) != r->column_count)
        return BAD_LINE("\"config\" must be a list of %zu values", r->column_count);
    kli_value *config = KLI_NEW(r->wisdom->arena, kli_value, model->tunables.count);
    KLI_NEED(config);
    kli_config_default(model, config);
    for (size_t i = 0; i < r->column_count; i++) {
        kli_value value;
        if (r->tunable_of[i] == SIZE_MAX || json_is_null(json_array_get(values, i)))
            continue;
        if (!kli_read_value(json_array_get(values, i), &value))
            return BAD_LINE("value %zu of \"config\" is not a number, boolean or string", i + 1);
        if (kli_config_choose(model, r->tunable_of[i], value, config) != KL_OK) {
            KLI_NEED(record->flaw = kli_strdup(r->wisdom->arena, kl_last_error()));
            return KL_OK;
        }
    }
    record->config = config;
    return KL_OK;
}

kl_status kli_read_problem(const json_t *sizes, int64_t problem[3]) {
    size_t count = json_array_size(sizes);
    bool valid = count >= 1 && count <= 3;
    for (size_t axis = 0; valid && axis < count; axis++) {
        kli_value value;
        valid = kli_read_value(json_array_get(sizes, axis), &value) &&
                kli_as_integer(value, &problem[axis]) && problem[axis] > 0;
    }
    return valid ? KL_OK : BAD_LINE("\"problem_size\" must be a list of 1 to 3 positive integers");
}

static kl_status read_record(reader *r, const json_t *json) {
    kli_arena *arena = r->wisdom->arena;
    const json_t *time = json_object_get(json, r->objective);
    const json_t *environment = json_object_get(json, "environment");
    const json_t *capability = json_object_get(environment, "compute_capability");
    const char *name = string_at(environment, "device_name");
    const char *location = string_at(environment, "location");
    const char *source_hash = string_at(json, "source_hash");
    kli_record record = {
        .problem = {1, 1, 1},
        .time = json_number_value(time),
        .capability = json_is_string(capability)
                          ? kli_parse_capability(json_string_value(capability))
                          : capability_of(json_number_value(capability)),
        .on_host = location && kli_equal(location, "host"),
        .file = r->file,
        .line = r->line,
    };
    KLI_TRY(read_config(r, json_object_get(json, "config"), &record));
    KLI_TRY(kli_read_problem(json_object_get(json, "problem_size"), record.problem));
    if (!json_is_number(time))
        return BAD_LINE("\"%s\" must be a number", r->objective);
    KLI_NEED(record.device_name = kli_strdup(arena, name ? name : ""));
    KLI_NEED(!source_hash || (record.source_hash = kli_strdup(arena, source_hash)));
    KLI_NEED(KLI_PUSH(arena, r->wisdom->records, record));
    return KL_OK;
}

static kl_status read_line(reader *r, const char *text, size_t length) {
    json_error_t error;
    json_t *json = json_loadb(text, length, JSON_DISABLE_EOF_CHECK, &error);
    if (!json)
        return json_error_code(&error) == json_error_out_of_memory
                   ? KLI_NO_MEMORY()
                   : BAD_LINE("not JSON: %s", error.text);
    const char *rest = text + error.position;
    rest += strspn(rest, " \t");
    kl_status status;
    if (rest < text + length && *rest != '#' && !kli_starts_with(rest, "//"))
        status = BAD_LINE("more text follows the JSON object");
    else if (!r->objective ||
             (json_object_get(json, "tunable_parameters") && !json_object_get(json, "config")))
        status = read_header(r, json);
    else
        status = read_record(r, json);
    json_decref(json);
    return status;
}

kl_status kli_wisdom_parse(kli_wisdom *wisdom, const char *file, const char *text) {
    reader r = {.wisdom = wisdom, .file = file};
    while (*text) {
        r.line++;
        const char *start = text + strspn(text, " \t");
        size_t length = strcspn(start, "\n");
        text = start + length + (start[length] != '\0');
        if (!length || *start == '#' || kli_starts_with(start, "//"))
            continue;
        kl_status status = read_line(&r, start, length);
        if (status != KL_ERROR_FILE) {
            KLI_TRY(status);
            continue;
        }
        kli_set_error("%s; the %s is skipped", kl_last_error(),
                      r.objective ? "line" : "rest of the file");
        KLI_TRY(kli_wisdom_complain(wisdom, file, r.line, kl_last_error()));
        if (!r.objective)
            break;
    }
    return KL_OK;
}

const char *kli_wisdom_path(kli_arena *arena, const char *folder, const char *key) {
    return kli_path_with_extension(arena, folder, kli_file_stem(arena, key), ".wisdom");
}

KLI_APART static kl_status read_file(kli_wisdom *wisdom, const char *path) {
    char real[PATH_MAX];
    if (!realpath(path, real))
        return errno == ENOENT || errno == ENOTDIR
                   ? KL_OK
                   : kli_wisdom_complain(wisdom, path, 0, strerror(errno));
    if (kli_strings_have(&wisdom->files, real))
        return KL_OK;
    const char *identity = kli_strdup(wisdom->arena, real);
    KLI_NEED(identity && KLI_PUSH(wisdom->arena, wisdom->files, identity));

    kli_arena scratch = {0};
    char *text;
    kl_status status = kli_read_text(&scratch, path, KLI_MAX_WISDOM_SIZE, &text);
    if (status == KL_OK)
        status = kli_wisdom_parse(wisdom, path, text);
    else if (status == KL_ERROR_FILE)
        status = kli_wisdom_complain(wisdom, path, 0, kl_last_error());
    kli_arena_free(&scratch);
    return status;
}

kl_status kli_wisdom_read(kli_wisdom *wisdom, const char *folder) {
    const char *path = kli_wisdom_path(wisdom->arena, folder, wisdom->model->spec.tuning_key);
    KLI_NEED(path);
    /* Most folders have none, and one system call tells. */
    return access(path, F_OK) != 0 && errno == ENOENT ? KL_OK : read_file(wisdom, path);
}
