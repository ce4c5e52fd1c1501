/* The one reader of wisdom files, which have Kernel Launcher's format 1.0. It needs no spec. */
#ifndef KLI_LINES_H
#define KLI_LINES_H

#include "kl/stub.h"
#include "spec/value.h"

struct json_t;

enum {
    KLI_MAX_WISDOM_SIZE = 256 << 20,
    KLI_MAX_COLUMNS = 256
};

typedef kl_stub_record kli_record;

/* Begins the line of a record that has a condition, so that other readers take it for a comment. */
#define KLI_CONDITIONAL "#if "

/* Start with {.rest = text}, which is cut into lines in place. */
typedef struct kli_lines {
    char *rest;
    int number;
    const char *text;       /* of this line */
    const char *comment;    /* its end, after the JSON; the whole of a line that has none */
    struct json_t *json;    /* NULL for a comment or a blank line */
    bool is_header;         /* or stands where one must. Files that were joined have several */
    struct json_t *header;  /* the latest good one */
    struct json_t *columns; /* the header's, or those that the record names itself */
    kli_record record;      /* unless this is a header. Its strings are the JSON's */
} kli_lines;

/* Moves to the next line, while there is a `rest`. A bad one is KL_ERROR_FILE, and
 * nothing after a bad header can be read. */
kl_status kli_lines_next(kli_lines *lines);
void kli_lines_close(kli_lines *lines);

/* `objective` names the key that holds its time. */
kl_status kli_read_record(const struct json_t *json, size_t columns, const char *objective,
                          kli_record *record);

/* How well a record is known to suit this source. Among equals in device and size, the highest wins
 * and then the fastest. Its fingerprint, if it has one, is taken to be the right one. */
static inline int kli_record_standing(const kli_record *record, const char *source_hash) {
    bool is_current =
        record->source_hash && source_hash && kli_equal(record->source_hash, source_hash);
    return record->is_unverified ? -1 : record->fingerprint ? 2 : is_current;
}

/* NULL unless the key holds a string. */
const char *kli_string_at(const struct json_t *object, const char *key);

/* From hexadecimal digits; 0 if there are none. */
uint64_t kli_hash_at(const struct json_t *json, const char *key);

/* False unless it is a number, boolean or string. */
bool kli_read_value(const struct json_t *json, kli_value *value);

/* Axes that the list lacks are 1. */
kl_status kli_read_problem(const struct json_t *sizes, int64_t problem[3]);

/* Reads "90" or "9.0"; 0 if it is neither. */
int kli_parse_capability(const char *text);

#endif
