/* Tuners of one machine that use one device take turns on it, in the order in which they ask. */
#ifndef KLTUNE_TURN_H
#define KLTUNE_TURN_H

#include <sys/types.h>

#include "spec/device.h"

/* Set the first three. */
typedef struct turn {
    const kli_device *device;
    /* Hears what the user should know, and NULL as a wait begins. */
    void (*listen)(const char *news, void *user);
    void *user;

    int file;
    bool is_open, is_broken, is_shared;
    off_t ticket;
    pid_t awaited, overtaken; /* the last that the user was told of */
} turn;

/* Returns whether it had to wait. It gives up if the process is interrupted, and goes on with a
 * warning where there are no locks. */
bool turn_take(turn *t);
void turn_end(turn *t);

/* Ends the turn too. The end of the process does the same. */
void turn_close(turn *t);

#endif
