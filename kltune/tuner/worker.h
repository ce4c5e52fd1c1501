/* The process that launches. A fault poisons a process, so another then takes its place. */
#ifndef KLTUNE_WORKER_H
#define KLTUNE_WORKER_H

#include "child.h"
#include "outcome.h"
#include "replay/replay.h"

typedef struct trial {
    kli_value config[KLI_MAX_TUNABLES];
    size_t samples;
    double cutoff; /* one slower than this many milliseconds gets a single sample */
    kli_hash key;
    size_t image_size;
} trial;

typedef enum worker_state {
    WORKER_STOPPED,
    WORKER_LOADING,
    WORKER_IDLE,
    WORKER_BUSY
} worker_state;

typedef struct worker {
    const capture *capture;
    const replay_options *options;
    const kli_backend *backend; /* once it has started */
    child child;
    worker_state state;
    double time_limit, deadline; /* in seconds, for one launch */
} worker;

/* Starts it and waits to hear of its device. It loads the data once worker_load is called. */
kl_status worker_start(worker *w, kli_device *device);
void worker_load(worker *w);
void worker_stop(worker *w);

/* Asks one that ends at once. */
kl_status worker_find_device(const replay_options *options, kli_device *device);

/* It must be idle. `image` is encoded. */
void worker_send(worker *w, const trial *t, const void *image, double time_limit);

/* Takes a message if `is_readable`, and watches the deadline. Sets `has_outcome` once the trial is
 * over. Fails only if the data cannot be loaded. */
kl_status worker_step(worker *w, bool is_readable, outcome *o, bool *has_outcome);

#endif
