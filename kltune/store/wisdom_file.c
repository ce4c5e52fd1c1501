#include "store/wisdom_file.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "model/wisdom.h"
#include "store/update.h"

static void push_line(wisdom_file *f, wisdom_line line) {
    if (!KLI_PUSH(&f->arena, f->lines, line))
        out_of_memory();
}

bool wisdom_add(wisdom_file *f, json_t *record, json_t *columns) {
    const json_t *config = json_object_get(record, "config");
    const json_t *time = json_object_get(record, "time");
    const char *name = json_string_at(json_object_get(record, "environment"), "device_name");
    wisdom_line line = {.device_name = name ? name : "", .time = json_number_value(time)};
    if (!json_is_array(config) || json_array_size(config) != json_array_size(columns) ||
        !json_is_number(time) ||
        !json_read_size(json_object_get(record, "problem_size"), line.problem))
        return false;
    line.record = json_incref(record);
    line.columns = json_incref(columns);
    push_line(f, line);
    return true;
}

static kl_status check_header(const wisdom_file *f, const json_t *header, size_t number) {
    const char *version = json_string_at(header, "version");
    const char *objective = json_string_at(header, "objective");
    const json_t *columns = json_object_get(header, "tunable_parameters");
    bool has_names = json_is_array(columns);
    for (size_t i = 0; i < json_array_size(columns); i++)
        has_names &= json_is_string(json_array_get(columns, i));
    if (!has_names || !version || !kli_equal(version, "1.0") ||
        (objective && !kli_equal(objective, "time")))
        return BAD_FILE(
            "%s:%zu: this is not the header of wisdom of version 1.0, with the objective \"time\"",
            f->path, number);
    const char *key = json_string_at(header, "key");
    const char *first_key = json_string_at(f->header, "key");
    if (key && first_key && !kli_equal(key, first_key))
        return BAD_FILE("%s:%zu: wisdom for '%s' follows that for '%s'", f->path, number, key,
                        first_key);
    return KL_OK;
}

/* Files that were joined have several headers. */
static kl_status read_line(wisdom_file *f, const char *text, size_t number, json_t **columns) {
    const char *start = kli_skip_space(text);
    bool is_comment = !*start || *start == '#' || kli_starts_with(start, "//");
    json_error_t error;
    json_t *json = is_comment ? NULL : json_loads(start, JSON_DISABLE_EOF_CHECK, &error);
    kl_status status = KL_OK;
    if (!is_comment && (!f->header || (json_object_get(json, "tunable_parameters") &&
                                       !json_object_get(json, "config")))) {
        if ((status = check_header(f, json, number)) == KL_OK) {
            f->header = f->header ? f->header : json_incref(json);
            json_decref(*columns);
            *columns = json_incref(json_object_get(json, "tunable_parameters"));
        }
    } else {
        if (!json || !wisdom_add(f, json, *columns))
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

bool wisdom_lines_compete(const wisdom_line *a, const wisdom_line *b) {
    return a->record && b->record && kli_equal(a->device_name, b->device_name) &&
           memcmp(a->problem, b->problem, sizeof a->problem) == 0;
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

static void add_used_columns(const wisdom_file *f, const json_t *from, json_t *columns) {
    for (size_t i = 0; i < json_array_size(from); i++) {
        const char *name = json_string_value(json_array_get(from, i));
        EACH (line, f->lines) {
            if (column_index(columns, name) < json_array_size(columns))
                break;
            if (!line->is_dropped && wisdom_value(line, name))
                must(kli_json_append(columns, json_string(name)));
        }
    }
}

/* Those that any record has a value for, in the header's order. */
static json_t *columns_of(const wisdom_file *f) {
    json_t *columns = must(json_array());
    const json_t *previous = json_object_get(f->header, "tunable_parameters");
    bool has_records = false;
    add_used_columns(f, previous, columns);
    EACH (line, f->lines) {
        if (!line->record || line->is_dropped)
            continue;
        if (line->columns != previous)
            add_used_columns(f, previous = line->columns, columns);
        has_records = true;
    }
    if (!has_records && json_array_extend(columns, (json_t *)previous) != 0)
        out_of_memory();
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
    /* A comment may follow the record. */
    json_error_t error;
    record = line->text ? json_loads(line->text, JSON_DISABLE_EOF_CHECK, &error) : NULL;
    kli_text_add(text, record ? line->text + error.position : "");
    json_decref(record);
}

/* The header comes first even where a comment did, since Kernel Launcher needs that. */
static void write_out(const wisdom_file *f, kli_text *text) {
    json_t *columns = columns_of(f);
    json_t *header = must(json_copy(f->header));
    json_put(header, "tunable_parameters", columns);
    add_json(text, header);
    kli_text_add(text, "\n");
    EACH (line, f->lines) {
        if (line->is_dropped)
            continue;
        if (line->text && (!line->record || json_equal(line->columns, columns)))
            kli_text_add(text, line->text);
        else
            add_rearranged(f, line, columns, text);
        kli_text_add(text, "\n");
    }
    json_decref(header);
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
    if (status == KL_OK && f.header)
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
