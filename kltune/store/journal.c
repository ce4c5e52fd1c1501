#include "store/journal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "diagnostics.h"

kl_status journal_create(journal_writer *w, const char *prefix, json_t *start) {
    const char *unique = kli_unique_name(&heap, prefix);
    KLI_NEED(unique);
    w->path = FORMAT("%s" JOURNAL_SUFFIX, unique);
    json_put(start, "journal_version", json_integer(JOURNAL_VERSION));
    kl_status status = kli_make_folders(folder_of(prefix), 0777);
    if (status == KL_OK &&
        (w->file = open(w->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) < 0)
        status = kli_cannot("write", w->path);
    if (status == KL_OK)
        return journal_add(w, "start", start);
    w->path = NULL;
    json_decref(start);
    return status;
}

kl_status journal_add(journal_writer *w, const char *event, json_t *fields) {
    json_t *json = must(json_pack("{ss}", "event", event));
    if (json_object_update_new(json, fields) != 0)
        out_of_memory();
    char *line = json_line(json);
    size_t length = strlen(line);
    line[length] = '\n';
    kl_status status =
        kli_write_all(w->file, line, length + 1) ? KL_OK : kli_cannot("write", w->path);
    free(line);
    json_decref(json);
    return status;
}

void journal_touch(const journal_writer *w) {
    futimens(w->file, NULL);
}

void journal_close(journal_writer *w) {
    if (w->path)
        close(w->file);
    w->path = NULL;
}

static void take_line(journal_reader *r, char *text, journal_visitor visit, void *user) {
    place at = {.file = r->path, .line = ++r->line};
    kli_clean_text(text);
    if (!*kli_skip_space(text))
        return;
    json_t *json = json_loads(text, 0, NULL);
    const char *event = kli_string_at(json, "event");
    json_int_t version = json_integer_value(json_object_get(json, "journal_version"));
    if (!r->start && (!event || version < 1 || version > JOURNAL_VERSION)) {
        report(at, "warning", "%s; the file is skipped",
               version > JOURNAL_VERSION
                   ? "this journal needs a newer kltune"
                   : "this is not the start of a journal (for wisdom, give its folder)");
        r->is_unusable = true;
    } else if (!event) {
        report(at, "warning", "a damaged line is skipped");
    } else {
        r->start = r->start ? r->start : json_incref(json);
        visit(r, event, json, user);
    }
    json_decref(json);
}

bool journal_read(journal_reader *r, journal_visitor visit, void *user) {
    /* Opened anew each time: NFS shows what others wrote only then. */
    FILE *file = r->is_unusable || !kli_is_file(r->path) ? NULL : fopen(r->path, "re");
    if (!file)
        return false;
    struct stat about;
    bool has_changed = fstat(fileno(file), &about) == 0 &&
                       memcmp(&about.st_mtim, &r->changed, sizeof r->changed) != 0;
    r->changed = has_changed ? about.st_mtim : r->changed;
    char *text = NULL;
    size_t capacity = 0;
    fseeko(file, r->offset, SEEK_SET);
    for (ssize_t length; !r->is_unusable && (length = getline(&text, &capacity, file)) > 0 &&
                         text[length - 1] == '\n';
         r->offset += length)
        take_line(r, text, visit, user);
    free(text);
    fclose(file);
    return has_changed;
}
