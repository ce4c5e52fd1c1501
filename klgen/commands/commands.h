/* Each command returns the exit status. */
#ifndef KLGEN_COMMANDS_H
#define KLGEN_COMMANDS_H

#include "klgen/settings.h"

int generate_command(const settings *s);
int intercept_command(const settings *s);
int list_command(const settings *s);
int init_command(const settings *s);
int check_command(const settings *s);
int explain_command(const settings *s);
int uses_command(const settings *s);
int schema_command(void);

#endif
