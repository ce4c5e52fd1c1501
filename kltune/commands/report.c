/* kltune report: finds the journals, and writes the page, CSV or JSON. */
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "commands/commands.h"
#include "flags.h"
#include "folder.h"
#include "report/tuning.h"
#include "store/journal.h"

#define PAGE_NAME "kltune-report.html"

typedef struct journal_set {
    kli_strings paths;
    table real_paths;
} journal_set;

/* A journal that is named twice counts once. */
static void add_journal(journal_set *set, const char *path) {
    char real[PATH_MAX];
    if (!realpath(path, real) || access(path, R_OK) != 0)
        require((place){0}, kli_cannot("read", path));
    void **seen = table_at(&set->real_paths, FORMAT("%s", real), strlen(real));
    if (!*seen)
        PUSH(set->paths, path);
    *seen = (void *)path;
}

static size_t add_folder(journal_set *set, const char *folder) {
    kli_strings paths = list_files(&heap, folder, "", JOURNAL_SUFFIX);
    kli_strings more = list_files(&heap, path_in(folder, AUTOMATIC_FOLDER), "", JOURNAL_SUFFIX);
    EACH (path, more)
        PUSH(paths, *path);
    EACH (path, paths)
        add_journal(set, *path);
    return paths.count;
}

static kli_strings find_journals(kli_strings arguments) {
    journal_set set = {0};
    if (!arguments.count && !add_folder(&set, JOURNAL_FOLDER))
        FATAL((place){0}, "there is no journal in ./" JOURNAL_FOLDER "; name the folder to read");
    EACH (argument, arguments) {
        if (kli_is_file(*argument) || access(*argument, R_OK) != 0)
            add_journal(&set, *argument);
        else if (!(add_folder(&set, *argument) +
                   add_folder(&set, path_in(*argument, JOURNAL_FOLDER))))
            FATAL((place){.file = *argument},
                  "there is no journal here, or in its " JOURNAL_FOLDER);
    }
    return set.paths;
}

static struct {
    const char *output;
    bool as_csv, as_json;
} given;

static const flag options[] = {
    {"output", 'o', "FILE", FLAG_TEXT, &given.output,
     .help = "where it goes (default: " PAGE_NAME "; for CSV and JSON, standard output)"},
    {"csv", 0, NULL, FLAG_SWITCH, &given.as_csv,
     .help = "a row for each configuration; that of one tuning suits 'kltune simulate'"},
    {"json", 0, NULL, FLAG_SWITCH, &given.as_json,
     .help = "the results and the configurations, as one JSON object"},
    {0},
};

static int write_report(kli_strings arguments) {
    const char *output = given.output;
    if (given.as_csv && given.as_json)
        WRONG_CALL("give --csv or --json, not both");
    if (output && has_extension(output, JOURNAL_SUFFIX))
        WRONG_CALL("-o names where the report goes, and '%s' is a journal's name", output);
    kli_strings journals = find_journals(arguments);
    tunings all = read_tunings(&journals);
    if (!all.count)
        FATAL((place){0}, "no journal could be read");

    bool is_page = !given.as_csv && !given.as_json;
    output = !output && is_page ? PAGE_NAME : output;
    if (output)
        require((place){0}, kli_make_folders(folder_of(output), 0777));
    FILE *out = output ? fopen(output, "we") : stdout;
    if (out)
        (given.as_csv ? write_csv : given.as_json ? write_json : write_page)(&all, out);
    if (!out || ferror(out) || (output && fclose(out) != 0))
        require((place){0}, kli_cannot("write", output ? output : "to standard output"));
    if (given.as_csv && all.count > 1)
        report((place){0}, "note",
               "these are %zu tunings, which differ in key, problem_size or setup; for one alone, "
               "name its journals",
               all.count);
    if (is_page)
        fprintf(stderr, "wrote %s, with %s\n", output, counted(all.count, "tuning"));
    return 0;
}

const command report_command = {
    .name = "report",
    .arguments = "[OPTION]... [JOURNAL|DIR]...",
    .summary = "Show what tuning found, as one HTML page that needs no network.",
    .details = "It reads the journals named, and those in each DIR and its kltune-journals; by "
               "default, those in ./kltune-journals.",
    .flags = {options},
    .run = write_report,
    .has_own_page = true,
};
