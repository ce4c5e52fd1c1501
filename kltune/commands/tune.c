/* kltune CAPTURE.json... */
#include <sys/stat.h>

#include "base/file.h"
#include "commands/commands.h"
#include "environment.h"
#include "tuner/batch.h"

/* A pattern may name all files of a folder, as it may for the script of Kernel Launcher. */
static bool is_beside_captures(const char *path) {
    struct stat about;
    return has_extension(path, ".bin") || has_extension(path, ".bin.gz") ||
           has_extension(path, ".wisdom") || strstr(kli_path_name(path), ".json.old-") ||
           (stat(path, &about) == 0 && S_ISDIR(about.st_mode));
}

static struct {
    const char *data_folder, *shard;
} given;

static const flag own_flags[] = {
    {"data-dir", 'd', "DIR", FLAG_TEXT, &given.data_folder,
     .help = "where the data files are (default: beside the capture)"},
    {"shard", 0, "I/N", FLAG_TEXT, &given.shard,
     .help = "be tuner I of N, from 0 (default: from the job's launcher)"},
    {0},
};

static int tune_captures(kli_strings paths) {
    tune_options options = given_tune_options();
    options.data_folder = given.data_folder;
    batch items = {0};
    EACH (path, paths)
        if (!is_beside_captures(*path))
            PUSH(items, (batch_item){.path = *path});
    if (!items.count)
        WRONG_CALL("give at least one capture, a .json file");
    drop_debugging_variables();
    return tune_batch(&items, &options, find_placement(given.shard, options.journals)) ? 0 : 1;
}

const command tune_command = {
    .name = "kltune",
    .title = "tune CUDA kernels and keep the results as wisdom",
    .arguments = "[OPTION]... CAPTURE.json...",
    .summary = "Tune each captured launch, and write the winners to wisdom.",
    .details = "Each command has its own --help.",
    .flags = {tune_flags, own_flags},
    .run = tune_captures,
    .subcommands =
        (const command *const[]){&run_command, &report_command, &wisdom_command, &export_command,
                                 &import_command, &simulate_command, NULL},
};
