#include "folder.h"

#include <dirent.h>
#include <stdlib.h>

#include "base/file.h"

kli_strings list_files(kli_arena *arena, const char *folder, const char *prefix,
                       const char *suffix) {
    kli_strings paths = {0};
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (kli_starts_with(name, prefix) && has_extension(name, suffix) &&
            !KLI_PUSH(arena, paths, must(kli_path_join(arena, folder, name))))
            out_of_memory();
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
    return paths;
}
