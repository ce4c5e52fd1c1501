#include <stdio.h>

#include "commands/commands.h"
#include "diagnostics.h"

const char program_name[] = "kltune";

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"report", report_command}, {"run", run_command},       {"simulate", simulate_command},
    {"export", export_command}, {"import", import_command}, {"wisdom", wisdom_command},
};

int main(int argc, char **argv) {
    const struct command *named = NULL;
    for (size_t i = 0; argc > 1 && i < KLI_COUNT(commands); i++)
        if (kli_equal(argv[1], commands[i].name))
            named = &commands[i];
    int status = named ? named->run(argc - 1, argv + 1) : tune_command(argc, argv);
    if (fflush(stdout) != 0)
        FATAL((place){0}, "cannot write to standard output");
    return status;
}
