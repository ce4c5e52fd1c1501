#include "wisdom/lines.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "base/file.h"

#define BAD_LINE(...) KLI_FAIL(KL_ERROR_FILE, __VA_ARGS__)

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

const char *kli_string_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

kl_status kli_read_problem(const json_t *sizes, int64_t problem[3]) {
    size_t count = json_array_size(sizes);
    bool valid = count >= 1 && count <= 3;
    for (size_t axis = 0; valid && axis < 3; axis++) {
        kli_value value = kli_int(1);
        valid = (axis >= count || kli_read_value(json_array_get(sizes, axis), &value)) &&
                kli_as_integer(value, &problem[axis]) && problem[axis] > 0;
    }
    return valid ? KL_OK : BAD_LINE("\"problem_size\" must be a list of 1 to 3 positive integers");
}

static kl_status check_columns(const json_t *columns) {
    if (!json_is_array(columns))
        return BAD_LINE("expected a header with a list \"tunable_parameters\"");
    if (json_array_size(columns) > KLI_MAX_COLUMNS)
        return BAD_LINE("the header has more than the limit of %d parameters", KLI_MAX_COLUMNS);
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const json_t *name = json_array_get(columns, i);
        if (!json_is_string(name))
            return BAD_LINE("\"tunable_parameters\" must hold names");
        for (size_t j = 0; j < i; j++)
            if (json_equal(name, json_array_get(columns, j)))
                return BAD_LINE("the header names '%s' twice", json_string_value(name));
    }
    return KL_OK;
}

uint64_t kli_hash_at(const json_t *json, const char *key) {
    const char *text = kli_string_at(json, key);
    return text ? strtoull(text, NULL, 16) : 0;
}

/* One that makes no sense matches no NVRTC. */
static int nvrtc_version_of(const json_t *json) {
    double number = json_number_value(json);
    return !json ? 0 : number >= 1 && number < 1e6 ? (int)number : 1;
}

kl_status kli_read_record(const json_t *json, size_t columns, const char *objective,
                          kli_record *record) {
    const json_t *config = json_object_get(json, "config");
    const json_t *time = json_object_get(json, objective ? objective : "time");
    const json_t *environment = json_object_get(json, "environment");
    const json_t *capability = json_object_get(environment, "compute_capability");
    const char *name = kli_string_at(environment, "device_name");
    const char *location = kli_string_at(environment, "location");
    *record = (kli_record){
        .time = json_number_value(time),
        .device_name = name ? name : "",
        .location = location && kli_equal(location, "host") ? "host" : "device",
        .capability = json_is_string(capability)
                          ? kli_parse_capability(json_string_value(capability))
                          : capability_of(json_number_value(capability)),
        .nvrtc_version = nvrtc_version_of(json_object_get(environment, "nvrtc_version")),
        .source_hash = kli_string_at(json, "source_hash"),
        .fingerprint = kli_string_at(json, "fingerprint"),
        .condition = kli_string_at(json, "requires"),
        .baked = kli_hash_at(json, "baked"),
        .policy = kli_hash_at(json, "policy_code"),
        .is_unverified = json_is_false(json_object_get(json, "verified")),
    };
    if (!record->condition && json_object_get(json, "requires"))
        return BAD_LINE("\"requires\" must be an expression, as a string");
    if (!json_is_array(config) || json_array_size(config) != columns)
        return BAD_LINE("\"config\" must be a list of %zu values", columns);
    for (size_t i = 0; i < columns; i++)
        if (json_is_array(json_array_get(config, i)) || json_is_object(json_array_get(config, i)))
            return BAD_LINE("value %zu of \"config\" is not a number, boolean or string", i + 1);
    KLI_TRY(kli_read_problem(json_object_get(json, "problem_size"), record->problem));
    return json_is_number(time)
               ? KL_OK
               : BAD_LINE("\"%s\" must be a number", objective ? objective : "time");
}

static bool is_comment(const char *text) {
    text = kli_skip_space(text);
    return !*text || *text == '#' || kli_starts_with(text, "//");
}

kl_status kli_lines_next(kli_lines *lines) {
    json_decref(lines->json);
    lines->json = NULL;
    lines->number++;
    char *text = strsep(&lines->rest, "\n");
    /* Each of the files that were joined may begin with a byte-order mark. */
    kli_clean_text(text);
    lines->comment = lines->text = text;
    text = (char *)kli_skip_space(text);
    bool is_marked = lines->header && kli_starts_with(text, KLI_CONDITIONAL "{");
    /* The records after a damaged header must not be read with the columns of an earlier one. */
    lines->is_header =
        !is_comment(text) && (!lines->header || strstr(text, "\"tunable_parameters\""));
    if (is_comment(text) && !is_marked)
        return KL_OK;
    lines->comment = text + (is_marked ? strlen(KLI_CONDITIONAL) : 0);
    json_error_t error;
    if (!(lines->json = json_loads(lines->comment, JSON_DISABLE_EOF_CHECK, &error)))
        return json_error_code(&error) == json_error_out_of_memory
                   ? KLI_NO_MEMORY()
                   : BAD_LINE("not JSON: %s", error.text);
    if (!is_comment(lines->comment += error.position))
        return BAD_LINE("more text follows the JSON object");
    json_t *own = json_object_get(lines->json, "tunable_parameters");
    lines->is_header = !lines->header || (own && !json_object_get(lines->json, "config"));
    lines->columns = own ? own : json_object_get(lines->header, "tunable_parameters");
    if (own || lines->is_header)
        KLI_TRY(check_columns(own));
    if (!lines->is_header)
        return kli_read_record(lines->json, json_array_size(lines->columns),
                               kli_string_at(lines->header, "objective"), &lines->record);
    const char *version = kli_string_at(lines->json, "version");
    if (!version || !kli_equal(version, "1.0"))
        return BAD_LINE("the header's \"version\" is not \"1.0\"");
    json_decref(lines->header);
    lines->header = json_incref(lines->json);
    return KL_OK;
}

void kli_lines_close(kli_lines *lines) {
    json_decref(lines->json);
    json_decref(lines->header);
}
