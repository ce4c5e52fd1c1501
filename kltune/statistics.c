#include "statistics.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(const double *sorted, size_t count, double fraction) {
    double place = fraction * (double)(count - 1);
    size_t below = (size_t)place;
    double step = below + 1 < count ? sorted[below + 1] - sorted[below] : 0;
    return sorted[below] + (place - (double)below) * step;
}

summary summarise(double *samples, size_t count) {
    qsort(samples, count, sizeof *samples, ascending);
    double median = quantile(samples, count, 0.5);
    double range = quantile(samples, count, 0.75) - quantile(samples, count, 0.25);
    return (summary){median, median > 0 ? range / median : 0};
}

bool is_chance_gain(summary faster, summary slower) {
    return slower.median - faster.median <= slower.median * hypot(faster.noise, slower.noise);
}
