#ifndef KLTUNE_STATISTICS_H
#define KLTUNE_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct summary {
    double median;
    double noise; /* the interquartile range, as a fraction of the median */
} summary;

/* Sorts the samples, of which there is at least one. */
summary summarise(double *samples, size_t count);

/* Whether the gain of `faster` over `slower` may be chance. The report has the same rule. */
bool is_chance_gain(summary faster, summary slower);

#endif
