/* kltune export */
#include <stdio.h>

#include "base/file.h"
#include "commands/commands.h"
#include "exchange/export.h"
#include "flags.h"

static struct {
    const char *output, *data_folder;
} given;

static const flag options[] = {
    {"output", 'o', "FILE", FLAG_TEXT, &given.output,
     .help = "where the script goes (default: standard output)"},
    {"data-dir", 'd', "DIR", FLAG_TEXT, &given.data_folder,
     .help = "where the data files are (default: beside the capture)"},
    {0},
};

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
        require((place){0}, kli_replace_file(given.output, script, strlen(script)));
    else if (fputs(script, stdout) == EOF)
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
