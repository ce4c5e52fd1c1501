#include "store/wisdom_file.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "addons/auto/code/tunables.h"
#include "base/file.h"
#include "store/update.h"

static void push_line(wisdom_file *f, wisdom_line line) {
    if (!KLI_PUSH(&f->arena, f->lines, line))
        out_of_memory();
}

bool wisdom_add(wisdom_file *f, json_t *record, json_t *columns) {
    kli_record facts;
    if (kli_read_record(record, json_array_size(columns), NULL, &facts) != KL_OK)
        return false;
    push_line(f, (wisdom_line){.record = json_incref(record),
                               .columns = json_incref(columns),
                               .facts = facts});
    return true;
}

void wisdom_note_change(wisdom_line *line) {
    kli_read_record(line->record, json_array_size(line->columns), NULL, &line->facts);
    line->text = NULL;
}

void wisdom_comment_out(wisdom_line *line, const char *why) {
    json_decref(line->record);
    json_decref(line->columns);
    *line = (wisdom_line){.text = why ? FORMAT("# %s # %s", line->text, why)
                                      : FORMAT("# %s", line->text)};
}

/* A later header adds the keys that the first lacks. */
static void take_header(wisdom_file *f, json_t *header) {
    if (!f->header)
        f->header = must(json_copy(header));
    else if (json_object_update_missing(f->header, header) != 0)
        out_of_memory();
}

static kl_status read_header(wisdom_file *f, const kli_lines *lines) {
    const char *objective = kli_string_at(lines->json, "objective");
    const char *key = kli_string_at(lines->json, "key");
    const char *first_key = kli_string_at(f->header, "key");
    if (objective && !kli_equal(objective, "time"))
        return BAD_FILE("the header's \"objective\" is not \"time\"");
    if (key && first_key && !kli_equal(key, first_key))
        return BAD_FILE("wisdom for '%s' follows that for '%s'", key, first_key);
    take_header(f, lines->json);
    if (*kli_skip_space(lines->comment))
        push_line(f, (wisdom_line){.text = kli_skip_space(lines->comment),
                                   .number = (size_t)lines->number});
    return KL_OK;
}

static kl_status read_line(wisdom_file *f, kli_lines *lines) {
    kl_status status = kli_lines_next(lines);
    if (lines->is_header || status == KL_ERROR_MEMORY)
        return status == KL_OK ? read_header(f, lines) : status;
    wisdom_line line = {
        .text = lines->text, .number = (size_t)lines->number, .is_unreadable = status != KL_OK};
    if (status == KL_OK && lines->json) {
        line.comment = lines->comment;
        line.record = json_incref(lines->json);
        line.columns = json_incref(lines->columns);
        line.facts = lines->record;
    }
    push_line(f, line);
    return KL_OK;
}

kl_status wisdom_open(wisdom_file *f, const char *path) {
    *f = (wisdom_file){.path = path};
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return KL_OK;
    KLI_AT_BLOCK_END(kli_lines_close) kli_lines lines = {0};
    KLI_TRY(kli_read_text(&f->arena, path, KLI_MAX_WISDOM_SIZE, &lines.rest));
    while (lines.rest && *lines.rest)
        if (read_line(f, &lines) != KL_OK)
            return BAD_FILE("%s:%d: %s", path, lines.number, kl_last_error());
    return KL_OK;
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
    const char *own = kli_string_at(f->header, "key");
    if (own && !kli_equal(own, key))
        return BAD_FILE("%s is wisdom for '%s', not '%s'", f->path, own, key);
    if (!f->header && !(f->header = json_pack("{ss ss s[] ss}", "version", "1.0", "objective",
                                              "time", "tunable_parameters", "key", key)))
        return BAD_FILE("%s: the tuning key is not UTF-8", f->path);
    return KL_OK;
}

kl_status wisdom_append(wisdom_file *f, const wisdom_file *other) {
    const char *key = kli_string_at(f->header, "key");
    const char *other_key = kli_string_at(other->header, "key");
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
    const char *own = a->facts.fingerprint;
    const char *other = b->facts.fingerprint;
    return a->record && b->record && (!own || !other || kli_equal(own, other)) &&
           (!a->facts.baked || !b->facts.baked || a->facts.baked == b->facts.baked) &&
           kli_equal(a->facts.device_name, b->facts.device_name) &&
           kli_equal(a->facts.location, b->facts.location) &&
           memcmp(a->facts.problem, b->facts.problem, sizeof a->facts.problem) == 0;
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

bool wisdom_is_automatic(const wisdom_line *line) {
    for (size_t i = 0; i < KLI_AUTO_COUNT; i++)
        if (json_integer_value(wisdom_value(line, kli_auto_names[i])))
            return true;
    return false;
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
        if (!line->record || line->is_dropped ||
            (line->facts.condition && wisdom_is_automatic(line)))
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
    json_object_del(record, "tunable_parameters");
    add_json(text, record);
    json_decref(record);
    kli_text_add(text, line->comment ? line->comment : "");
}

/* It names its own columns, since a tool that takes it for a comment may rearrange the others. */
static void add_conditional(const wisdom_line *line, kli_text *text) {
    json_t *record = must(json_pack("{ss}", "requires", line->facts.condition));
    json_put(record, "tunable_parameters", json_incref(line->columns));
    if (json_object_update(record, line->record) != 0)
        out_of_memory();
    kli_text_add(text, KLI_CONDITIONAL);
    add_json(text, record);
    json_decref(record);
    kli_text_add(text, line->comment ? line->comment : "");
}

/* A line with too many or too few values may happen to fit other columns, which are not its own. */
static bool would_become_record(const wisdom_line *line, json_t *columns) {
    if (!line->is_unreadable)
        return false;
    KLI_SCRATCH(arena);
    KLI_AT_BLOCK_END(kli_lines_close)
    kli_lines trial = {.rest = must(kli_strdup(&arena, line->text)),
                       .header = must(json_pack("{sO}", "tunable_parameters", columns))};
    return kli_lines_next(&trial) == KL_OK;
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
        if (line->record && line->facts.condition)
            add_conditional(line, text);
        else if (line->text && (!line->record || json_equal(line->columns, columns)))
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
