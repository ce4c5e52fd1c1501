#include "addons/common/temporary.h"
#include "commands/commands.h"

const char program_name[] = "kltune";

int main(int argc, char **argv) {
    int status = run_command_line(&tune_command, argc, argv);
    /* A process that was stopped while it compiled has left its folder. */
    kli_temporary_sweep(kli_temporary_parent(&heap));
    return status;
}
