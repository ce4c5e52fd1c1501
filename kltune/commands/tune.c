/* kltune CAPTURE.json... */
#include <sys/stat.h>

#include "base/file.h"
#include "commands/commands.h"
#include "environment.h"
#include "tuner/batch.h"

/* A pattern may name all files of a folder, as it may for the script of Kernel Launcher. */
static bool is_beside_captures(const char *path) {
    struct stat about;
    return kli_has_extension(path, ".bin") || kli_has_extension(path, ".bin.gz") ||
           kli_has_extension(path, ".wisdom") ||
           (stat(path, &about) == 0 && S_ISDIR(about.st_mode));
}

int tune_command(int argc, char **argv) {
    tune_options options;
    const char *shard_text = NULL;
    const flag more[] = {
        {"data-dir", 'd', FLAG_TEXT, &options.data_folder, NULL},
        {"shard", 0, FLAG_TEXT, &shard_text, NULL},
        {0},
    };
    kli_strings paths = read_tune_options(argc, argv, more, "usage.txt", &options);
    batch items = {0};
    EACH (path, paths)
        if (!is_beside_captures(*path))
            PUSH(items, (batch_item){.path = *path});
    if (!items.count)
        WRONG_CALL("give at least one capture, a .json file");
    drop_debugging_variables();
    return tune_batch(&items, &options, find_placement(shard_text, options.journals)) ? 0 : 1;
}
