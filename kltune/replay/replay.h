/* A capture on a device: restoring it, launching, verifying and timing. It runs in the worker
 * process, which ends without freeing any of it. */
#ifndef KLTUNE_REPLAY_H
#define KLTUNE_REPLAY_H

#include "addons/instruments/instruments.h"
#include "replay/tools.h"

typedef struct replay_options {
    int device; /* taken modulo the count of devices if `wraps` */
    bool wraps;
    bool no_verify, flush_l2;
    tolerance tolerance;  /* beats the capture's */
    double strictness;    /* unless 0, divides any tolerance; INFINITY asks for the very bits */
    kli_strings scratch;  /* buffers that are not verified, beside the spec's */
    bool expects_company; /* of other tuners on the device, which is then no news */
} replay_options;

static inline bool is_scratch(const capture *c, const replay_options *options, const char *name) {
    return kli_strings_have(&options->scratch, name) || kli_strings_have(&c->scratch, name);
}

enum {
    GUARD = 4096,      /* bytes before and after a region, which no launch may change */
    GUARD_BYTE = 0x5b, /* a large number in every type, so that reading a guard shows too */
    MOST_COPIES = 32,
    LOADED_BINARIES = 8
};

/* A region with its guards. All copies have one layout. */
typedef struct device_region {
    size_t size, data; /* where the region itself starts */
    size_t room;       /* its own size, or more for the configurations that need more */
    char *input, *reference;
    char *working; /* several copies of one that the launch changes, `size` apart */
    bool changes;
} device_region;

typedef struct replay {
    const capture *capture;
    const replay_options *options;
    const kli_backend *backend;
    kli_device device;
    tools tools;
    device_region *regions;
    size_t copies;
    kl_arg *args[MOST_COPIES];  /* on each copy */
    kli_variable_place *places; /* of each symbol, in the binary that was last prepared */
    bool needs_full_restore;    /* a launch may have written anywhere */

    pieces pieces;
    bool can_tell;     /* a configuration that does nothing from a right one */
    uint64_t checksum; /* of all inputs and references */

    kl_kernel *hold;
    volatile unsigned *released;
    char *flush;
    kli_event start, end;
} replay;

/* memory.c */
kl_status replay_open(replay *r, const capture *c, const replay_options *options);
kl_status replay_upload(replay *r);
kl_status replay_load(replay *r); /* after that; it runs kernels */

/* The capture's policy, with this configuration pinned. */
kl_policy replay_policy(kli_arena *arena, const replay *r, const kli_value *config);

/* Loads the configuration's binary. Fails if it cannot be launched. */
kl_status replay_prepare(replay *r, const kli_value *config, const kl_policy *policy);

/* Queues what gives the first `copies`, and the symbols, their inputs again. */
kl_status replay_restore(replay *r, size_t copies);

/* Queues the copy of each symbol to its region. */
kl_status replay_fetch_symbols(replay *r);

/* verify.c */

/* Works out the tolerances. */
kl_status replay_prepare_checks(replay *r);

/* `flaw` is NULL if the first copy holds the reference. */
kl_status replay_verify(replay *r, const char **flaw);

/* Whether the inputs and references themselves are as they were loaded. */
bool replay_is_intact(replay *r);

/* timing.c */

/* Restores, and launches on the first `copies` back to back. Gives the time of one launch. */
kl_status replay_time(replay *r, const kl_policy *policy, size_t copies, bool is_first,
                      double *milliseconds);

#endif
