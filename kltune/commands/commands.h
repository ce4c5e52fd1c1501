/* kltune's commands. The first is the program itself, and the others are its subcommands. */
#ifndef KLTUNE_COMMANDS_H
#define KLTUNE_COMMANDS_H

#include "command.h"

extern const command tune_command;
extern const command run_command;
extern const command report_command;
extern const command wisdom_command;
extern const command export_command;
extern const command import_command;
extern const command simulate_command;

#endif
