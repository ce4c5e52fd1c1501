/* Which values a knob is given. */
#ifndef KLTUNE_PROBE_VALUES_H
#define KLTUNE_PROBE_VALUES_H

#include "probe/subject.h"

typedef LIST(double) numbers;

/* What the code of two configurations most likely divides by. */
typedef struct tiling {
    numbers along[3]; /* each axis: their blocks and tiles */
    numbers tunables;
} tiling;

void add_tiling(tiling *t, const subject *s, const kli_device *device, const launch *captured,
                const kli_value *config);

/* The largest step in which the knob's value may be taken. */
double tile_for(const tiling *t, const knob *k);

/* All such steps, each once. */
numbers steps_for(const tiling *t, const knob *k);

/* A small size that leaves the same remainders as the captured one; and one that leaves others. */
double small_value(const tiling *t, const knob *k);
double odd_value(const tiling *t, const knob *k);

/* Others than `base`, the most telling first. For a knob that follows others, `base` is the least.
 */
numbers values_for(const tiling *t, const knob *k, double base);

double random_value(const tiling *t, const knob *k, uint64_t *chance);

#endif
