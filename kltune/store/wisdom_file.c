#include "store/wisdom_file.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "store/update.h"
#include "wisdom/records.h"

static void push_line(wisdom_file *f, wisdom_line line) {
    if (!KLI_PUSH(&f->arena, f->lines, line))
        out_of_memory();
}

static bool is_comment(const char *text) {
    text = kli_skip_space(text);
    return !*text || *text == '#' || kli_starts_with(text, "//");
}

bool wisdom_line_is_unreadable(const wisdom_line *line) {
    return !line->record && !is_comment(line->text);
}

static bool is_config(const json_t *config, const json_t *columns) {
    for (size_t i = 0; i < json_array_size(config); i++)
        if (json_is_array(json_array_get(config, i)) || json_is_object(json_array_get(config, i)))
            return false;
    return json_is_array(config) && json_array_size(config) == json_array_size(columns);
}

bool wisdom_add(wisdom_file *f, json_t *record, json_t *columns) {
    const json_t *time = json_object_get(record, "time");
    const json_t *environment = json_object_get(record, "environment");
    const char *name = json_string_at(environment, "device_name");
    const char *location = json_string_at(environment, "location");
    wisdom_line line = {.device_name = name ? name : "",
                        .on_host = location && kli_equal(location, "host"),
                        .time = json_number_value(time)};
    if (!is_config(json_object_get(record, "config"), columns) || !json_is_number(time) ||
        !json_read_size(json_object_get(record, "problem_size"), line.problem))
        return false;
    line.record = json_incref(record);
    line.columns = json_incref(columns);
    push_line(f, line);
    return true;
}

static bool are_distinct_names(const json_t *columns) {
    json_t *seen = must(json_object());
    for (size_t i = 0; i < json_array_size(columns); i++)
        if (json_is_string(json_array_get(columns, i)))
            json_put(seen, json_string_value(json_array_get(columns, i)), json_null());
    bool result = json_is_array(columns) && json_object_size(seen) == json_array_size(columns);
    json_decref(seen);
    return result;
}

/* A later header adds the keys that the first lacks. */
static void take_header(wisdom_file *f, json_t *header) {
    if (!f->header)
        f->header = must(json_copy(header));
    else if (json_object_update_missing(f->header, header) != 0)
        out_of_memory();
}

static kl_status read_header(wisdom_file *f, json_t *header, size_t number, json_t **columns) {
    const char *version = json_string_at(header, "version");
    const char *objective = json_string_at(header, "objective");
    json_t *names = json_object_get(header, "tunable_parameters");
    if (!json_is_array(names) || !version || !kli_equal(version, "1.0") ||
        (objective && !kli_equal(objective, "time")))
        return BAD_FILE(
            "%s:%zu: this is not the header of wisdom of version 1.0, with the objective \"time\"",
            f->path, number);
    if (!are_distinct_names(names))
        return BAD_FILE("%s:%zu: \"tunable_parameters\" must hold names, each once", f->path,
                        number);
    const char *key = json_string_at(header, "key");
    const char *first_key = json_string_at(f->header, "key");
    if (key && first_key && !kli_equal(key, first_key))
        return BAD_FILE("%s:%zu: wisdom for '%s' follows that for '%s'", f->path, number, key,
                        first_key);
    take_header(f, header);
    json_decref(*columns);
    *columns = json_incref(names);
    return KL_OK;
}

/* NULL unless the line is JSON, and then at most a comment. */
static json_t *parse_line(const char *text, const char **comment) {
    json_error_t error;
    json_t *json = json_loads(text, JSON_DISABLE_EOF_CHECK, &error);
    if (json && is_comment(*comment = text + error.position))
        return json;
    json_decref(json);
    return NULL;
}

/* Files that were joined have several headers. */
static kl_status read_line(wisdom_file *f, const char *text, size_t number, json_t **columns) {
    const char *comment = "";
    json_t *json = is_comment(text) ? NULL : parse_line(text, &comment);
    kl_status status = KL_OK;
    if (!is_comment(text) && (!f->header || (json_object_get(json, "tunable_parameters") &&
                                             !json_object_get(json, "config")))) {
        status = read_header(f, json, number, columns);
        if (*kli_skip_space(comment))
            push_line(f, (wisdom_line){.text = kli_skip_space(comment), .number = number});
    } else {
        if (wisdom_add(f, json, *columns))
            LAST(f->lines).comment = comment;
        else
            push_line(f, (wisdom_line){0});
        LAST(f->lines).text = text;
        LAST(f->lines).number = number;
    }
    json_decref(json);
    return status;
}

kl_status wisdom_open(wisdom_file *f, const char *path) {
    *f = (wisdom_file){.path = path};
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return KL_OK;
    char *rest;
    json_t *columns = NULL;
    kl_status status = kli_read_text(&f->arena, path, KLI_MAX_WISDOM_SIZE, &rest);
    for (size_t number = 1; status == KL_OK && rest && *rest; number++)
        status = read_line(f, strsep(&rest, "\n"), number, &columns);
    json_decref(columns);
    return status;
}

void wisdom_close(wisdom_file *f) {
    EACH (line, f->lines) {
        json_decref(line->record);
        json_decref(line->columns);
    }
    json_decref(f->header);
    json_decref(f->defaults);
    kli_arena_free(&f->arena);
}

