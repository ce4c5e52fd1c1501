#include <stdlib.h>

#include "base/file.h"
#include "klgen/commands/commands.h"
#include "klgen/commands/depfile.h"
#include "klgen/emit/embed.h"
#include "klgen/emit/emit.h"
#include "klgen/resolve/entries.h"
#include "klgen/spec/unit.h"
#include "output.h"

int generate_command(const settings *s) {
    if (compiles(s))
        preload_compiler(s);
    units all = {0};
    LIST(kl_source) outputs = {0};
    table functions = {0};
    table stems = {0};
    EACH (path, s->files) {
        const char *stem = stem_of(*path);
        if (table_get(&stems, stem))
            FATAL((place){.file = *path}, "this and %s would both generate %s.kl.c",
                  (const char *)table_get(&stems, stem), stem);
        if (strpbrk(stem, "\"\\\n"))
            FATAL((place){.file = *path},
                  "C cannot #include a file with a quote or a backslash in its name");
        *table_at(&stems, stem, strlen(stem)) = (void *)*path;
        unit *u = unit_open(s, *path);
        unit_resolve(u, NULL);
        PUSH(all, u);
    }
    embed(s, &all);
    EACH (u, all) {
        const char *stem = stem_of((*u)->path);
        stub_files files = emit_unit(*u, &functions);
        PUSH(outputs, (kl_source){path_in(s->output, FORMAT("%s.kl.c", stem)), files.source});
        PUSH(outputs, (kl_source){path_in(s->output, FORMAT("%s.kl.h", stem)), files.header});
    }
    kli_strings names = {0};
    EACH (output, outputs)
        PUSH(names, output->name);
    if (s->depfile && names.count)
        PUSH(outputs, (kl_source){s->depfile, dependencies(&all, &(kli_strings){0}, &names)});
    EACH (output, outputs)
        require((place){0}, kli_make_folders(folder_of(output->name), 0777));
    EACH (output, outputs)
        require((place){0}, write_output(output->name, output->text));
    return 0;
}
