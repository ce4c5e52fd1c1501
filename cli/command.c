#include <stdio.h>

#include "base/file.h"
#include "command.h"
#include "completion.h"
#include "flags.h"
#include "manual.h"

static const command *find_subcommand(const command *c, const char *name) {
    for (const command *const *sub = c->subcommands; sub && *sub; sub++)
        if (kli_equal((*sub)->name, name))
            return *sub;
    return NULL;
}

static _Noreturn void refuse_missing_subcommand(const command *c) {
    kli_text names = TEXT;
    for (const command *const *sub = c->subcommands; sub && *sub; sub++) {
        if (sub != c->subcommands)
            kli_text_add(&names, sub[1] ? ", " : " or ");
        kli_text_add(&names, (*sub)->name);
    }
    WRONG_CALL("%s must be followed by %s", c->name, string_of(&names));
}

static kli_strings read_program(const command *c, page help, int argc, char **argv) {
    int own = 1;
    while (own < argc && !kli_equal(argv[own], "--"))
        own++;
    kli_strings program = {0};
    if (!read_flags(c, help, own, argv).count)
        for (int i = own + 1; i < argc; i++)
            PUSH(program, argv[i]);
    return program;
}

static int dispatch(const command *c, page help, int argc, char **argv) {
    const char *next = argc > 1 ? argv[1] : "";
    const command *sub = find_subcommand(c, next);
    if (sub)
        return dispatch(sub, sub->has_own_page ? subpage(help, sub) : help, argc - 1, argv + 1);
    if (c->run)
        return c->run(c->runs_program ? read_program(c, help, argc, argv)
                                      : read_flags(c, help, argc, argv));
    if (*next == '-')
        read_flags(c, help, argc, argv);
    refuse_missing_subcommand(c);
}

static void write_file(const char *path, const char *text) {
    require((place){0}, kli_make_folders(folder_of(path), 0777));
    require((place){0}, kli_replace_file(path, text, strlen(text)));
}

static void write_pages(page p, const char *folder) {
    write_file(FORMAT("%s/man1/%s.1", folder, manual_name(p)), manual_text(p));
    for (const command *const *sub = p.command->subcommands; sub && *sub; sub++)
        if ((*sub)->has_own_page)
            write_pages(subpage(p, *sub), folder);
}

int run_command_line(const command *program, int argc, char **argv) {
    page first = {program, program->name};
    if (argc == 3 && kli_equal(argv[1], "--write-manual")) {
        write_pages(first, argv[2]);
        write_file(path_in(argv[2], program->name), completion_script(program));
        return 0;
    }
    int status = dispatch(program, first, argc, argv);
    if (fflush(stdout) != 0)
        FATAL((place){0}, "cannot write to standard output");
    return status;
}
