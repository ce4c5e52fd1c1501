/* The process that launches. A fault poisons a process, so another then takes its place. */
#ifndef KLTUNE_WORKER_H
#define KLTUNE_WORKER_H

#include "child.h"
#include "probe/run.h"

typedef struct timing_job {
    kli_value config[KLI_MAX_TUNABLES];
    size_t samples;
    double cutoff; /* one slower than this many milliseconds gets a single sample */
} timing_job;

/* A binary as the compilers give it. */
typedef struct encoded_image {
    kli_hash key;
    const char *bytes;
    size_t size;
} encoded_image;

typedef enum worker_state {
    WORKER_STOPPED,
    WORKER_LOADING,
    WORKER_IDLE,
    WORKER_BUSY
} worker_state;

typedef struct worker {
    const capture *capture;
    const replay_options *options;
    const subject *subject;     /* for probes */
    const kli_backend *backend; /* once it has started */
    bool can_tell;              /* once it has loaded: as in `replay` */
    bool is_at_candidate;       /* in the latest launch of a probe */
    bool has_ended;             /* with the latest outcome, so that another has its place */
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

/* For both, it must be idle. The second leaves out the job's images, and takes those. */
void worker_send(worker *w, const timing_job *t, encoded_image image, double time_limit);
void worker_send_probe(worker *w, const probe_job *job, const encoded_image images[2],
                       double time_limit);

/* A probe may have written anywhere. */
kl_status worker_restart(worker *w);

/* Takes a message if `is_readable`, and watches the deadline. Sets `has_outcome` once the trial is
 * over. Fails only if the data cannot be loaded. */
kl_status worker_step(worker *w, bool is_readable, outcome *o, bool *has_outcome);

#endif
