/* Makes one of the runtime's calls fail. */
#ifndef TESTS_INJECT_H
#define TESTS_INJECT_H

#include <stdbool.h>

typedef enum fault {
    NO_FAULT,
    ALLOCATION,
    DRIVER_CALL,
    NVRTC_CALL,
    FULL_DISK /* one write is cut short, and all later ones fail */
} fault;

/* That call, counted from 1, fails. */
void inject(fault kind, long call);

/* Ends the injection. False if there were fewer calls. */
bool was_injected(void);

#endif
