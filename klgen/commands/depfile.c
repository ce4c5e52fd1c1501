#include "klgen/commands/depfile.h"

#include "klgen/emit/embed.h"

/* Absolute, since a build tool may run klgen in another folder than its own. */
static const char *for_make(const char *path) {
    return replaced(replaced(replaced(absolute_path(path), "$", "$$"), "#", "\\#"), " ", "\\ ");
}

const char *dependencies(const units *all, const char *target) {
    kli_strings paths = {0};
    EACH (u, *all) {
        PUSH(paths, for_make((*u)->path));
        EACH (file, (*u)->included)
            PUSH(paths, for_make(*file));
        EACH (file, (*u)->sources.files)
            if (file->path && !kli_equal(file->path, (*u)->path))
                PUSH(paths, for_make(file->identity));
        EACH (k, (*u)->kernels)
            EACH (file, (*k)->embedding->wisdom.files)
                PUSH(paths, for_make(*file));
    }
    return FORMAT("%s: \\\n  %s\n", for_make(target), joined(&paths, " \\\n  "));
}
