/* Forked processes that answer requests. They share the parent's memory as it was, so a request is
 * a struct, and they end with it. The parent has one thread, and never starts the driver. */
#ifndef KLTUNE_CHILD_H
#define KLTUNE_CHILD_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

typedef struct child {
    pid_t pid; /* 0 if it is not running */
    int socket;
} child;

void child_start(child *c, void (*serve)(int socket, void *user), void *user);

/* Kills it and whatever it started. Returns how it had ended by itself, in words. */
const char *child_stop(child *c);

/* False if the other side is gone. */
bool send_bytes(int socket, const void *bytes, size_t size);
bool receive_bytes(int socket, void *bytes, size_t size);

/* Makes Ctrl-C, SIGTERM, a hang-up and a closed pipe set a flag and end any poll, in place of
 * ending the program. */
void catch_interrupts(void);
bool is_interrupted(void);

/* Returns its wait status. If this process is interrupted meanwhile, that one gets SIGTERM. */
int await_process(pid_t pid);

#endif
