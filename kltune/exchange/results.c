#include "exchange/results.h"

#include <zlib.h>

#include "base/file.h"
#include "diagnostics.h"

enum {
    LARGEST_RESULTS = 1 << 30
};

/* Kernel Tuner once wrote this as the time of a failure. */
static const double failure_time = 1e20;

static kl_status read_all(const char *path, gzFile stream, kli_text *text) {
    char chunk[1 << 16];
    for (int got; (got = gzread(stream, chunk, sizeof chunk)) > 0;) {
        if (text->length + (size_t)got > LARGEST_RESULTS)
            return BAD_FILE("%s is larger than the limit of 1 GiB", path);
        if (memchr(chunk, 0, (size_t)got))
            return BAD_FILE("%s is not text in UTF-8: it has a NUL byte", path);
        kli_text_append(text, chunk, (size_t)got);
    }
    int error;
    const char *cause = gzerror(stream, &error);
    return error == Z_OK ? KL_OK : BAD_FILE("%s", cause);
}

static const char *string_end(const char *quote) {
    const char *at = quote + 1;
    while (*at && *at != '"')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at != '\0');
}

/* Python writes NaN and Infinity, which JSON lacks. A cache grows an entry at a time, and is closed
 * only at the end of a run; this closes it after its last whole entry. */
static const char *as_json(const char *path, const char *text) {
    kli_text out = TEXT;
    size_t whole = 0;
    int depth = 0;
    bool is_cache = false;
    for (const char *at = text, *end; *at; at = end) {
        bool is_quoted = *at == '"';
        size_t word = strcspn(at, "\"{}[],: \n");
        end = is_quoted ? string_end(at) : at + (word ? word : 1);
        if (kli_starts_with(at, "NaN") || kli_starts_with(at + (*at == '-'), "Infinity"))
            kli_text_add(&out, "null");
        else
            kli_text_append(&out, at, (size_t)(end - at));
        if (is_quoted && depth == 1)
            is_cache = kli_starts_with(at, "\"cache\"");
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (is_cache && depth == 2 && (*at == '{' || *at == '}'))
            whole = out.length;
    }
    if (depth > 0 && whole) {
        report((place){.file = path}, "note",
               "this cache is from an unfinished run, so only its complete entries are read");
        out.length = whole;
        kli_text_add(&out, "}}");
    }
    return string_of(&out);
}

static kl_status read_file(const char *path, json_t **json) {
    gzFile stream = gzopen(path, "rbe");
    if (!stream)
        return kli_cannot("read", path);
    kli_text text = TEXT;
    kl_status status = read_all(path, stream, &text);
    gzclose(stream);
    KLI_TRY(status);
    char *bytes = (char *)string_of(&text);
    if (!*bytes)
        return BAD_FILE("%s is empty", path);
    kli_clean_text(bytes);
    json_error_t error;
    if (!(*json = json_loads(as_json(path, bytes), 0, &error)))
        return BAD_FILE("%s:%d:%d: not JSON: %s", path, error.line, error.column, error.text);
    return KL_OK;
}

static bool has_failed(json_t *measured) {
    const char *name;
    const json_t *value;
    json_object_foreach(measured, name, value) {
        const char *text = json_string_value(value);
        if (kli_equal(name, "__error__") ||
            (text && kli_is_one_of(text, "ErrorConfig InvalidConfig CompilationFailedConfig "
                                         "RuntimeFailedConfig")))
            return true;
    }
    double time = json_number_value(json_object_get(measured, "time"));
    return time <= 0 || time >= failure_time;
}

static json_t *new_object(results *r) {
    json_t *object = json_object();
    must(kli_json_append(r->made, object));
    return object;
}

static const char *only_objective(const json_t *json) {
    if (json_is_array(json))
        return json_array_size(json) == 1 ? json_string_value(json_array_get(json, 0)) : NULL;
    return json ? json_string_value(json) : "time";
}

static kl_status read_cache(results *r, json_t *cache) {
    const json_t *names = json_object_get(r->json, "tune_params_keys");
    r->about = r->json;
    r->objective = only_objective(json_object_get(r->json, "objective"));
    const char *key;
    json_t *measured;
    json_object_foreach(cache, key, measured) {
        r->count++;
        if (has_failed(measured))
            continue;
        trial t = {new_object(r), measured};
        for (size_t i = 0; i < json_array_size(names); i++) {
            const char *name = json_string_value(json_array_get(names, i));
            if (!name || !json_object_get(measured, name))
                return BAD_FILE("the entry \"%s\" lacks one of \"tune_params_keys\"", key);
            json_put(t.config, name, json_incref(json_object_get(measured, name)));
        }
        PUSH(r->trials, t);
    }
    return KL_OK;
}

/* "miliseconds" is in published files. */
static kl_status to_milliseconds(const char *unit, json_t *measured) {
    static const char *const units[] = {"ns nanoseconds", "us microseconds",
                                        "ms milliseconds miliseconds", "s seconds"};
    static const double factors[] = {1e-6, 1e-3, 1, 1e3};
    double time = json_number_value(json_object_get(measured, "time"));
    for (size_t i = 0; i < KLI_COUNT(units); i++) {
        if (kli_is_one_of(unit, units[i])) {
            json_put(measured, "time", json_measured(time * factors[i]));
            return KL_OK;
        }
    }
    return BAD_FILE("the unit of time '%s' is unknown", unit);
}

static kl_status read_t4_entry(results *r, const json_t *entry) {
    const char *verdict = kli_string_at(entry, "invalidity");
    const json_t *correctness = json_object_get(entry, "correctness");
    const json_t *list = json_object_get(entry, "measurements");
    const char *unit = kli_string_at(r->about, "timeunit");
    trial t = {json_object_get(entry, "configuration"), new_object(r)};
    if (!verdict || !json_is_number(correctness) || !json_is_object(t.config))
        return BAD_FILE("result %zu lacks \"configuration\", \"invalidity\" or \"correctness\"",
                        r->count);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const char *name = kli_string_at(item, "name");
        const char *own_unit = kli_string_at(item, "unit");
        if (name && json_object_get(item, "value"))
            json_put(t.measured, name, json_incref(json_object_get(item, "value")));
        if (name && kli_equal(name, "time") && own_unit && *own_unit)
            unit = own_unit;
    }
    if (!kli_equal(verdict, "correct") || json_number_value(correctness) != 1 ||
        has_failed(t.measured))
        return KL_OK;
    r->objective = only_objective(json_object_get(entry, "objectives"));
    PUSH(r->trials, t);
    return to_milliseconds(unit ? unit : "ms", t.measured);
}

static kl_status read_entries(results *r) {
    json_t *cache = json_object_get(r->json, "cache");
    const json_t *list = json_object_get(r->json, "results");
    if (json_is_object(cache) && json_is_array(json_object_get(r->json, "tune_params_keys")))
        return read_cache(r, cache);
    if (!json_is_array(list))
        return BAD_FILE("this is neither a cache file of Kernel Tuner nor T4 results");
    r->about = json_object_get(r->json, "metadata");
    while (r->count < json_array_size(list))
        KLI_TRY(read_t4_entry(r, json_array_get(list, r->count++)));
    return KL_OK;
}

kl_status read_results(const char *path, results *r) {
    *r = (results){.made = must(json_array())};
    KLI_TRY(read_file(path, &r->json));
    return read_entries(r) == KL_OK ? KL_OK : BAD_FILE("%s: %s", path, kl_last_error());
}

void close_results(results *r) {
    json_decref(r->json);
    json_decref(r->made);
}
