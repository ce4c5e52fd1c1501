/* A capture on a device: restoring it, launching, verifying and timing. It runs in the worker
 * process, which ends without freeing any of it. */
#ifndef KLTUNE_REPLAY_H
#define KLTUNE_REPLAY_H

#include "addons/instruments/instruments.h"
#include "capture/capture.h"

typedef struct replay_options {
    int device; /* taken modulo the count of devices if `wraps` */
    bool wraps;
    bool no_verify, flush_l2;
    tolerance tolerance; /* beats the capture's */
    kli_strings scratch; /* buffers that are not verified */
} replay_options;

enum {
    GUARD = 4096, /* bytes before and after a region, which no launch may change */
    MOST_COPIES = 32,
    COMPARED_PER_THREAD = 32
};

/* A region with its guards. All copies have one layout. */
typedef struct device_region {
    size_t size, data; /* where the region itself starts */
    char *input, *reference;
    char *working; /* several copies of one that the launch changes, `size` apart */
    bool changes;
} device_region;

/* Bytes of a region that are compared in one way. */
typedef struct compared_range {
    size_t region, offset, size;
    const argument *argument; /* NULL for a guard */
    kl_type type;
    tolerance tolerance;
    uint64_t written; /* floating-point elements that the captured launch changed */
} compared_range;

typedef struct replay {
    const capture *capture;
    const replay_options *options;
    const kli_backend *backend;
    kli_device device;
    kl_policy tools_policy;
    device_region *regions;
    size_t copies;
    kl_arg *args[MOST_COPIES]; /* on each copy */
    char **symbol_values;
    bool needs_full_restore; /* a launch may have written anywhere */

    kl_kernel *compare, *hold;
    LIST(compared_range) ranges;
    struct findings *findings;
    uint64_t checksum; /* of all inputs and references */

    volatile unsigned *released;
    char *flush;
    kli_event start, end;
} replay;

/* memory.c */
kl_status replay_open(replay *r, const capture *c, const replay_options *options);
kl_status replay_load(replay *r);

/* Queues what gives the first `copies` their inputs again. */
kl_status replay_restore(replay *r, size_t copies);
kl_status replay_tool(const char *name, kl_kernel **kernel);

/* verify.c */

/* Works out the tolerances, and refuses a capture that can prove nothing. */
kl_status replay_prepare_checks(replay *r);

/* `flaw` is NULL if the first copy holds the reference. */
kl_status replay_verify(replay *r, const char **flaw);

/* Whether the inputs and references themselves are as they were loaded. */
bool replay_is_intact(replay *r);

/* Has the device read the memory, and waits for that. */
kl_status replay_read(replay *r, const char *memory, size_t size);

/* timing.c */

/* Restores, and launches on the first `copies` back to back. Gives the time of one launch. */
kl_status replay_time(replay *r, const kl_policy *policy, size_t copies, bool is_first,
                      double *milliseconds);

#endif
