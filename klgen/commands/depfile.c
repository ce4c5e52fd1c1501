#include "klgen/commands/depfile.h"

#include "klgen/emit/embed.h"

static const char *escaped(const char *path) {
    return replaced(replaced(replaced(path, "$", "$$"), "#", "\\#"), " ", "\\ ");
}

/* Absolute, since a build tool may run klgen in another folder than its own. */
static const char *for_make(const char *path) {
    return escaped(absolute_path(path));
}

const char *dependencies(const units *all, const kli_strings *other_inputs,
                         const kli_strings *outputs) {
    kli_strings paths = {0};
    EACH (file, *other_inputs)
        PUSH(paths, for_make(*file));
    EACH (u, *all) {
        PUSH(paths, for_make((*u)->path));
        EACH (file, (*u)->other_inputs)
            PUSH(paths, for_make(*file));
        EACH (file, (*u)->sources.files)
            if (file->path && !kli_equal(file->path, (*u)->path))
                PUSH(paths, for_make(file->identity));
        EACH (k, (*u)->kernels)
            if ((*k)->embedding)
                EACH (file, (*k)->embedding->wisdom.files)
                    PUSH(paths, for_make(*file));
    }
    const char *rule =
        FORMAT("%s: \\\n  %s\n", for_make(outputs->items[0]), joined(&paths, " \\\n  "));
    if (*outputs->items[0] == '/')
        return rule;
    /* Make knows a target only as it is spelled, and stops at a lost file that has no rule. */
    kli_strings spelled = {0};
    EACH (output, *outputs)
        PUSH(spelled, escaped(*output));
    return FORMAT("%s %s%s:\n", joined(&spelled, " "), rule, joined(&paths, ":\n"));
}
