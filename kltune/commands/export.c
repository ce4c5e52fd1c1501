/* kltune export */
#include <stdio.h>

#include "base/file.h"
#include "commands/commands.h"
#include "exchange/export.h"
#include "flags.h"

int export_command(int argc, char **argv) {
    const char *output = NULL;
    const char *data_folder = NULL;
    const flag flags[] = {
        {"output", 'o', FLAG_TEXT, &output, NULL},
        {"data-dir", 'd', FLAG_TEXT, &data_folder, NULL},
        {0},
    };
    kli_strings paths = read_flags(argc, argv, flags, "export.txt");
    if (paths.count != 1)
        WRONG_CALL("give one capture, a .json file");
    if (output && kli_has_extension(output, ".json"))
        WRONG_CALL("--output names the script to write, and '%s' looks like a capture", output);
    data_folder = data_folder ? data_folder : folder_of(paths.items[0]);
    capture *c;
    require((place){0}, read_capture(paths.items[0], data_folder, &c));
    const char *script = export_script(c, data_folder);
    if (output)
        require((place){0}, kli_replace_file(output, script, strlen(script)));
    else if (fputs(script, stdout) == EOF)
        FATAL((place){0}, "cannot write to standard output");
    return 0;
}
