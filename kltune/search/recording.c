#include "recording.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <zlib.h>

#include "base/file.h"
#include "diagnostics.h"

enum {
    LARGEST_MIB = 256
};

typedef struct column {
    table indices; /* from a value's text to its index, plus 1 */
    LIST(kli_value) values;
} column;

typedef struct reader {
    char *next;
    size_t line;
    place row;          /* where the last row began */
    kli_strings fields; /* of that row */
    column columns[KLI_MAX_TUNABLES];
} reader;

static char *read_text(const char *path) {
    place file = {.file = path};
    gzFile stream = gzopen(path, "rb");
    if (!stream)
        FATAL(file, "cannot read it: %s", strerror(errno));
    kli_text text = TEXT;
    char chunk[1 << 16];
    for (int got; (got = gzread(stream, chunk, sizeof chunk)) > 0;) {
        if (memchr(chunk, 0, (size_t)got))
            FATAL(file, "it has NUL bytes; save it as CSV in UTF-8");
        if (text.length + (size_t)got > (size_t)LARGEST_MIB << 20)
            FATAL(file, "it has over %d MiB of text", LARGEST_MIB);
        kli_text_append(&text, chunk, (size_t)got);
    }
    int error;
    gzerror(stream, &error);
    if (error != Z_OK)
        FATAL(file, "cannot read it: %s",
              error == Z_ERRNO ? strerror(errno) : "the compressed data is damaged or cut short");
    gzclose(stream);
    kli_text_add(&text, "\n");
    kli_clean_text((char *)string_of(&text));
    return text.bytes;
}

/* Unquotes the field that begins here, in place, and returns its new end. */
static char *read_quoted(reader *r) {
    char *out = r->next++;
    for (; r->next[0] != '"' || r->next[1] == '"'; r->next++) {
        if (!*r->next)
            FATAL(r->row, "a quote is not closed");
        r->line += *r->next == '\n';
        r->next += *r->next == '"';
        *out++ = *r->next;
    }
    r->next += 1 + strspn(r->next + 1, " \t");
    if (*r->next != ',' && *r->next != '\n')
        FATAL(r->row, "text follows a closing quote");
    return out;
}

/* Returns whether the row goes on. */
static bool read_field(reader *r) {
    char *start = r->next += strspn(r->next, " \t"), *end;
    if (*start == '"') {
        end = read_quoted(r);
    } else {
        end = r->next += strcspn(start, ",\n");
        while (end > start && isblank((unsigned char)end[-1]))
            end--;
    }
    bool goes_on = *r->next++ == ',';
    *end = 0;
    PUSH(r->fields, start);
    return goes_on;
}

/* Skips rows that hold nothing. False at the end. */
static bool read_row(reader *r) {
    while (*r->next) {
        r->row.line = ++r->line;
        r->fields.count = 0;
        while (read_field(r))
            continue;
        for (size_t i = 0; i < r->fields.count; i++)
            if (*r->fields.items[i])
                return true;
    }
    return false;
}

static kli_value value_of(const char *text) {
    char *end;
    double number = kli_read_real(text, &end);
    return end > text && !*end && isfinite(number) ? kli_double(number) : kli_string(text);
}

static uint16_t index_of(reader *r, const kli_tunable *axis, column *c, const char *text) {
    void **known = table_at(&c->indices, text, strlen(text));
    if (!*known) {
        kli_value value = value_of(text);
        size_t index = 0;
        while (index < c->values.count && !kli_value_equal(c->values.items[index], value))
            index++;
        if (index == KLI_MAX_VALUES)
            FATAL(r->row, "'%s' has over %d values", axis->name, KLI_MAX_VALUES);
        if (index == c->values.count)
            PUSH(c->values, value);
        *known = (void *)(uintptr_t)(index + 1);
    }
    return (uint16_t)((uintptr_t)*known - 1);
}

static double time_of(const reader *r, const char *text) {
    if (!*text)
        return INFINITY;
    kli_value time = value_of(text);
    if (!kli_is_number(time) || time.real <= 0)
        FATAL(r->row, "time_ms must be a number above 0, or empty for a failure; not '%s'", text);
    return time.real;
}

static bool is_recorded(const point *p, void *rows) {
    return history_find(rows, p) != NULL;
}

static void read_header(reader *r, kli_tunable *axes, space *s) {
    if (!read_row(r))
        FATAL((place){.file = r->row.file}, "it is empty");
    for (size_t a = 0; a < r->fields.count; a++) {
        const char *name = r->fields.items[a];
        if (kli_equal(name, "time_ms")) {
            s->axis_count = a;
            return;
        }
        if (a == KLI_MAX_TUNABLES)
            FATAL(r->row, "time_ms must follow at most %d parameters", KLI_MAX_TUNABLES);
        axes[a].name = name;
        if (strcasestr(name, "block_size") || strcasestr(name, "threads"))
            s->block_axes |= (uint64_t)1 << a;
    }
    FATAL(r->row, "the header must name the parameters and then time_ms, with commas between");
}

const recording *read_recording(const char *path) {
    reader r = {.next = read_text(path), .row.file = path};
    recording *result = NEW(recording, 1);
    kli_tunable *axes = NEW(kli_tunable, KLI_MAX_TUNABLES);
    space *s = &result->space;
    *s = (space){.axes = axes, .is_valid = is_recorded, .user = &result->rows};
    result->rows = (history){.arena = &heap, .space = s};
    result->best_time = INFINITY;
    read_header(&r, axes, s);
    for (size_t width = r.fields.count; read_row(&r);) {
        if (r.fields.count != width)
            FATAL(r.row, "the row has %zu fields, but the header has %zu", r.fields.count, width);
        point p = {0};
        for (size_t a = 0; a < s->axis_count; a++)
            p.at[a] = index_of(&r, &axes[a], &r.columns[a], r.fields.items[a]);
        if (history_find(&result->rows, &p))
            FATAL(r.row, "an earlier row has the same configuration");
        double time = time_of(&r, r.fields.items[s->axis_count]);
        history_add(&result->rows, &p)->time = time;
        result->best_time = fmin(result->best_time, time);
        result->row_count++;
    }
    if (isinf(result->best_time))
        FATAL((place){.file = path}, "no row has a time");
    for (size_t a = 0; a < s->axis_count; a++)
        axes[a].values =
            (kli_values){.items = r.columns[a].values.items, .count = r.columns[a].values.count};
    return result;
}
