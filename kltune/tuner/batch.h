/* Tunes several captures, on this process's share of a job and on each of its devices. */
#ifndef KLTUNE_BATCH_H
#define KLTUNE_BATCH_H

#include "tuner/tuner.h"

typedef struct batch_item {
    const char *path;
    double weight;      /* its claim on --time, which all share; 0 where each has all of it */
    kli_strings varied; /* the integers that changed from launch to launch, if that is known */
    tune_result result;
} batch_item;

typedef LIST(batch_item) batch;

/* Reports each failure and goes on. False if there was any. */
bool tune_batch(const batch *items, const tune_options *options, placement where);

/* kltune often shares the application's shell, and what that sets is not meant for it. */
void forget_applications_settings(void);

/* The device that it would tune on; of several, the first. */
kl_status find_first_device(const tune_options *given, placement where, kli_device *device);

#endif
