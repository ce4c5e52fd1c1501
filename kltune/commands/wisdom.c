/* kltune wisdom: reads the call. */
#include <sys/stat.h>

#include "base/file.h"
#include "commands/commands.h"
#include "flags.h"
#include "folder.h"
#include "wisdom/wisdom.h"

static bool is_folder(const char *path) {
    struct stat about;
    if (stat(path, &about) != 0)
        require((place){0}, kli_cannot("read", path));
    return S_ISDIR(about.st_mode);
}

static kli_strings files_among(kli_strings arguments) {
    kli_strings paths = {0};
    if (!arguments.count)
        PUSH(arguments, ".");
    EACH (argument, arguments) {
        if (!is_folder(*argument)) {
            PUSH(paths, *argument);
            continue;
        }
        kli_strings found = list_files(&heap, *argument, "", ".wisdom");
        EACH (path, found)
            PUSH(paths, *path);
    }
    if (!paths.count)
        FATAL((place){0}, "there is no .wisdom file in '%s'", joined(&arguments, "' or '"));
    return paths;
}

static struct {
    const char *output;
    kli_strings devices, specs, klgen_options;
    bool applies, is_only_build;
} given;

static void take_folder(const char *folder) {
    PUSH(given.klgen_options, FORMAT("-I%s", folder));
}

static void take_macro(const char *macro) {
    PUSH(given.klgen_options, FORMAT("-D%s", macro));
}

static void take_option(const char *option) {
    PUSH(given.klgen_options, FORMAT("--option=%s", option));
}

static void take_flags(const char *path) {
    PUSH(given.klgen_options, FORMAT("--nvcc-flags=%s", path));
}

static const flag spec_flags[] = {
    {"spec", 0, "FILE", FLAG_TEXTS, &given.specs, .only_for = "merge prune",
     .help = "drop its kernels' records of other code; may be repeated"},
    {"only-build", 0, NULL, FLAG_SWITCH, &given.is_only_build, .only_for = "merge prune",
     .help = "with --spec, also drop records of this source with other flags or another spec"},
    {NULL, 'I', "DIR", FLAG_CALL, NULL, .take = take_folder, .only_for = "merge prune",
     .help = "for the spec, as klgen gets it in the build"},
    {NULL, 'D', "NAME[=VALUE]", FLAG_CALL, NULL, .take = take_macro, .only_for = "merge prune",
     .help = "as your build gives it to klgen"},
    {"option", 0, "OPTION", FLAG_CALL, NULL, .take = take_option, .only_for = "merge prune",
     .help = "as your build gives it to klgen"},
    {"nvcc-flags", 0, "FILE", FLAG_CALL, NULL, .take = take_flags, .only_for = "merge prune",
     .help = "as your build gives it to klgen"},
    {0},
};

static const flag merge_flags[] = {
    {"output", 'o', "FILE", FLAG_TEXT, &given.output, .only_for = "merge",
     .help = "the file to add to; its own records take part"},
    {0},
};

static const flag prune_flags[] = {
    {"device", 0, "NAME", FLAG_TEXTS, &given.devices, .only_for = "prune",
     .help = "drop all of this device's records too; may be repeated"},
    {"apply", 0, NULL, FLAG_SWITCH, &given.applies, .only_for = "prune",
     .help = "change the files"},
    {0},
};

static current_code read_current_code(void) {
    if (given.is_only_build && !given.specs.count)
        WRONG_CALL("--only-build needs --spec, which says what that build is");
    return (current_code){read_specs(&given.specs, &given.klgen_options), given.is_only_build};
}

static int run_list(kli_strings arguments) {
    kli_strings paths = files_among(arguments);
    return list_wisdom(&paths);
}

static int run_merge(kli_strings arguments) {
    if (!arguments.count || !given.output)
        WRONG_CALL("merge needs the files to merge, and -o FILE");
    kli_strings paths = files_among(arguments);
    current_code code = read_current_code();
    int status = merge_wisdom(&paths, given.output, code);
    json_decref(code.kernels);
    return status;
}

static int run_prune(kli_strings arguments) {
    kli_strings paths = files_among(arguments);
    current_code code = read_current_code();
    int status = prune_wisdom(&paths, &given.devices, code, given.applies);
    json_decref(code.kernels);
    return status;
}

static const command list = {
    .name = "list",
    .arguments = "[FILE|DIR]...",
    .summary = "Show the devices and sizes that each kernel's wisdom covers.",
    .run = run_list,
};

static const command merge = {
    .name = "merge",
    .arguments = "FILE... -o FILE",
    .summary = "Add one kernel's files to the output, keeping the best record for each device, "
               "size, source and condition: a verified one if there is any, then the fastest.",
    .flags = {merge_flags, spec_flags},
    .run = run_merge,
};

static const command prune = {
    .name = "prune",
    .arguments = "[OPTION]... [FILE|DIR]...",
    .summary = "Show the records that another beats, and with --spec those of other code.",
    .flags = {prune_flags, spec_flags},
    .run = run_prune,
};

const command wisdom_command = {
    .name = "wisdom",
    .arguments = "list | merge | prune ...",
    .summary = "Look through wisdom files, merge them or prune them.",
    .details =
        "A DIR stands for its .wisdom files; the default is the working folder. Without --spec, "
        "the records of every source stay.",
    .subcommands = (const command *const[]){&list, &merge, &prune, NULL},
    .has_own_page = true,
};
