/* kltune export */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "commands/commands.h"
#include "exchange/export.h"
#include "exchange/stamp.h"
#include "flags.h"
#include "output.h"

static struct {
    const char *output, *data_folder;
    bool force;
} given;

static const flag options[] = {
    {"output", 'o', "FILE", FLAG_TEXT, &given.output,
     .help = "where the script goes (default: standard output)"},
    {"data-dir", 'd', "DIR", FLAG_TEXT, &given.data_folder,
     .help = "where the data files are (default: beside the capture)"},
    {"force", 'f', NULL, FLAG_SWITCH, &given.force,
     .help = "replace the output even if it is not an unedited script"},
    {0},
};

static void write_script(const char *path, const char *script) {
    struct stat about;
    bool exists = lstat(path, &about) == 0;
    if (exists && !kli_is_file(path))
        FATAL((place){0}, "%s exists and is not a regular file; give another -o", path);
    if (exists && !given.force && !is_unedited(path, script))
        FATAL((place){0},
              "%s exists and may hold your edits, so it is left as it is; give another -o, or "
              "--force to replace it",
              path);
    /* A link stays a link. */
    char target[PATH_MAX];
    require((place){0},
            write_output(exists && realpath(path, target) ? target : path, stamped(script)));
}

static int export_capture(kli_strings paths) {
    if (paths.count != 1)
        WRONG_CALL("give one capture, a .json file");
    if (given.output && has_extension(given.output, ".json"))
        WRONG_CALL("--output names the script to write, and '%s' looks like a capture",
                   given.output);
    const char *data_folder = given.data_folder ? given.data_folder : folder_of(paths.items[0]);
    capture *c;
    require((place){0}, read_capture(paths.items[0], data_folder, &c));
    const char *script = export_script(c, data_folder);
    if (given.output)
        write_script(given.output, script);
    else if (fputs(stamped(script), stdout) == EOF)
        FATAL((place){0}, "cannot write to standard output");
    return 0;
}

const command export_command = {
    .name = "export",
    .arguments = "[OPTION]... CAPTURE.json",
    .summary = "Write a Python script that tunes the capture in Kernel Tuner.",
    .details = "The script has its own --help.",
    .flags = {options},
    .run = export_capture,
    .has_own_page = true,
};
