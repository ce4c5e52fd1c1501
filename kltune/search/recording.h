/* A space whose every valid point has been measured, read from CSV. */
#ifndef KLTUNE_SEARCH_RECORDING_H
#define KLTUNE_SEARCH_RECORDING_H

#include "history.h"

typedef struct recording {
    space space;
    history rows; /* for history_find alone */
    size_t row_count;
    double best_time; /* finite */
} recording;

/* The file may be compressed with gzip. A bad one ends the program. */
const recording *read_recording(const char *path);

#endif
