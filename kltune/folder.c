#include "folder.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/environment.h"
#include "base/file.h"

const char *make_scratch_folder(void) {
    const char *base = kli_variable_read(&heap, KLI_TMPDIR).text;
    return mkdtemp((char *)FORMAT("%s/kltune-XXXXXX", base));
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about;
    (void)kind;
    (void)walk;
    return remove(path);
}

void remove_scratch_folder(const char *folder) {
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

kli_strings list_files(kli_arena *arena, const char *folder, const char *prefix,
                       const char *suffix) {
    kli_strings paths = {0};
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (kli_starts_with(name, prefix) && kli_has_extension(name, suffix) &&
            !KLI_PUSH(arena, paths, must(kli_path_join(arena, folder, name))))
            out_of_memory();
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
    return paths;
}
