/* A wisdom file as something to edit: with no spec, and keeping all that it does not understand. */
#ifndef KLTUNE_WISDOM_FILE_H
#define KLTUNE_WISDOM_FILE_H

#include "json.h"

/* A record, or a comment or bad line that is written back as it is. */
typedef struct wisdom_line {
    const char *text;    /* NULL for a new record */
    const char *comment; /* the end of `text`, after a record; else NULL */
    size_t number;
    json_t *record; /* NULL if it is none; its "config" is a list, in the order of `columns` */
    json_t *columns;
    kli_record facts;   /* as libkl reads them */
    bool is_unreadable; /* neither a record, a comment nor blank */
    bool is_dropped;
} wisdom_line;

typedef struct wisdom_file {
    kli_arena arena;
    const char *path;
    json_t *header;   /* NULL in a file that is empty or absent */
    json_t *defaults; /* by name, for the columns that a record lacks; may be NULL */
    KLI_LIST(wisdom_line) lines;
} wisdom_file;

/* A file that is absent is empty. Close it whatever the result. */
kl_status wisdom_open(wisdom_file *f, const char *path);
void wisdom_close(wisdom_file *f);

/* Fails if the file is another kernel's, and gives an empty one its header. */
kl_status wisdom_expect_key(wisdom_file *f, const char *key);

/* Adds references to both. False unless it is a valid record. */
bool wisdom_add(wisdom_file *f, json_t *record, json_t *columns);

/* Adds all of `other`, which must stay open for longer than `f`. Fails if it is another kernel's.
 */
kl_status wisdom_append(wisdom_file *f, const wisdom_file *other);

/* After its record was edited. */
void wisdom_note_change(wisdom_line *line);

/* Makes a comment of a record that was read. `why` may be NULL. */
void wisdom_comment_out(wisdom_line *line, const char *why);

/* The same device and size, and no sign of other code. */
bool wisdom_lines_compete(const wisdom_line *a, const wisdom_line *b);

/* The value in that column; NULL if there is none. */
json_t *wisdom_value(const wisdom_line *line, const char *name);

/* Whether it gives an automatic tunable a value. */
bool wisdom_is_automatic(const wisdom_line *line);

/* Reads the file, lets `edit` change it, and replaces it atomically. If another process got in
 * between, all that happens again, so that neither's change is lost. */
typedef kl_status (*wisdom_editor)(wisdom_file *f, void *user);
kl_status wisdom_update(const char *path, wisdom_editor edit, void *user);

#endif
