/* kltune wisdom: reads the call. */
#include <sys/stat.h>

#include "base/file.h"
#include "commands/commands.h"
#include "flags.h"
#include "folder.h"
#include "wisdom/wisdom.h"

#define USAGE "wisdom.txt"

const char *printable(const char *text) {
    char *copy = (char *)copy_of(text, strlen(text));
    for (char *c = copy; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
    return copy;
}

const char *counted(size_t count, const char *noun) {
    return FORMAT("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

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

static int list_command(int argc, char **argv) {
    kli_strings paths = files_among(read_flags(argc, argv, (const flag[]){{0}}, USAGE));
    return list_wisdom(&paths);
}

static int merge_command(int argc, char **argv) {
    const char *output = NULL;
    const flag flags[] = {{"output", 'o', FLAG_TEXT, (void *)&output, NULL}, {0}};
    kli_strings arguments = read_flags(argc, argv, flags, USAGE);
    if (!arguments.count || !output)
        WRONG_CALL("merge needs the files to merge, and -o FILE");
    kli_strings paths = files_among(arguments);
    return merge_wisdom(&paths, output);
}

static int prune_command(int argc, char **argv) {
    kli_strings devices = {0};
    bool applies = false;
    const flag flags[] = {
        {"device", 0, FLAG_TEXTS, &devices, NULL},
        {"apply", 0, FLAG_SWITCH, &applies, NULL},
        {0},
    };
    kli_strings paths = files_among(read_flags(argc, argv, flags, USAGE));
    return prune_wisdom(&paths, &devices, applies);
}

int wisdom_command(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "";
    if (kli_equal(name, "list"))
        return list_command(argc - 1, argv + 1);
    if (kli_equal(name, "merge"))
        return merge_command(argc - 1, argv + 1);
    if (kli_equal(name, "prune"))
        return prune_command(argc - 1, argv + 1);
    if (*name == '-')
        read_flags(argc, argv, (const flag[]){{0}}, USAGE);
    WRONG_CALL("wisdom must be followed by list, merge or prune");
}
