#include "json.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"

kl_status read_json(const char *path, size_t limit, json_t **json) {
    kli_arena arena = {0};
    char *text;
    json_error_t error;
    kl_status status = kli_read_text(&arena, path, limit, &text);
    if (status == KL_OK && !(*json = json_loads(text, 0, &error)))
        status = BAD_FILE("%s:%d:%d: not JSON: %s", path, error.line, error.column, error.text);
    kli_arena_free(&arena);
    return status;
}

char *json_line(const json_t *json) {
    char *brief = must(json_dumps(json, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));
    json_t *read_back = json_loads(brief, JSON_DECODE_ANY, NULL);
    bool is_exact = json_equal(json, read_back);
    json_decref(read_back);
    if (is_exact)
        return brief;
    free(brief);
    return must(json_dumps(json, JSON_ENCODE_ANY));
}

json_t *json_measured(double value) {
    char digits[KLI_NUMBER_SIZE];
    snprintf(digits, sizeof digits, "%.6g", value);
    json_t *json = json_real(strtod(digits, NULL));
    return json ? json : json_null();
}

void json_put(json_t *object, const char *key, json_t *value) {
    must(kli_json_set(object, key, value));
}
