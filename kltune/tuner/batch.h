/* Tunes several captures, on this process's share of a job and on each of its devices. */
#ifndef KLTUNE_BATCH_H
#define KLTUNE_BATCH_H

#include "tuner/tuner.h"

typedef struct batch_item {
    const char *path;
    double weight;      /* its claim on --time, where all share that */
    kli_strings varied; /* the integers that changed from launch to launch, if that is known */
    bool was_begun;
    tune_result result;
} batch_item;

typedef LIST(batch_item) batch;

typedef LIST(int) device_list;

/* These report each failure and go on, and give false if there was any. */

/* Each item has all of --time. */
bool tune_batch(const batch *items, const tune_options *options, placement where);
bool tune_item(batch_item *item, const tune_options *options, double seconds);

/* weighted.c. The items share --time, in their order. They must lie in shared memory. */
bool tune_weighted(const batch *items, const tune_options *options);

/* Calls `work` for each index, each in a process of its own. */
bool in_processes(size_t count, bool (*work)(size_t index, const void *user), const void *user);

/* Sets the options to the first device, and to its share of the cores. */
device_list settle_devices(tune_options *options, placement where);

/* kltune often shares the application's shell, and what that sets is not meant for it. */
void forget_applications_settings(void);

/* The device that it would tune on; of several, the first. */
kl_status find_first_device(const tune_options *given, placement where, kli_device *device);

#endif
