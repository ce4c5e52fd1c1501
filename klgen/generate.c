#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "commands.h"
#include "compile.h"
#include "emit.h"
#include "model/config.h"

typedef LIST(unit *) units;

static void check_defaults(const settings *s, const units *all) {
    compile_jobs jobs = {0};
    EACH (u, *all) {
        EACH (k, (*u)->kernels) {
            kli_value config[KLI_MAX_TUNABLES];
            kli_config_default(&(*k)->model, config);
            EACH (architecture, s->architectures)
                add_compile_job(&jobs, *k, config, *architecture);
        }
    }
    run_compile_jobs(&jobs);
    bool failed = false;
    EACH (job, jobs) {
        if (job->status != KL_OK)
            report_compile_errors(job);
        failed |= job->status != KL_OK;
    }
    if (failed)
        fail();
}

/* Absolute, since a build tool may run klgen in another folder than its own. */
static const char *for_make(const char *path) {
    char folder[PATH_MAX];
    if (getcwd(folder, sizeof folder))
        path = path_in(folder, path);
    return replaced(replaced(replaced(path, "$", "$$"), "#", "\\#"), " ", "\\ ");
}

static const char *dependencies(const units *all, const char *target) {
    kli_strings paths = {0};
    EACH (u, *all) {
        PUSH(paths, for_make((*u)->path));
        EACH (file, (*u)->sources.files)
            if (file->path && !kli_equal(file->path, (*u)->path))
                PUSH(paths, for_make(file->identity));
    }
    return FORMAT("%s: \\\n  %s\n", for_make(target), joined(&paths, " \\\n  "));
}

int generate_command(const settings *s) {
    if (!s->no_check)
        preload_compiler();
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
        stub_files files = emit_unit(u, &functions);
        PUSH(outputs, (kl_source){path_in(s->output, FORMAT("%s.kl.c", stem)), files.source});
        PUSH(outputs, (kl_source){path_in(s->output, FORMAT("%s.kl.h", stem)), files.header});
    }
    if (!s->no_check)
        check_defaults(s, &all);
    if (s->depfile && outputs.count)
        PUSH(outputs, (kl_source){s->depfile, dependencies(&all, outputs.items[0].name)});
    EACH (output, outputs)
        require((place){0}, kli_make_folders(folder_of(output->name), 0777));
    EACH (output, outputs)
        require((place){0}, kli_replace_file(output->name, output->text, strlen(output->text)));
    return 0;
}
