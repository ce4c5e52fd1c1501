#include "commands/commands.h"

const char program_name[] = "kltune";

int main(int argc, char **argv) {
    return run_command_line(&tune_command, argc, argv);
}
