/* Compiles configurations in other processes, which can be killed and may crash. */
#ifndef KLTUNE_POOL_H
#define KLTUNE_POOL_H

#include <poll.h>

#include "addons/common/temporary.h"
#include "child.h"
#include "outcome.h"
#include "probe/subject.h"

/* Shared by the configurations that have the same code. */
typedef struct binary {
    kli_hash key; /* in the disk cache */
    kli_value *config;
    const double *values; /* of a probe that bakes in others than the capture; else NULL */
    enum {
        BINARY_ABSENT,
        BINARY_QUEUED,
        BINARY_COMPILING,
        BINARY_READY,
        BINARY_FAILED
    } state;
    bool must_be_plain, used_pch;
    char *image; /* encoded */
    size_t size, users;
    const char *failure;
    double compile_time; /* milliseconds; its first user takes it */
} binary;

typedef struct compiler {
    child child;
    binary *job;
    double deadline;
} compiler;

/* Set the first six fields. */
typedef struct pool {
    const capture *capture;
    const subject *subject;
    const kli_backend *backend;
    const kli_device *device;
    size_t size;
    bool no_pch;
    compiler *compilers;
    kli_temporary folder; /* for precompiled headers */
    table binaries;
    LIST(binary *) all, queue;
    size_t dequeued, kept_bytes;
    bool keeps_all;
    size_t compiles;
    double compile_time; /* of all those, in milliseconds */
} pool;

kl_status pool_open(pool *p);
void pool_close(pool *p);

/* The binary is compiled unless it is there. A `plain` one is exactly the application's: no
 * precompiled header goes into it. Pair each success with a release. */
kl_status pool_request(pool *p, const kli_value *config, bool plain, binary **out);
void pool_release(pool *p, binary *b);

/* The plain one for a probe's launch. */
kl_status pool_request_for(pool *p, const kli_value *config, const launch *l, binary **out);

/* What one has taken so far, on average. */
double pool_compile_seconds(const pool *p);

/* Drops what is queued and stops what is compiling. */
void pool_cancel(pool *p);
bool pool_has_idle(const pool *p);

/* `files` has an entry for each compiler: one call fills it in, and one acts on what poll found. */
void pool_watch(const pool *p, struct pollfd *files);
/* Fails if compiling does for a reason other than the code, such as a full disk. */
kl_status pool_step(pool *p, const struct pollfd *files);

#endif