kl_status wisdom_expect_key(wisdom_file *f, const char *key) {
    const char *own = json_string_at(f->header, "key");
    if (own && !kli_equal(own, key))
        return BAD_FILE("%s is wisdom for '%s', not '%s'", f->path, own, key);
    if (!f->header && !(f->header = json_pack("{ss ss s[] ss}", "version", "1.0", "objective",
                                              "time", "tunable_parameters", "key", key)))
        return BAD_FILE("%s: the tuning key is not UTF-8", f->path);
    return KL_OK;
}

kl_status wisdom_append(wisdom_file *f, const wisdom_file *other) {
    const char *key = json_string_at(f->header, "key");
    const char *other_key = json_string_at(other->header, "key");
    if (key && other_key && !kli_equal(key, other_key))
        return BAD_FILE("%s is wisdom for '%s', not '%s'", other->path, other_key, key);
    if (other->header)
        take_header(f, other->header);
    EACH (line, other->lines) {
        push_line(f, *line);
        json_incref(line->record);
        json_incref(line->columns);
    }
    return KL_OK;
}

bool wisdom_lines_compete(const wisdom_line *a, const wisdom_line *b) {
    return a->record && b->record && kli_equal(a->device_name, b->device_name) &&
           a->on_host == b->on_host && memcmp(a->problem, b->problem, sizeof a->problem) == 0;
}

static size_t column_index(const json_t *columns, const char *name) {
    size_t i = 0;
    while (i < json_array_size(columns) &&
           !kli_equal(json_string_value(json_array_get(columns, i)), name))
        i++;
    return i;
}

json_t *wisdom_value(const wisdom_line *line, const char *name) {
    json_t *value =
        json_array_get(json_object_get(line->record, "config"), column_index(line->columns, name));
    return json_is_null(value) ? NULL : value;
}

static void append_used(const json_t *names, json_t *used, json_t *columns) {
    for (size_t i = 0; i < json_array_size(names); i++)
        if (json_object_del(used, json_string_value(json_array_get(names, i))) == 0)
            must(kli_json_append(columns, json_incref(json_array_get(names, i))));
}

/* Those that any record has a value for, in the header's order. */
static json_t *columns_of(const wisdom_file *f) {
    json_t *own = json_object_get(f->header, "tunable_parameters");
    json_t *used = must(json_object());
    bool has_records = false;
    EACH (line, f->lines) {
        if (!line->record || line->is_dropped)
            continue;
        const json_t *config = json_object_get(line->record, "config");
        for (size_t i = 0; i < json_array_size(config); i++)
            if (!json_is_null(json_array_get(config, i)))
                json_put(used, json_string_value(json_array_get(line->columns, i)), json_null());
        has_records = true;
    }
    json_t *columns = has_records ? must(json_array()) : json_incref(own);
    append_used(own, used, columns);
    EACH (line, f->lines)
        if (json_object_size(used))
            append_used(line->columns, used, columns);
    json_decref(used);
    return columns;
}

static void add_json(kli_text *text, const json_t *json) {
    char *line = json_line(json);
    kli_text_add(text, line);
    free(line);
}

static void add_rearranged(const wisdom_file *f, const wisdom_line *line, const json_t *columns,
                           kli_text *text) {
    json_t *config = json_array();
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const char *name = json_string_value(json_array_get(columns, i));
        json_t *value = wisdom_value(line, name);
        value = value ? value : json_object_get(f->defaults, name);
        config = kli_json_append(config, value ? json_incref(value) : json_null());
    }
    json_t *record = must(json_copy(line->record));
    json_put(record, "config", config);
    add_json(text, record);
    json_decref(record);
    kli_text_add(text, line->comment ? line->comment : "");
}

/* A line with too many or too few values may happen to fit other columns, which are not its own. */
static bool would_become_record(const wisdom_line *line, json_t *columns) {
    const char *comment;
    wisdom_file trial = {0};
    json_t *json = wisdom_line_is_unreadable(line) ? parse_line(line->text, &comment) : NULL;
    bool result = wisdom_add(&trial, json, columns);
    json_decref(json);
    wisdom_close(&trial);
    return result;
}

/* The header comes first even where a comment did, since Kernel Launcher needs that. */
static void write_out(const wisdom_file *f, kli_text *text) {
    json_t *columns = columns_of(f);
    if (f->header) {
        json_put(f->header, "tunable_parameters", columns);
        add_json(text, f->header);
        kli_text_add(text, "\n");
    }
    EACH (line, f->lines) {
        if (line->is_dropped)
            continue;
        if (would_become_record(line, columns))
            kli_text_add(text, "# ");
        if (line->text && (!line->record || json_equal(line->columns, columns)))
            kli_text_add(text, line->text);
        else
            add_rearranged(f, line, columns, text);
        kli_text_add(text, "\n");
    }
}

typedef struct editing {
    wisdom_editor edit;
    void *user;
} editing;

static kl_status rewrite(const char *path, kli_text *text, void *user) {
    const editing *e = user;
    wisdom_file f;
    kl_status status = wisdom_open(&f, path);
    if (status == KL_OK)
        status = e->edit(&f, e->user);
    if (status == KL_OK)
        write_out(&f, text);
    wisdom_close(&f);
    if (status == KL_OK && text->length > KLI_MAX_WISDOM_SIZE)
        return BAD_FILE("%s would be larger than the limit of %d MiB", path,
                        KLI_MAX_WISDOM_SIZE >> 20);
    return status;
}

kl_status wisdom_update(const char *path, wisdom_editor edit, void *user) {
    return update_file(path, rewrite, &(editing){edit, user});
}
