/* Kernel Tuner's results, from its cache file or the T4 format, in one form. */
#ifndef KLTUNE_RESULTS_H
#define KLTUNE_RESULTS_H

#include "json.h"

typedef struct trial {
    json_t *config, *measured; /* objects; the time is in milliseconds */
} trial;

typedef struct results {
    json_t *json, *made;   /* own the rest */
    const json_t *about;   /* may have kernel_name, problem_size and device_name */
    const char *objective; /* NULL if the file has several */
    LIST(trial) trials;    /* those that ran, and were not found wrong */
    size_t count;          /* the others too */
} results;

kl_status read_results(const char *path, results *r);
void close_results(results *r);

#endif
