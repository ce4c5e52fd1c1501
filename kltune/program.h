/* Runs the user's program, to its end or until it has done enough. */
#ifndef KLTUNE_PROGRAM_H
#define KLTUNE_PROGRAM_H

#include "util.h"

typedef struct program_run {
    char **words;
    bool (*has_done_enough)(double seconds, void *user); /* asked again and again */
    void *user;

    double seconds;
    bool was_ended;
} program_run;

/* Fails unless the program exits with 0, or is ended here: with all its processes, by SIGTERM and
 * then SIGKILL. */
kl_status run_program(program_run *run);

#endif
