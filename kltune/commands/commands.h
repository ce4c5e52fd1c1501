/* Each command takes its own arguments, from its name on, and returns the exit status. */
#ifndef KLTUNE_COMMANDS_H
#define KLTUNE_COMMANDS_H

int tune_command(int argc, char **argv);
int run_command(int argc, char **argv);
int report_command(int argc, char **argv);
int simulate_command(int argc, char **argv);
int export_command(int argc, char **argv);
int import_command(int argc, char **argv);
int wisdom_command(int argc, char **argv);

#endif
