/* Completion for bash. */
#ifndef CLI_COMPLETION_H
#define CLI_COMPLETION_H

#include "command.h"

/* It completes subcommands, the flags that each takes, and folders after a flag that takes one. */
const char *completion_script(const command *program);

#endif
