/* Journals: JSON lines, a file for each run of each tuner, only ever appended to. */
#ifndef KLTUNE_JOURNAL_H
#define KLTUNE_JOURNAL_H

#include <sys/stat.h>

#include "json.h"

#define AUTOMATIC_FOLDER "automatic" /* within that, for the automatic tunables */
#define JOURNAL_SUFFIX ".journal"
#define JOURNAL_FOLDER "kltune-journals"

enum {
    JOURNAL_VERSION = 1
};

typedef struct journal_writer {
    const char *path;
    int file;
} journal_writer;

/* Makes a file whose name begins with `prefix`. It takes over the events, as does the next. */
kl_status journal_create(journal_writer *w, const char *prefix, json_t *start);
kl_status journal_add(journal_writer *w, const char *event, json_t *fields);

/* Shows other tuners that this one lives. */
void journal_touch(const journal_writer *w);
void journal_close(journal_writer *w);

/* Set the path. */
typedef struct journal_reader {
    const char *path;
    json_t *start; /* the first event, once it is read */
    off_t offset;
    size_t line;
    struct timespec changed;
    bool is_unusable;
} journal_reader;

/* The event is the reader's. */
typedef void (*journal_visitor)(const journal_reader *r, const char *event, json_t *fields,
                                void *user);

/* Visits the whole lines that are new since the last call; a damaged one is skipped with a
 * warning. Returns whether the file was changed or touched. */
bool journal_read(journal_reader *r, journal_visitor visit, void *user);

#endif
