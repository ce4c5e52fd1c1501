/* What kltune takes from the shell that started it, and what it does not. */
#ifndef KLTUNE_ENVIRONMENT_H
#define KLTUNE_ENVIRONMENT_H

/* Without the spaces or carriage return around it. NULL if it is unset or empty. */
const char *variable(const char *name);

/* Unsets those that would change a time, the code or what a fault does, and says so. Call it before
 * libkl reads its settings. */
void drop_debugging_variables(void);

#endif
