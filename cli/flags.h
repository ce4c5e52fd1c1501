/* Reads a command's flags. A wrong call ends the program with status 2. */
#ifndef CLI_FLAGS_H
#define CLI_FLAGS_H

#include "diagnostics.h"
#include "help.h"

/* Stores each in its target, and returns the other arguments. argv[0] is the command's name.
 * --help and --version print their text and end the program. */
kli_strings read_flags(const command *c, page help, int argc, char **argv);

_Noreturn void wrong_call(void);
#define WRONG_CALL(...) (report((place){0}, "error", __VA_ARGS__), wrong_call())

#endif
