/* Each command returns the exit status. */
#ifndef KLGEN_COMMANDS_H
#define KLGEN_COMMANDS_H

#include "klgen/spec/unit.h"
#include "wisdom/ranking.h"

int generate_command(const settings *s);
int list_command(const settings *s);
int init_command(const settings *s);
int check_command(const settings *s);
int explain_command(const settings *s);

/* explain.c: the kernel's records in the --wisdom folders, or else where libkl would look. */
kli_wisdom read_wisdom(const settings *s, const kernel *k);

#endif
